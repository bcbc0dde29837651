#include "input/inputs.h"

#include "base/names.h"
#include "base/sort.h"
#include "base/threads.h"
#include "input/file_names.h"
#include "input/intake.h"
#include "input/pieces.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    FILES_WORTH_A_THREAD = 32
};

typedef struct InputWalk {
    Intake intake;
    Names seen;       /* FileId, so that no file is read twice and no loop of links is followed */
    const char *root; /* the real path that a confined walk stays under */
} InputWalk;

typedef struct FileId {
    uint64_t device, inode;
} FileId;

typedef struct FolderEntry {
    char *path;
    FileId id;
    Source *prepared; /* or NULL */
} FolderEntry;

/* A folder's files are prepared on all cores, and then added in the order of their names. */
typedef struct Folder {
    const Intake *intake;
    GArray *entries; /* FolderEntry */
    atomic_uint next;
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

static FileId id_of(const struct stat *status)
{
    return (FileId){status->st_dev, status->st_ino};
}

static bool is_new(InputWalk *walk, FileId id)
{
    uint32_t known = walk->seen.count;
    return names_intern(&walk->seen, (Text){(const char *)&id, sizeof id}) == known;
}

static void entry_clear(void *data)
{
    FolderEntry *entry = data;
    g_free(entry->path);
    source_free(entry->prepared);
}

static GArray *list_folder(const char *path, GError **error)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, error);
    if (!folder)
        return NULL;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(folder));)
        if (!name_is_clutter(name))
            g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_sort(names, compare_name_pointers);
    GArray *entries = g_array_sized_new(false, false, sizeof(FolderEntry), names->len);
    g_array_set_clear_func(entries, entry_clear);
    for (unsigned i = 0; i < names->len; i++)
        *array_push(entries, FolderEntry) = (FolderEntry){g_build_filename(path, g_ptr_array_index(names, i), NULL)};
    return entries;
}

static void *prepare_entries(void *data)
{
    Folder *folder = data;
    for (unsigned i; (i = folder->next++) < folder->entries->len;) {
        FolderEntry *entry = &g_array_index(folder->entries, FolderEntry, i);
        struct stat status;
        if (name_is_excluded(entry->path, folder->intake->rules->excludes) || lstat(entry->path, &status) != 0)
            continue;
        entry->id = id_of(&status);
        entry->prepared = intake_prepare(folder->intake, entry->path, &status);
    }
    return NULL;
}

static bool add_entry(InputWalk *walk, FolderEntry *entry, unsigned depth, GError **error)
{
    if (!entry->prepared)
        return add_path(walk, entry->path, depth, error);
    return !is_new(walk, entry->id) || intake_add(&walk->intake, g_steal_pointer(&entry->prepared), error);
}

static bool add_folder(InputWalk *walk, const char *path, unsigned depth, GError **error)
{
    if (depth == LIMIT_NESTING)
        return error_set(error, "%s: folders are nested deeper than the limit of %d", path, LIMIT_NESTING);
    g_autoptr(GArray) entries = list_folder(path, error);
    if (!entries)
        return false;
    unsigned threads = MIN(walk->intake.rules->jobs, entries->len / FILES_WORTH_A_THREAD);
    if (threads > 1 && walk->intake.files + entries->len <= LIMIT_FILES)
        threads_run(threads, prepare_entries, &(Folder){&walk->intake, entries});
    for (unsigned i = 0; i < entries->len; i++)
        if (!add_entry(walk, &g_array_index(entries, FolderEntry, i), depth + 1, error))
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
    if (!is_new(walk, id_of(&status)))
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
