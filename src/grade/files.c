#include "grade/files.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/names.h"
#include "base/sort.h"
#include "input/file_names.h"
#include "input/unpack.h"

GPtrArray *sources_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)source_free);
}

GPtrArray *paths_in(const char *path)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) folder = g_file_test(path, G_FILE_TEST_IS_SYMLINK) ? NULL : g_dir_open(path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));)
        if (!name_is_clutter(name))
            g_ptr_array_add(paths, g_build_filename(path, name, NULL));
    g_ptr_array_sort(paths, compare_name_pointers);
    return paths;
}

bool add_files(GPtrArray *files, const char *path, GError **error)
{
    struct stat status;
    if (lstat(path, &status) == 0 && S_ISREG(status.st_mode)) {
        int fd = open(path, O_RDONLY | O_CLOEXEC);
        if (fd < 0)
            return error_set(error, "%s: %s", path, g_strerror(errno));
        Source *source = source_new(path);
        g_ptr_array_add(files, source);
        source_set_file(source, path, fd, &status);
        source_keep_start(source, 0);
        close(fd);
        return true;
    }
    g_autoptr(GPtrArray) paths = paths_in(path);
    for (unsigned i = 0; i < paths->len; i++)
        if (!add_files(files, paths->pdata[i], error))
            return false;
    return true;
}

/* All but the documents, or all if there is nothing else. The list owns none of them. */
static GPtrArray *program_files(GPtrArray *files)
{
    g_autoptr(GRegex) document =
        g_regex_new("\\.(?:pdf|docx?|odt|rtf|md|html)$|/readme[^/]*$", G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    GPtrArray *program = g_ptr_array_new();
    for (unsigned i = 0; i < files->len; i++)
        if (!g_regex_match(document, ((Source *)files->pdata[i])->name, 0, NULL))
            g_ptr_array_add(program, files->pdata[i]);
    if (!program->len)
        g_ptr_array_extend(program, files, NULL, NULL);
    return program;
}

/* Whether a command uses this folder or archive, as in `javac src/Node.java`, `make -C src` or `unzip work.zip`. A bare
 * word is not enough: `./mutex` is often built inside a folder of that name. */
static bool commands_name(const Rubric *rubric, const char *name, size_t length)
{
    g_autofree char *commands = g_strjoin("\n", rubric->command, rubric->build, NULL);
    g_autofree char *word = g_regex_escape_string(name, (int)length);
    g_autofree char *pattern =
        g_strdup_printf("(?<![\\w.-])%s/|(?:\\bcd|-C|-m|\\bunzip.*|\\btar .*) (?:\\./)?%s(?![\\w-])", word, word);
    return g_regex_match_simple(pattern, commands, G_REGEX_RAW, 0);
}

/* Replaces a program that is one archive with its members, and says whether the result may be another archive. A jar is
 * a program, and stays as it is. */
static bool unpack_only_file(GPtrArray **files, const Rubric *rubric, Spool *spool, GError **error)
{
    g_autoptr(GPtrArray) program = program_files(*files);
    const Source *only = program->len == 1 ? program->pdata[0] : NULL;
    g_autofree char *name = only ? g_path_get_basename(only->name) : NULL;
    char head[512];
    size_t length = only ? MIN(only->size, sizeof head) : 0;
    if (!length || g_str_has_suffix(name, ".jar") || commands_name(rubric, name, strlen(name)) ||
        !source_read(only, 0, head, length, error))
        return false;
    Packing packing = packing_of((Text){head, length});
    g_autoptr(GPtrArray) members = sources_new();
    spool->packed = spool->packed ? spool->packed : only->size;
    if (!packing || !unpack(spool, only, packing, members, error))
        return false;
    for (unsigned i = members->len; packing_has_members(packing) && i--;)
        if (name_is_clutter(((Source *)members->pdata[i])->name + strlen(only->name) + 1))
            g_ptr_array_remove_index(members, i);
    g_ptr_array_unref(*files);
    *files = g_steal_pointer(&members);
    return !packing_has_members(packing);
}

/* The deepest folder that holds the whole program and every folder that the commands name, with its slash. */
static char *working_folder(GPtrArray *files, const char *submission, const Rubric *rubric)
{
    g_autoptr(GPtrArray) program = program_files(files);
    const char *first = ((Source *)program->pdata[0])->name;
    size_t length = strlen(first);
    for (unsigned i = 0; i < program->len; i++)
        while (length && (first[length - 1] != '/' || strncmp(first, ((Source *)program->pdata[i])->name, length) != 0))
            length--;
    for (size_t at = strlen(submission) + 1; at < length; at += strcspn(first + at, "/") + 1)
        if (commands_name(rubric, first + at, strcspn(first + at, "/")))
            length = at;
    return g_strndup(first, length);
}

static la_ssize_t append_block(G_GNUC_UNUSED struct archive *archive, void *bytes, const void *block, size_t length)
{
    g_byte_array_append(bytes, block, length);
    return (la_ssize_t)length;
}

/* Course sites lose the permission to execute, so every file gets it. */
static bool write_member(struct archive *tar, const Source *file, const char *name, GError **error)
{
    g_autofree char *content = g_malloc(file->size + 1);
    if (!source_read(file, 0, content, file->size, error))
        return false;
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_pathname(entry, name);
    archive_entry_set_mode(entry, AE_IFREG | 0755);
    archive_entry_set_size(entry, (la_int64_t)file->size);
    archive_entry_set_mtime(entry, MAX(file->modified.tv_sec, 1), 0);
    archive_write_header(tar, entry);
    archive_write_data(tar, content, file->size);
    archive_entry_free(entry);
    return true;
}

static GBytes *write_tar(const GPtrArray *files, const char *folder, uint64_t most, GError **error)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    g_autofree char *limit = g_format_size_full(most, G_FORMAT_SIZE_IEC_UNITS);
    struct archive *tar = archive_write_new();
    archive_write_set_format_gnutar(tar);
    archive_write_open(tar, bytes, NULL, append_block, NULL);
    bool written = true;
    uint64_t total = 0;
    for (unsigned i = 0; written && i < files->len; i++) {
        const Source *file = files->pdata[i];
        if (!g_str_has_prefix(file->name, folder))
            continue;
        total += file->size;
        written = total > most ? error_set(error, "its files are larger than the limit of %s", limit)
                               : write_member(tar, file, file->name + strlen(folder), error);
    }
    archive_write_free(tar);
    return written ? g_byte_array_free_to_bytes(g_steal_pointer(&bytes)) : NULL;
}

GBytes *files_as_tar(const char *path, const Rubric *rubric, GError **error)
{
    g_autoptr(GPtrArray) files = sources_new();
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    int spool_fd = -1;
    g_autoptr(Progress) progress = progress_start("Opening", 0);
    Spool spool = {&spool_fd, .progress = progress};
    /* A compressed file may hold a tar file. */
    if (add_files(files, whole, error) && unpack_only_file(&files, rubric, &spool, error))
        unpack_only_file(&files, rubric, &spool, error);
    if (!*error && !files->len)
        error_set(error, "the submission holds no file");
    g_autofree char *folder = *error ? NULL : working_folder(files, whole, rubric);
    GBytes *tar = folder ? write_tar(files, folder, rubric->limits.size, error) : NULL;
    close(spool_fd);
    return tar;
}
