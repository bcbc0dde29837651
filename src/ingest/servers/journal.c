#include "ingest/servers/journal.h"

#include "base/sort.h"
#include "ingest/sink.h"

const char *const server_assumptions[] = {"skew", "0", "order", "line", "ending", "cut", NULL};

Journal journal_start(const Source *source)
{
    return (Journal){source, .clock = {NO_VALUE}};
}

void journal_clear(Journal *journal)
{
    names_clear(&journal->processes);
    names_clear(&journal->locks);
    g_free(journal->entries);
}

int64_t journal_clock(Journal *journal, const ParsedTime *time)
{
    ParsedTime *clock = &journal->clock;
    if (time) {
        clock->time = MAX(clock->time, time_complete(time->time, time->gap, clock->time));
        clock->digits = MAX(clock->digits, time->digits);
        clock->local = time->local;
    }
    return clock->time;
}

uint32_t journal_add(Journal *journal, int kind, uint32_t process, uint32_t lock, Moment at)
{
    if (journal->count == journal->capacity) {
        journal->capacity = MAX(256, journal->capacity + journal->capacity / 2);
        journal->entries = g_renew(Entry, journal->entries, journal->capacity);
    }
    journal->entries[journal->count] = (Entry){at, NO_VALUE, process, lock, kind};
    return journal->count++;
}

static void emit_entry(const Journal *journal, const Entry *entry, Sink *sink)
{
    Event event = event_blank();
    event.kind = entry->kind;
    event.flags = entry->flags;
    event.location = entry->at.location;
    *(entry->flags & FLAG_FENCE ? &event.fence : &event.until) = entry->value;
    ParsedTime time = journal->clock;
    time.time = entry->at.time;
    if (time.time != NO_VALUE)
        sink_set_time(sink, &event, FIELD_TIME, time);
    sink_add(sink, &event, journal->processes.texts[entry->process], journal->locks.texts[entry->lock]);
}

void journal_emit(const Journal *journal, Sink *sink)
{
    g_autofree uint32_t *order = g_new(uint32_t, journal->count);
    g_autofree int64_t *times = g_new(int64_t, journal->count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < journal->count; i++) {
        times[i] = journal->entries[i].at.time;
        if (journal->entries[i].kind != ENTRY_VOID)
            order[count++] = i;
    }
    if (!count)
        return;
    sort_by_key(order, count, times);
    g_clear_pointer(&times, g_free);
    sink_select_run(sink, text_of(journal->source->stream));
    for (uint32_t i = 0; i < count; i++)
        emit_entry(journal, &journal->entries[order[i]], sink);
}
