#include "cli/open_events.h"

Log *open_events(Invocation *invocation, GError **error)
{
    g_autoptr(Log) log = invocation_open(invocation, invocation->arguments, error);
    if (!log)
        return NULL;
    for (unsigned i = 0; i < log->runs->len; i++)
        if (log_run(log, i)->count)
            return g_steal_pointer(&log);
    error_set(error, "the logs hold no events; 'locktrace check' shows how they were read");
    return NULL;
}
