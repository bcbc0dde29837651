#include "grade/naming.h"

enum {
    STEM_BYTES = 100
};

static char *bare_name(const char *path)
{
    static const char *const extensions[] = {".gz",  ".zst", ".xz",  ".bz2",  ".tar",   ".tgz",    ".zip",
                                             ".log", ".txt", ".out", ".json", ".jsonl", ".ndjson", ".csv"};
    char *name = g_path_get_basename(path);
    for (size_t i = 0; i < G_N_ELEMENTS(extensions); i++) {
        char *dot = strrchr(name, '.');
        if (dot && dot > name && g_ascii_strcasecmp(dot, extensions[i]) == 0)
            *dot = '\0';
    }
    return name;
}

static bool all_end_alike(GStrv paths)
{
    if (!paths[0] || !paths[1] || g_str_equal(paths[0], paths[1]))
        return false;
    const char *ending = strrchr(paths[0], '/');
    for (char **path = paths; *path; path++)
        if (!ending || !strchr(*path + 1, '/') || !g_str_has_suffix(*path, ending))
            return false;
    return true;
}

/* Adds a number if need be. `taken` holds case-folded names, each with the next number to try after it. */
static char *made_distinct(const char *name, GHashTable *taken)
{
    char *folded = g_utf8_casefold(name, -1);
    unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(taken, folded));
    g_hash_table_insert(taken, folded, GUINT_TO_POINTER(MAX(number, 1) + 1));
    if (!number)
        return g_strdup(name);
    g_autofree char *numbered = g_strdup_printf("%s-%u", name, number);
    return made_distinct(numbered, taken);
}

GStrv submission_names(const char *const *paths, unsigned count)
{
    g_auto(GStrv) whole = g_new0(char *, count + 1), bare = g_new0(char *, count + 1);
    for (unsigned i = 0; i < count; i++)
        whole[i] = g_canonicalize_filename(paths[i], NULL);
    while (all_end_alike(whole))
        for (unsigned i = 0; i < count; i++)
            *strrchr(whole[i], '/') = '\0';

    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) clashing = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < count; i++)
        if (!g_hash_table_add(seen, bare[i] = bare_name(whole[i])))
            g_hash_table_add(clashing, bare[i]);
    GStrv names = g_new0(char *, count + 1);
    for (unsigned i = 0; i < count; i++)
        names[i] = g_utf8_make_valid(g_hash_table_contains(clashing, bare[i]) ? paths[i] : bare[i], -1);
    return names;
}

char *file_stem_for(const char *name, GHashTable *taken)
{
    g_autofree char *composed = g_utf8_normalize(name, -1, G_NORMALIZE_NFC);
    g_autoptr(GString) stem = g_string_new(NULL);
    for (const char *at = composed; *at && stem->len < STEM_BYTES; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        bool safe = g_unichar_isalnum(c) || (stem->len && (g_unichar_ismark(c) || strchr("-.@+", *at)));
        g_string_append_unichar(stem, safe ? c : '_');
    }
    return made_distinct(stem->len ? stem->str : "_", taken);
}
