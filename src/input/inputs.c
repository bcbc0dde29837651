#include "input/inputs.h"

#include "base/names.h"
#include "base/sort.h"
#include "input/exports.h"
#include "input/file_names.h"
#include "input/limits.h"
#include "input/newest_first.h"
#include "input/pieces.h"
#include "input/reshape.h"
#include "input/series.h"
#include "input/text.h"
#include "input/unpack.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    HEAD_BYTES = 4096
};

/* A large file takes many reads, so it stays open. There may be too few descriptors for all of them. */
#define LARGE_FILE_BYTES (16 * MIB)
#define MOST_OPEN_FILES 16

typedef struct InputWalk {
    Inputs *inputs;
    const InputSettings *rules;
    Spool spool;
    GHashTable *seen;        /* device and inode, so that no file is read twice and no loop of links is followed */
    RepeatCounter *exported; /* the records of the exports so far */
    char *root;              /* the real path that a confined walk stays under */
    uint64_t bytes;
    unsigned files, open_files;
} InputWalk;

static bool add_source(InputWalk *walk, Source *owned, unsigned depth, GError **error);
static bool add_path(InputWalk *walk, const char *path, unsigned depth, GError **error);

static Inputs *inputs_new(void)
{
    Inputs *inputs = g_atomic_rc_box_new0(Inputs);
    inputs->sources = g_ptr_array_new_with_free_func((GDestroyNotify)source_free);
    inputs->passed_over = g_array_new(false, false, sizeof(SkippedFile));
    inputs->spool = -1;
    return inputs;
}

static void inputs_clear(void *data)
{
    Inputs *inputs = data;
    for (unsigned i = 0; i < inputs->passed_over->len; i++)
        g_free(g_array_index(inputs->passed_over, SkippedFile, i).name);
    g_array_unref(inputs->passed_over);
    g_ptr_array_unref(inputs->sources);
    source_free(inputs->format_file);
    if (inputs->spool >= 0)
        close(inputs->spool);
}

Inputs *inputs_ref(Inputs *inputs)
{
    return g_atomic_rc_box_acquire(inputs);
}

void inputs_unref(Inputs *inputs)
{
    g_atomic_rc_box_release_full(inputs, inputs_clear);
}

static bool skip_file(InputWalk *walk, const char *name, const char *reason)
{
    *array_push(walk->inputs->passed_over, SkippedFile) = (SkippedFile){g_utf8_make_valid(name, -1), reason};
    return true;
}

static int compare_sources(const void *a, const void *b)
{
    return names_compare((*(Source *const *)a)->name, (*(Source *const *)b)->name);
}

static bool add_members(InputWalk *walk, const Source *source, Packing packing, unsigned depth, GError **error)
{
    if (depth == LIMIT_ARCHIVE_DEPTH)
        return error_set(error, "%s: archives are nested deeper than the limit of %d", source->name, depth);
    if (depth == 0)
        walk->spool.packed += source->size;
    g_autoptr(GPtrArray) members = g_ptr_array_new_with_free_func((GDestroyNotify)source_free);
    if (!unpack(&walk->spool, source, packing, members, error))
        return false;
    g_ptr_array_sort(members, compare_sources);
    for (unsigned i = 0; i < members->len; i++) {
        Source *member = g_ptr_array_index(members, i);
        member->named = source->named && !packing_has_members(packing);
        if (name_is_clutter(member->name + strlen(source->name)) ||
            (!member->named && name_is_excluded(member->name, walk->rules->excludes)))
            continue;
        if (!add_source(walk, g_steal_pointer(&members->pdata[i]), depth + 1, error))
            return false;
    }
    return true;
}

static bool read_head(const Source *source, char buffer[HEAD_BYTES], Text *head, GError **error)
{
    *head = (Text){buffer, MIN(source->size, HEAD_BYTES)};
    return source_read(source, 0, buffer, head->length, error);
}

/* Skips a byte-order mark, and the NULs that a log opens with after logrotate's copytruncate. */
static bool skip_padding(Source *source, char buffer[HEAD_BYTES], Text *head, GError **error)
{
    for (;;) {
        size_t length = text_starts_with(*head, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
        while (length < head->length && head->data[length] == 0)
            length++;
        if (length == 0)
            return true;
        source->start += length;
        source->size -= length;
        if (!read_head(source, buffer, head, error))
            return false;
    }
}

/* A few stray control bytes, or one hole of NULs, do not make a log binary. */
static bool is_binary(Text head)
{
    unsigned char lowest = UCHAR_MAX;
    for (size_t i = 0; i < head.length; i++)
        lowest = MIN(lowest, (unsigned char)head.data[i]);
    unsigned controls = 0;
    for (size_t i = 1; lowest < '\a' && i < head.length; i++) {
        unsigned char byte = head.data[i];
        controls += (byte < '\a') & ((byte | head.data[i - 1]) != 0);
    }
    return controls > 4 + head.length / 100 || text_starts_with(head, "%PDF-") ||
           text_starts_with(head, "SQLite format 3");
}

/* Copies the source to the spool, if it is not one record a line and oldest first. */
static bool make_readable(InputWalk *walk, Source **source, char buffer[HEAD_BYTES], Text head, GError **error)
{
    Spool *spool = &walk->spool;
    if (ends_lines_with_cr(head) &&
        !(source_replace(source, reshape(spool, *source, head, error)) && read_head(*source, buffer, &head, error)))
        return false;
    if (!unwrap_if_export(spool, source, head, walk->exported, error))
        return false;
    if ((*source)->rewritten)
        return true;
    if (is_spread_json(head) && !source_replace(source, reshape(spool, *source, head, error)))
        return false;
    (*source)->of_container = is_container_log(head);
    return (*source)->of_container || turn_if_newest_first(spool, source, error);
}

static bool keep_text(InputWalk *walk, Source *owned, char buffer[HEAD_BYTES], Text head, GError **error)
{
    g_autoptr(Source) source = owned;
    if (!skip_padding(source, buffer, &head, error))
        return false;
    if (is_binary(head))
        return source->named
                   ? error_set(error, "%s: this is not text; if it is, name its encoding with --encoding", source->name)
                   : skip_file(walk, source->name, "not text");
    walk->bytes += source->size;
    if (walk->rules->max_bytes && walk->bytes > walk->rules->max_bytes)
        return error_set(error, "%s: past the limit of %" G_GUINT64_FORMAT " bytes", source->name,
                         walk->rules->max_bytes);
    if (!make_readable(walk, &source, buffer, head, error))
        return false;
    source_keep_start(source, SOURCE_COMPARED_BYTES);
    source->outline = series_outline(source->name, head);
    source->line_shapes = series_line_shapes(head, head.length == source->size);
    if (source->size < LARGE_FILE_BYTES || walk->open_files++ >= MOST_OPEN_FILES)
        source_close(source);
    g_ptr_array_add(walk->inputs->sources, g_steal_pointer(&source));
    return true;
}

static const char *encoding_of(const InputWalk *walk, Text head)
{
    if (text_starts_with(head, "\xff\xfe") || text_starts_with(head, "\xfe\xff"))
        return "UTF-16";
    return text_starts_with(head, BYTE_ORDER_MARK) ? NULL : walk->rules->encoding;
}

static bool is_outer_format_file(const Inputs *inputs, const Source *source)
{
    return (g_str_has_suffix(source->name, "/format.yaml") || g_str_has_suffix(source->name, "/format.yml")) &&
           (!inputs->format_file || strlen(source->name) < strlen(inputs->format_file->name));
}

static bool add_source(InputWalk *walk, Source *owned, unsigned depth, GError **error)
{
    g_autoptr(Source) source = owned;
    progress_add(walk->spool.progress, 0);
    if (++walk->files > LIMIT_FILES)
        return error_set(error, "%s: past the limit of %d files", source->name, LIMIT_FILES);
    if (!source->named && is_outer_format_file(walk->inputs, source)) {
        source_free(walk->inputs->format_file);
        source_close(source);
        walk->inputs->format_file = g_steal_pointer(&source);
        return true;
    }
    const char *reason = source->named ? NULL : name_rules_out(source->name);
    if (reason)
        return skip_file(walk, source->name, reason);

    char buffer[HEAD_BYTES];
    Text head;
    if (!read_head(source, buffer, &head, error))
        return false;
    Packing packing = packing_of(head);
    if (packing != PACKING_NONE)
        return add_members(walk, source, packing, depth, error);
    const char *encoding = encoding_of(walk, head);
    if (encoding && !(source_replace(&source, spool_decoded(&walk->spool, source, encoding, error)) &&
                      read_head(source, buffer, &head, error)))
        return false;
    return keep_text(walk, g_steal_pointer(&source), buffer, head, error);
}

static bool add_pipe(InputWalk *walk, const char *name, int fd, GError **error)
{
    Source *source = spool_pipe(&walk->spool, name, fd, error);
    if (!source)
        return false;
    source->named = true;
    return add_source(walk, source, 0, error);
}

static bool add_file(InputWalk *walk, const char *path, const struct stat *status, bool named, GError **error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return error_set(error, "%s: %s", path, g_strerror(errno));
    if (S_ISREG(status->st_mode)) {
        Source *source = source_new(path);
        source->named = named;
        source->open_file = fd;
        source_set_file(source, path, fd, status);
        return add_source(walk, source, 0, error);
    }
    bool added = add_pipe(walk, path, fd, error);
    close(fd);
    return added;
}

static bool add_folder(InputWalk *walk, const char *path, unsigned depth, GError **error)
{
    if (depth == LIMIT_NESTING)
        return error_set(error, "%s: folders are nested deeper than the limit of %d", path, LIMIT_NESTING);
    g_autoptr(GDir) folder = g_dir_open(path, 0, error);
    if (!folder)
        return false;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(folder));)
        if (!name_is_clutter(name))
            g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_sort(names, compare_name_pointers);
    for (unsigned i = 0; i < names->len; i++) {
        g_autofree char *inner = g_build_filename(path, g_ptr_array_index(names, i), NULL);
        if (!add_path(walk, inner, depth + 1, error))
            return false;
    }
    return true;
}

static bool leads_outside(const InputWalk *walk, const char *path)
{
    g_autofree char *real = realpath(path, NULL);
    return !real || !g_str_has_prefix(real, walk->root) || real[strlen(walk->root)] != '/';
}

static bool is_new(InputWalk *walk, const struct stat *status)
{
    return g_hash_table_add(walk->seen,
                            g_strdup_printf("%jx:%jx", (uintmax_t)status->st_dev, (uintmax_t)status->st_ino));
}

static bool add_path(InputWalk *walk, const char *path, unsigned depth, GError **error)
{
    bool named = depth == 0;
    if (name_is_excluded(path, walk->rules->excludes))
        return true;
    struct stat status;
    if (lstat(path, &status) != 0)
        return error_set(error, "%s: %s", path, g_strerror(errno));
    if (S_ISLNK(status.st_mode)) {
        if (walk->rules->confined && named)
            return error_set(error, "%s: a submission may not be a link", path);
        if (walk->rules->confined && leads_outside(walk, path))
            return skip_file(walk, path, "a link that leads outside");
        if (stat(path, &status) != 0)
            return named ? error_set(error, "%s: %s", path, g_strerror(errno)) : skip_file(walk, path, "a broken link");
    }
    if (!is_new(walk, &status))
        return true;
    if (S_ISDIR(status.st_mode))
        return add_folder(walk, path, depth, error);
    if (!S_ISREG(status.st_mode) && (!named || walk->rules->confined))
        return skip_file(walk, path, "not a regular file");
    return add_file(walk, path, &status, named, error);
}

Inputs *inputs_open(const char *const *paths, const InputSettings *rules, GError **error)
{
    g_autoptr(Inputs) inputs = inputs_new();
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(Progress) progress = progress_start("Opening", 0);
    g_auto(RepeatCounter) exported = {0};
    InputWalk walk = {
        inputs, rules, {&inputs->spool, .max_bytes = rules->max_bytes, .progress = progress}, seen, &exported};
    for (; *paths; paths++) {
        g_autofree char *root = rules->confined ? realpath(*paths, NULL) : NULL;
        walk.root = root ? root : (char *)*paths;
        bool piped = g_str_equal(*paths, "-") && !rules->confined;
        if (!(piped ? add_pipe(&walk, "stdin", STDIN_FILENO, error) : add_path(&walk, *paths, 0, error)))
            return NULL;
    }
    sources_arrange(inputs->sources);
    return pieces_join(&walk.spool, inputs->sources, error) ? g_steal_pointer(&inputs) : NULL;
}

Inputs *inputs_from_text(const char *name, const char *text)
{
    Inputs *inputs = inputs_new();
    Source *source = source_new(name);
    source->named = true;
    source->memory = g_strdup(text);
    source->size = source->memory_to = strlen(text);
    g_ptr_array_add(inputs->sources, source);
    sources_arrange(inputs->sources);
    return inputs;
}
