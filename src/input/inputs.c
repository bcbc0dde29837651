#include "input/inputs.h"

#include "base/names.h"
#include "base/threads.h"
#include "input/file_names.h"
#include "input/intake.h"
#include "input/pieces.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct InputWalk {
    Intake intake;
    Names seen;       /* FileId, so that no file is read twice and no loop of links is followed */
    const char *root; /* the real path that a confined walk stays under */
} InputWalk;

/* A large folder's files are prepared on all cores, and then added in the order of their names. */
typedef struct Folder {
    const Intake *intake;
    const char *path;
    int fd;
    int count;
    struct dirent **entries;
    PreparedFile *prepared; /* by entry */
    atomic_int next;
} Folder;

static bool add_path(InputWalk *walk, const char *path, unsigned depth, GError **error);

Inputs *inputs_new(void)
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

static bool is_new(InputWalk *walk, FileId id)
{
    uint32_t known = walk->seen.count;
    return names_intern(&walk->seen, (Text){(const char *)&id, sizeof id}) == known;
}

static void folder_clear(Folder *folder)
{
    for (int i = 0; i < folder->count; i++) {
        free(folder->entries[i]);
        source_free(folder->prepared[i].source);
    }
    free((void *)folder->entries);
    g_free(folder->prepared);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Folder, folder_clear)

static int is_wanted(const struct dirent *entry)
{
    return !g_str_equal(entry->d_name, ".") && !g_str_equal(entry->d_name, "..") && !name_is_clutter(entry->d_name);
}

static int compare_entries(const struct dirent **a, const struct dirent **b)
{
    return names_compare((*a)->d_name, (*b)->d_name);
}

static char *path_of_entry(const Folder *folder, int index)
{
    return g_build_filename(folder->path, folder->entries[index]->d_name, NULL);
}

static void *prepare_files(void *data)
{
    Folder *folder = data;
    for (int i; (i = folder->next++) < folder->count;) {
        g_autofree char *path = path_of_entry(folder, i);
        if (folder->entries[i]->d_type == DT_REG && !name_is_excluded(path, folder->intake->rules->excludes))
            folder->prepared[i] = intake_prepare(folder->intake, path, folder->fd, folder->entries[i]->d_name);
    }
    return NULL;
}

static bool add_entry(InputWalk *walk, Folder *folder, int index, unsigned depth, GError **error)
{
    PreparedFile *file = &folder->prepared[index];
    if (file->source)
        return !is_new(walk, file->id) || intake_add(&walk->intake, g_steal_pointer(&file->source), error);
    g_autofree char *path = path_of_entry(folder, index);
    return add_path(walk, path, depth, error);
}

static bool add_folder(InputWalk *walk, const char *path, unsigned depth, GError **error)
{
    if (depth == LIMIT_NESTING)
        return error_set(error, "%s: folders are nested deeper than the limit of %d", path, LIMIT_NESTING);
    g_auto(Folder) folder = {&walk->intake, path};
    folder.count = scandir(path, &folder.entries, is_wanted, compare_entries);
    if (folder.count < 0)
        return error_set(error, "%s: %s", path, g_strerror(errno));
    folder.prepared = g_new0(PreparedFile, folder.count);
    unsigned threads = folder.count / FILES_WORTH_A_THREAD;
    /* Input past a limit is refused before the rest is opened. */
    bool within_limits = !walk->intake.rules->max_bytes && walk->intake.files + folder.count <= LIMIT_FILES;
    folder.fd = threads > 1 && within_limits ? open(path, O_PATH | O_CLOEXEC) : -1;
    if (folder.fd >= 0) {
        threads_run(MIN(threads, walk->intake.rules->jobs), prepare_files, &folder);
        close(folder.fd);
    }
    for (int i = 0; i < folder.count; i++)
        if (!add_entry(walk, &folder, i, depth + 1, error))
            return false;
    return true;
}

static bool leads_outside(const InputWalk *walk, const char *path)
{
    g_autofree char *real = realpath(path, NULL);
    return !real || !g_str_has_prefix(real, walk->root) || real[strlen(walk->root)] != '/';
}

static bool add_path(InputWalk *walk, const char *path, unsigned depth, GError **error)
{
    Intake *intake = &walk->intake;
    bool named = depth == 0;
    if (name_is_excluded(path, intake->rules->excludes))
        return true;
    struct stat status;
    if (lstat(path, &status) != 0)
        return error_set(error, "%s: %s", path, g_strerror(errno));
    if (S_ISLNK(status.st_mode)) {
        if (intake->rules->confined && named)
            return error_set(error, "%s: a submission may not be a link", path);
        if (intake->rules->confined && leads_outside(walk, path))
            return intake_skip(intake, path, "a link that leads outside");
        if (stat(path, &status) != 0)
            return named ? error_set(error, "%s: %s", path, g_strerror(errno))
                         : intake_skip(intake, path, "a broken link");
    }
    if (!is_new(walk, file_id_of(&status)))
        return true;
    if (S_ISDIR(status.st_mode))
        return add_folder(walk, path, depth, error);
    if (!S_ISREG(status.st_mode) && (!named || intake->rules->confined))
        return intake_skip(intake, path, "not a regular file");
    return intake_file(intake, path, &status, named, error);
}

static bool add_named(InputWalk *walk, const char *path, GError **error)
{
    bool confined = walk->intake.rules->confined;
    if (g_str_equal(path, "-") && !confined)
        return intake_pipe(&walk->intake, "stdin", STDIN_FILENO, error);
    g_autofree char *root = confined ? realpath(path, NULL) : NULL;
    walk->root = root ? root : path;
    bool added = add_path(walk, path, 0, error);
    walk->root = NULL;
    return added;
}

Inputs *inputs_open(const char *const *paths, const InputSettings *rules, GError **error)
{
    g_autoptr(Inputs) inputs = inputs_new();
    g_autoptr(Progress) progress = progress_start("Opening", 0);
    g_auto(RepeatCounter) exported = {0};
    InputWalk walk = {
        {inputs, rules, {&inputs->spool, .max_bytes = rules->max_bytes, .progress = progress}, &exported}};
    while (*paths && add_named(&walk, *paths, error))
        paths++;
    names_clear(&walk.seen);
    if (*paths)
        return NULL;
    sources_arrange(inputs->sources);
    return pieces_join(&walk.intake.spool, inputs->sources, rules->jobs, error) ? g_steal_pointer(&inputs) : NULL;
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
