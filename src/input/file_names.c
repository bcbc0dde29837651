#include "input/file_names.h"

#include "base/names.h"
#include "input/pattern.h"
#include "input/text_parse.h"

#include <fnmatch.h>

enum {
    LONGEST_LISTED = 24 /* bytes of a word */
};

static const char *base_of(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* Whether the word, in any case, is in a list in lower case, such as " a b c ". */
static bool is_listed(Text word, const char *list)
{
    char spaced[LONGEST_LISTED + sizeof "  "] = " ";
    if (!word.length || word.length > LONGEST_LISTED || text_contains(word, " "))
        return false;
    for (size_t i = 0; i < word.length; i++)
        spaced[1 + i] = g_ascii_tolower(word.data[i]);
    spaced[1 + word.length] = ' ';
    return strstr(list, spaced);
}

static const char *extension_of(const char *path)
{
    const char *dot = strrchr(base_of(path), '.');
    return dot ? dot + 1 : "";
}

bool name_is_clutter(const char *path)
{
    for (Text rest = text_of(path); rest.length;) {
        Text part = text_take_until(&rest, "/");
        if ((text_starts_with(part, ".") && !is_listed(part, " . .. ")) ||
            is_listed(part, " __macosx __pycache__ node_modules thumbs.db desktop.ini locktrace.yaml "))
            return true;
    }
    return false;
}

const char *name_rules_out(const char *path)
{
    static const struct {
        const char *reason, *extensions;
    } kinds[] = {
        {"source code", " c h cc cpp cxx hpp cs go java kt scala py ipynb rb rs js mjs jsx ts tsx erl ex exs hs ml clj "
                        "swift php pl lua sh bash bat ps1 proto sql css cmake gradle "},
        {"settings", " yaml yml toml ini cfg conf properties mod sum iml "},
        {"a document", " md rst tex pdf rtf doc docx odt ppt pptx xls xlsx ods svg "},
        {"a program", " jar war class whl apk exe "},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (is_listed(text_of(extension_of(path)), kinds[i].extensions))
            return kinds[i].reason;
    if (is_listed(text_of(base_of(path)), " makefile dockerfile cmakelists.txt requirements.txt pom.xml package.json "
                                          "package-lock.json "))
        return "source code";
    return is_listed(text_of(base_of(path)), " readme readme.txt license license.txt ") ? "a document" : NULL;
}

bool name_is_excluded(const char *path, const GPtrArray *globs)
{
    for (unsigned i = 0; globs && i < globs->len; i++)
        for (const char *tail = path; tail; tail = strchr(tail, '/') ? strchr(tail, '/') + 1 : NULL)
            if (fnmatch(g_ptr_array_index(globs, i), tail, FNM_LEADING_DIR) == 0)
                return true;
    return false;
}

static char *without_extension(const char *path)
{
    const char *extension = extension_of(path);
    return *extension && extension - 1 > base_of(path) ? g_strndup(path, extension - 1 - path) : g_strdup(path);
}

static char *without_compression(const char *path)
{
    return is_listed(text_of(extension_of(path)), " gz zst xz bz2 ") ? without_extension(path) : g_strdup(path);
}

/* A file's place in its rotation. */
typedef struct RotatedFile {
    Source *source;
    unsigned first; /* the index of the rotation's current file */
    char *suffix;   /* NULL for the current file; else a count, a date or "previous" */
} RotatedFile;

/* If this may be a rotated file, the name of the current one: app.log for app.log.1, app.log-20270102,
 * app-2027-01-02.log or app.previous.log. A bare count before the extension is no rotation: node-1.log is a process of
 * its own. */
static char *current_name(const char *name, char **suffix, Match *match)
{
    if (g_str_has_suffix(name, "/previous.log")) {
        *suffix = g_strdup("previous");
        return g_strdup_printf("%.*scurrent.log", (int)(base_of(name) - name), name);
    }
    static Pattern *rotated;
    pattern_once(&rotated, "^(.+?)(?|\\.(\\d{1,4})()|[-._](\\d{4}-?\\d\\d-?\\d\\d[-._T\\d]*?)(\\.[a-z]+|)"
                           "|[-._](previous)(\\.[a-z]+|))$");
    const char *base = base_of(name);
    if (pattern_find(rotated, text_of(base), 0, false, match) != FOUND_MATCH)
        return NULL;
    *suffix = g_strdup_printf("%.*s", TEXT_ARGS(match_group(match, 2)));
    return g_strdup_printf("%.*s%.*s%.*s", (int)(base - name), name, TEXT_ARGS(match_group(match, 1)),
                           TEXT_ARGS(match_group(match, 3)));
}

/* Oldest first: an earlier date is older, and so is a higher count. */
static int compare_ages(const void *left, const void *right)
{
    const RotatedFile *a = left, *b = right;
    if (a->first != b->first)
        return a->first < b->first ? -1 : 1;
    if (!a->suffix || !b->suffix)
        return !a->suffix - !b->suffix;
    bool a_dated = strlen(a->suffix) > 4, b_dated = strlen(b->suffix) > 4;
    if (a_dated != b_dated)
        return b_dated - a_dated;
    return a_dated ? names_compare(a->suffix, b->suffix) : names_compare(b->suffix, a->suffix);
}

/* PostgreSQL puts a date in the name of every file, the current one too. */
static bool is_always_dated(const char *current, const char *suffix)
{
    return g_str_has_prefix(base_of(current), "postgres") && g_ascii_isdigit(*suffix) && strlen(suffix) > 4;
}

/* Other files are a rotation only beside their current file: out.0 and out.1 alone are two processes. */
static void order_rotations(GPtrArray *sources)
{
    g_autoptr(GHashTable) indexes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_auto(Match) match = {0};
    g_autoptr(GArray) files = g_array_new(false, false, sizeof(RotatedFile));
    for (unsigned i = 0; i < sources->len; i++) {
        Source *source = g_ptr_array_index(sources, i);
        source->stream = without_compression(source->name);
        g_hash_table_insert(indexes, g_strdup(source->stream), GUINT_TO_POINTER(i));
    }
    for (unsigned i = 0; i < sources->len; i++) {
        RotatedFile file = {g_ptr_array_index(sources, i), i, NULL};
        g_autofree char *suffix = NULL;
        g_autofree char *current = sources->len > 1 ? current_name(file.source->stream, &suffix, &match) : NULL;
        if (current && is_always_dated(current, suffix) && !g_hash_table_contains(indexes, current))
            g_hash_table_insert(indexes, g_strdup(current), GUINT_TO_POINTER(i));
        void *index;
        if (current && g_hash_table_lookup_extended(indexes, current, NULL, &index)) {
            file.first = GPOINTER_TO_UINT(index);
            file.suffix = g_steal_pointer(&suffix);
            g_free(file.source->stream);
            file.source->stream = g_steal_pointer(&current);
        }
        g_array_append_val(files, file);
    }
    g_array_sort(files, compare_ages);
    for (unsigned i = 0; i < files->len; i++) {
        sources->pdata[i] = g_array_index(files, RotatedFile, i).source;
        g_free(g_array_index(files, RotatedFile, i).suffix);
    }
}

static char *stem_of(const char *stream)
{
    const char *base = base_of(stream);
    return g_ascii_isdigit(*extension_of(base)) ? g_strdup(base) : without_extension(base);
}

static char *folder_of(const char *stream)
{
    g_autofree char *folder = g_path_get_dirname(stream);
    return g_path_get_basename(folder);
}

/* Names each stream's process by `name_of`, and says whether that tells the streams apart. */
static bool name_processes(GPtrArray *sources, char *(*name_of)(const char *stream))
{
    g_autoptr(GHashTable) streams = g_hash_table_new(g_str_hash, g_str_equal);
    bool distinct = true;
    for (unsigned i = 0; i < sources->len; i++) {
        Source *source = g_ptr_array_index(sources, i);
        g_free(source->process);
        source->process = name_of(source->stream);
        const char *other = g_hash_table_lookup(streams, source->process);
        distinct = distinct && (!other || g_str_equal(other, source->stream));
        g_hash_table_replace(streams, source->process, source->stream);
    }
    return distinct;
}

void sources_arrange(GPtrArray *sources)
{
    order_rotations(sources);
    if (!name_processes(sources, stem_of) && !name_processes(sources, folder_of))
        name_processes(sources, g_strdup);
}
