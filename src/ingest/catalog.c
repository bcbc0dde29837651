#include "ingest/catalog.h"

#include "base/embedded.h"
#include "base/once.h"

#define FOLDER "schemas/formats/"

typedef struct Entry {
    char *stem; /* of its file's name */
    const char *name;
    YamlDocument *document;
    Pattern *detect;
    Format *format;
} Entry;

/* The tests load every built-in file, so a faulty one is a fault of the build. */
static void *checked(void *result, GError *const *error)
{
    if (!result)
        g_error("%s", (*error)->message);
    return result;
}

/* A variant's file is named like its format with a suffix, and comes after the plain one. */
static int compare_entries(const void *a, const void *b)
{
    return strcmp(((const Entry *)a)->stem, ((const Entry *)b)->stem);
}

static GArray *entries_new(void)
{
    GArray *entries = g_array_new(false, false, sizeof(Entry));
    for (const EmbeddedFile *file = embedded_files; file->path; file++) {
        if (!g_str_has_prefix(file->path, FOLDER) || !g_str_has_suffix(file->path, ".yaml"))
            continue;
        GError *error = NULL;
        const char *base = file->path + strlen(FOLDER);
        Entry entry = {g_strndup(base, strlen(base) - strlen(".yaml"))};
        entry.document = checked(yaml_parse(base, (Text){file->text, file->length}, &error), &error);
        const Yaml *name = yaml_get(entry.document->root, "name"), *detect = yaml_get(entry.document->root, "detect");
        entry.name = name ? name->text : entry.stem;
        entry.detect = detect ? checked(pattern_new(detect->text, NULL, &error), &error) : NULL;
        g_array_append_val(entries, entry);
    }
    g_array_sort(entries, compare_entries);
    return entries;
}

/* NULL past the last. */
static Entry *entry_at(unsigned index)
{
    static GArray *entries;
    ONCE(entries, entries_new());
    return index < entries->len ? &g_array_index(entries, Entry, index) : NULL;
}

static const Reader *reader_of(Entry *entry)
{
    GError *error = NULL;
    ONCE(entry->format, checked(format_from_built_in(entry->document->root, &error), &error));
    return &entry->format->reader;
}

const Reader *catalog_detect(const Sample *head)
{
    Entry *entry;
    for (unsigned i = 0; (entry = entry_at(i)); i++)
        if (entry->detect && sample_count(head, entry->detect, 1))
            return reader_of(entry);
    return NULL;
}

const Reader **catalog_find(const char *name)
{
    if (strpbrk(name, "./"))
        return NULL;
    GPtrArray *found = g_ptr_array_new();
    for (const Reader *const *reader = readers; *reader; reader++)
        if (g_str_equal((*reader)->name, name))
            g_ptr_array_add(found, (void *)*reader);
    Entry *entry;
    for (unsigned i = 0, in_c = found->len; !in_c && (entry = entry_at(i)); i++)
        if (g_str_equal(entry->name, name))
            g_ptr_array_add(found, (void *)reader_of(entry));
    g_ptr_array_add(found, NULL);
    return (const Reader **)g_ptr_array_free(found, found->len == 1);
}

const Yaml *catalog_document(const char *name)
{
    Entry *entry;
    for (unsigned i = 0; (entry = entry_at(i)); i++)
        if (g_str_equal(entry->stem, name) || g_str_equal(entry->name, name))
            return entry->document->root;
    return NULL;
}

GPtrArray *catalog_list(void)
{
    GPtrArray *all = g_ptr_array_new();
    for (const Reader *const *reader = readers; *reader; reader++)
        g_ptr_array_add(all, (void *)*reader);
    Entry *entry;
    for (unsigned i = 0; (entry = entry_at(i)); i++)
        g_ptr_array_add(all, (void *)reader_of(entry));
    return all;
}

const char **catalog_names(void)
{
    g_autoptr(GPtrArray) all = catalog_list();
    GPtrArray *names = g_ptr_array_new();
    for (unsigned i = 0; i < all->len; i++) {
        const Reader *reader = g_ptr_array_index(all, i);
        if (!g_ptr_array_find_with_equal_func(names, reader->name, g_str_equal, NULL))
            g_ptr_array_add(names, (void *)reader->name);
    }
    g_ptr_array_add(names, NULL);
    return (const char **)g_ptr_array_free(names, false);
}
