#include "base/nearest.h"
#include "cli/command.h"
#include "ingest/ingest.h"
#include "store/store.h"

/* A database holds events, which were read long ago. */
static bool suits_a_database(const Options *options, const char *path, GError **error)
{
    for (const char *const *name = (const char *[]){"format", "encoding", "zone", "exclude", NULL}; *name; name++)
        if (options_has(options, *name))
            return error_set(error, "--%s says how to read logs, and %s is a database; give it to ingest", *name, path);
    return true;
}

Log *invocation_open(Invocation *invocation, const char *const *paths, GError **error)
{
    for (const char *const *path = paths; *path; path++) {
        if (!store_is_at(*path))
            continue;
        if (paths[1]) {
            error_set(error, "%s is a database, and cannot be read together with other logs", *path);
            return NULL;
        }
        if (!suits_a_database(invocation->options, *path, error))
            return NULL;
        return store_load(*path, invocation->options, &invocation->damage, error);
    }
    return ingest_paths(paths, invocation->options, error);
}

Analysis *analyse_with_rules(const Log *log, GError **error G_GNUC_UNUSED)
{
    return analysis_new(log);
}
