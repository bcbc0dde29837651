/* If lines name no holder, their file is taken for one process. When two replicas' logs are merged into one file, the
 * second one's start then looks like a restart, which ends the first one's hold. Later lines can show that it did not:
 *
 *     enter  start  renew  enter                 somebody still held the lock at the second entry
 *     enter  start  enter  lose  lose            two holds ended after the start
 */
#include "ingest/holders.h"

#include "trace/author.h"
#include "trace/each.h"
#include "trace/process_lock_map.h"

/* What a name's lines at one lock last showed. */
typedef enum Shown {
    SHOWN_NOTHING, /* since the log or the process began */
    SHOWN_ENTRY,
    SHOWN_RENEWAL, /* and no entry before it */
    SHOWN_END,
} Shown;

typedef struct NamelessHold {
    Shown shown;
    uint32_t starts, stops; /* its process's counts when it was last seen */
    bool cut_by_start;      /* some hold had no other end */
} NamelessHold;

static bool names_nobody(const Holders *holders, uint32_t event)
{
    return holders->naming[trace_location(holders->trace, event).source] & PROCESS_FROM_FILE &&
           !author_of(holders->trace, event).parts[AUTHOR_REQUEST].length;
}

/* A renewal in a native log may be only a heartbeat. */
static bool renewals_show_holds(const Holders *holders)
{
    return holders->log->options->entries || holders->log->options->renewals;
}

static void take_step(Holders *holders, NamelessHold *hold, uint32_t event)
{
    uint8_t kind = holders->trace->kind[event];
    if (kind == EVENT_RENEW) {
        if (hold->shown == SHOWN_NOTHING && renewals_show_holds(holders) && names_nobody(holders, event))
            hold->shown = SHOWN_RENEWAL;
        return;
    }
    if (kind == EVENT_ENTER && hold->shown == SHOWN_RENEWAL)
        holders_doubt(holders, event, "enters", "the file shows a holder already, and does not say who");
    bool holds = hold->shown == SHOWN_ENTRY || hold->shown == SHOWN_RENEWAL;
    if (kind == EVENT_LOSE && !holds && hold->cut_by_start && names_nobody(holders, event))
        holders_doubt(holders, event, "loses the lock again", "its restart may have been another process's start");
    hold->shown = kind == EVENT_ENTER ? SHOWN_ENTRY : SHOWN_END;
}

static void follow_restarts(NamelessHold *hold, uint32_t starts, uint32_t stops)
{
    bool holds = hold->shown == SHOWN_ENTRY || hold->shown == SHOWN_RENEWAL;
    hold->cut_by_start |= holds && starts != hold->starts && stops == hold->stops;
    if (starts != hold->starts || stops != hold->stops)
        hold->shown = SHOWN_NOTHING;
    hold->starts = starts;
    hold->stops = stops;
}

void holders_doubt_merged_files(Holders *holders)
{
    const Trace *trace = holders->trace;
    if (!trace->kind_count[EVENT_RENEW] && !trace->kind_count[EVENT_LOSE])
        return;
    g_autofree uint32_t *starts = g_new0(uint32_t, trace->processes.count);
    g_autofree uint32_t *stops = g_new0(uint32_t, trace->processes.count);
    g_auto(ProcessLockMap) holds = process_lock_new(trace);
    uint32_t event;
    FOR_EACH_OF_KINDS (event, trace,
                       KIND_BIT(EVENT_ENTER) | KIND_BIT(EVENT_RENEW) | KIND_BIT(EVENT_EXIT) | KIND_BIT(EVENT_LOSE) |
                           KIND_BIT(EVENT_START) | KIND_BIT(EVENT_STOP) | KIND_BIT(EVENT_CRASH)) {
        uint32_t process = trace->process[event];
        if (trace->kind[event] > EVENT_LOSE) {
            (trace->kind[event] == EVENT_START ? starts : stops)[process]++;
            continue;
        }
        NamelessHold *hold = process_lock_value(&holds, event, &(NamelessHold){0}, sizeof *hold);
        follow_restarts(hold, starts[process], stops[process]);
        take_step(holders, hold, event);
    }
}
