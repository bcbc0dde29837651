#include "order/uncertainty.h"

#include "base/recording_head.h"
#include "order/clusters.h"
#include "order/line_gaps.h"
#include "order/permits.h"
#include "trace/author.h"
#include "trace/each.h"

static bool only_requests_name_locks(const Trace *trace)
{
    uint32_t event, named = 0;
    for (uint32_t lock = 0; lock < trace->locks.count && named < 2; lock++)
        named += *names_get(&trace->locks, lock) != 0;
    if (named < 2 || !trace->kind_count[EVENT_REQUEST])
        return false;
    FOR_EACH_OF_KINDS (event, trace, KIND_BIT(EVENT_ENTER))
        if (*trace_lock_name(trace, event))
            return false;
    return true;
}

Uncertainty *uncertainty_new(const Order *order, const Log *log)
{
    Uncertainty *uncertainty = g_new(Uncertainty, 1);
    *uncertainty = (Uncertainty){order, order->timing, log && log->drafted};
    if (log) {
        uncertainty->log = log;
        uncertainty->unsure = log->unsure;
        uncertainty->recorded = g_strcmp0(log->format, RECORDING_FORMAT) == 0;
        bool gives_reason = log->unsure & ~(1U << UNSURE_SECTIONS | 1U << UNSURE_ZONE);
        uncertainty->steps_guessed =
            (log->drafted && !log->draft_accounts && !gives_reason) || log->unsure & 1U << UNSURE_STEPS;
    }
    uncertainty->same_name = log ? log_first_remark(log, REMARK_SAME_NAME) : NULL;
    uncertainty->unsure_hold = log ? log_first_remark(log, REMARK_UNSURE_HOLD) : NULL;
    uncertainty->unsure_day = log ? log_first_remark(log, REMARK_UNSURE_DAY) : NULL;
    uncertainty->clusters = order->options->scope == SCOPE_CLUSTER ? find_clusters(order->trace) : NULL;
    uncertainty->entries_lack_names = !order->options->scope && only_requests_name_locks(order->trace);
    pthread_mutex_init(&uncertainty->mutex, NULL);
    for (guint i = log ? log->remarks->len : 0; i--;) {
        const Remark *remark = &g_array_index(log->remarks, Remark, i);
        if (remark->kind == REMARK_UNREAD)
            uncertainty->unread_entry = remark;
        else if (remark->kind == REMARK_BAD_LINE || remark->kind == REMARK_UNMATCHED)
            uncertainty->unread_line = remark;
    }
    return uncertainty;
}

void uncertainty_free(Uncertainty *uncertainty)
{
    pthread_mutex_destroy(&uncertainty->mutex);
    g_clear_pointer(&uncertainty->gaps, line_gaps_free);
    g_free(uncertainty->clusters);
    g_free(uncertainty);
}

const LineGaps *uncertainty_gaps(Uncertainty *uncertainty)
{
    pthread_mutex_lock(&uncertainty->mutex);
    if (!uncertainty->gaps)
        uncertainty->gaps = line_gaps_new(uncertainty->order);
    pthread_mutex_unlock(&uncertainty->mutex);
    return uncertainty->gaps;
}

static bool differ_in_thread(const Trace *trace, uint32_t a, uint32_t b)
{
    Author first = author_of(trace, a), second = author_of(trace, b);
    for (AuthorPart part = AUTHOR_HOST; part <= AUTHOR_THREAD; part++)
        if (first.parts[part].length && second.parts[part].length &&
            (first.parts[part].length != second.parts[part].length ||
             memcmp(first.parts[part].data, second.parts[part].data, first.parts[part].length) != 0))
            return true;
    return false;
}

/* Whether one thread or pid of the process asked, or was refused, while another held the lock. Threads that only take
 * turns may be a pool that never competes. */
static bool threads_contend(const Trace *trace, uint32_t process)
{
    g_autofree uint32_t *entries = indexes_new(trace->locks.count); /* by lock: the one that is open */
    uint32_t event;
    FOR_EACH_OF_KINDS (event, trace, trace->author ? KIND_BIT(EVENT_LOSE + 1) - 1 : 0) {
        uint32_t *entry = &entries[trace_lock(trace, event)];
        uint8_t kind = trace->kind[event];
        if (trace->process[event] != process)
            continue;
        if (kind == EVENT_ENTER || kind == EVENT_EXIT || kind == EVENT_LOSE)
            *entry = kind == EVENT_ENTER ? event : NONE;
        else if ((kind == EVENT_REQUEST || kind == EVENT_ABORT) && *entry != NONE &&
                 differ_in_thread(trace, *entry, event))
            return true;
    }
    return false;
}

uint32_t lone_contender(const Uncertainty *uncertainty)
{
    const Trace *trace = uncertainty->order->trace;
    const Sections *sections = &uncertainty->order->sections;
    if (!sections->count)
        return NONE;
    uint32_t first = sections->items[0].enter, process = trace->process[first], event;
    for (uint32_t i = 1; i < sections->count; i++)
        if (trace->process[sections->items[i].enter] != process)
            return NONE;
    FOR_EACH_OF_KINDS (event, trace, KIND_BIT(EVENT_REQUEST) | KIND_BIT(EVENT_ABORT) | KIND_BIT(EVENT_SEND))
        if (trace->process[event] != process &&
            (trace->kind[event] != EVENT_SEND || trace_message(trace, event) == MESSAGE_REQUEST))
            return NONE;
    return threads_contend(trace, process) ? NONE : first;
}

static bool is_addressed_grant(const Channel *channel)
{
    return (channel->topic == MESSAGE_REPLY || channel->topic == MESSAGE_TOKEN) && channel->sent &&
           channel->receiver < PEER_ALL;
}

uint32_t grant_to_silent_process(const Uncertainty *uncertainty)
{
    const Order *order = uncertainty->order;
    const Trace *trace = order->trace;
    if (!order->partner || !memchr(order->logs_messages, false, trace->processes.count))
        return NONE;
    g_autofree bool *has_lines = g_new0(bool, trace->processes.count);
    uint32_t event, first = NONE;
    for (event = 0; event < trace->count; event++)
        has_lines[trace->process[event]] = true;
    bool names_match = false;
    FOR_EACH_OF_KINDS (event, trace, KIND_BIT(EVENT_SEND)) {
        const Channel *channel = order_channel_of(order, event);
        if (is_addressed_grant(channel) && has_lines[channel->receiver])
            names_match = true;
        else if (is_addressed_grant(channel))
            first = MIN(first, event);
    }
    return names_match ? first : NONE;
}

/* If the line is only a little later, it may be an exit that was printed late. */
static bool is_well_after(const Uncertainty *uncertainty, uint32_t entry, uint32_t line)
{
    const Trace *trace = uncertainty->order->trace;
    /* A file that is in the order of its times is not grouped by process, even if its processes do not interleave. */
    bool in_time_order = trace->time && !uncertainty->order->sorted &&
                         trace_location(trace, entry).source == trace_location(trace, line).source;
    if (entry > line || !(in_time_order || timing_lines_compare(uncertainty->timing, entry, line)))
        return false;
    return trace_time(trace, entry) == NO_VALUE || trace->time[line] == NO_VALUE ||
           (timing_before(uncertainty->timing, entry, line) == CERTAINTY_SURELY &&
            !may_have_stalled(uncertainty, line, trace->time[entry]));
}

/* By event: whether its process's line before it is a refused or given-up try of the same lock. */
static bool *find_after_abort(const Trace *trace)
{
    bool *after = g_new(bool, trace->count);
    g_autofree uint32_t *latest = indexes_new(trace->processes.count);
    for (uint32_t event = 0; event < trace->count; event++) {
        uint32_t before = latest[trace->process[event]];
        after[event] = before != NONE && trace->kind[before] == EVENT_ABORT &&
                       trace_lock(trace, before) == trace_lock(trace, event);
        latest[trace->process[event]] = event;
    }
    return after;
}

uint32_t unstarted_after_entry(const Uncertainty *uncertainty, uint32_t *entry)
{
    const Trace *trace = uncertainty->order->trace;
    const Sections *sections = &uncertainty->order->sections;
    if (sections->entries == sections->count)
        return NONE;
    g_autofree uint32_t *first_entries = indexes_new(trace->locks.count); /* by lock: its first exclusive entry */
    g_autofree uint32_t *last_ends = indexes_new(trace->locks.count);     /* and where its latest one is last seen */
    g_autofree bool *after_abort = find_after_abort(trace);
    for (const Section *section = sections->items; section < sections->items + sections->count; section++) {
        uint32_t line = section->enter, *first = &first_entries[trace_lock(trace, line)];
        if (trace->flags[line] & FLAG_MAYBE || section->flags & SECTION_INFERRED)
            continue;
        if (!(section->flags & (SECTION_OPENS_INSIDE | SECTION_SHARED)) && *first == NONE)
            *first = line;
        uint32_t *end = &last_ends[trace_lock(trace, line)];
        if (!(section->flags & (SECTION_OPENS_INSIDE | SECTION_SHARED)))
            *end = section->held_until;
        /* The leases check judges a release straight after a failed try, and one of a lock that another surely holds.
         */
        if (trace->kind[line] == EVENT_EXIT &&
            (after_abort[line] || (*end != NONE && timing_before(uncertainty->timing, line, *end) == CERTAINTY_SURELY)))
            continue;
        if (section->flags & SECTION_OPENS_INSIDE && *first != NONE && is_well_after(uncertainty, *first, line)) {
            *entry = *first;
            return line;
        }
    }
    return NONE;
}

/* How many others surely hold the event's lock at that event. The last one's entry is stored in `entry`. */
static uint32_t count_holders_at(const Uncertainty *uncertainty, uint32_t event, uint32_t *entry)
{
    const Order *order = uncertainty->order;
    uint32_t count = 0;
    for (const Section *section = order->sections.items; section->enter != event; section++) {
        if (trace_lock(order->trace, section->enter) == trace_lock(order->trace, event) &&
            timing_before(uncertainty->timing, event, section->held_until) == CERTAINTY_SURELY &&
            timing_before(uncertainty->timing, section->enter, event) == CERTAINTY_SURELY) {
            *entry = section->enter;
            count++;
        }
    }
    return count;
}

uint32_t unstarted_at_full_semaphore(const Uncertainty *uncertainty, uint32_t *entry)
{
    enum {
        EXITS_TRIED = 64
    };
    const Order *order = uncertainty->order;
    const Sections *sections = &order->sections;
    for (uint32_t i = 0, tried = 0; sections->capacities && i < sections->count && tried < EXITS_TRIED; i++) {
        uint32_t line = sections->items[i].enter;
        if (!(sections->items[i].flags & SECTION_PERMIT) || order->trace->kind[line] != EVENT_EXIT ||
            order->trace->flags[line] & FLAG_MAYBE)
            continue;
        tried++;
        if (count_holders_at(uncertainty, line, entry) >= lock_capacity(order, trace_lock(order->trace, line)))
            return line;
    }
    return NONE;
}

/* By the entry of each section that a `start` ended: the lock's next entry, if that is another's and conflicts. */
static uint32_t *find_entries_after_start(const Order *order)
{
    const Trace *trace = order->trace;
    uint32_t *entries = indexes_new(trace->count);
    g_autofree uint32_t *cut = indexes_new(trace->locks.count); /* by lock: such a section, with no successor yet */
    for (uint32_t i = 0; i < order->sections.count; i++) {
        const Section *section = &order->sections.items[i];
        uint32_t *last = &cut[trace_lock(trace, section->enter)];
        const Section *before = *last == NONE ? NULL : &order->sections.items[*last];
        if (before && trace->process[before->enter] != trace->process[section->enter] &&
            !(before->flags & section->flags & SECTION_SHARED)) {
            entries[before->enter] = section->enter;
            *last = NONE;
        }
        if (section->exit != NONE && trace->kind[section->exit] == EVENT_START)
            *last = i;
    }
    return entries;
}

uint32_t end_after_start(const Uncertainty *uncertainty, uint32_t *entry)
{
    const Order *order = uncertainty->order;
    const GArray *unheld = order->sections.unheld;
    if (!unheld->len || !order->trace->kind_count[EVENT_START])
        return NONE;
    g_autofree uint32_t *entries = find_entries_after_start(order);
    for (guint i = 0; i < unheld->len; i++) {
        const UnheldEvent *step = &g_array_index(unheld, UnheldEvent, i);
        uint8_t kind = order->trace->kind[step->event];
        if ((kind != EVENT_EXIT && kind != EVENT_LOSE) || step->previous == NONE || step->request != NONE)
            continue;
        *entry = entries[step->previous];
        if (*entry != NONE && timing_before(uncertainty->timing, *entry, step->event) != CERTAINTY_NO)
            return step->event;
    }
    return NONE;
}

uint32_t release_without_entry(const Uncertainty *uncertainty)
{
    const Order *order = uncertainty->order;
    uint32_t first = NONE, count = 0;
    for (guint i = 0; i < order->sections.waits->len; i++) {
        uint32_t end = g_array_index(order->sections.waits, Wait, i).end;
        if (end != NONE && order->trace->kind[end] == EVENT_EXIT && !count++)
            first = end;
    }
    bool releases = order->sends[MESSAGE_RELEASE] || order->receives[MESSAGE_RELEASE];
    return releases && (count > 1 || uncertainty->drafted) ? first : NONE;
}

bool may_have_stalled(const Uncertainty *uncertainty, uint32_t event, int64_t by)
{
    const Order *order = uncertainty->order;
    int64_t stall = order->options->stall, time = trace_time(order->trace, event);
    return stall > 0 && order->trace->kind[event] == EVENT_EXIT && time != NO_VALUE &&
           time - stall <= by + MIN(uncertainty->timing->skew, TIME_LIMIT);
}

bool day_guessed_between(const Uncertainty *uncertainty, uint32_t a, uint32_t b)
{
    if (!uncertainty->unsure_day)
        return false;
    const Trace *trace = uncertainty->order->trace;
    Location first = trace_location(trace, a), second = trace_location(trace, b);
    return first.source != second.source ||
           log_may_have_remark(uncertainty->log, REMARK_UNSURE_DAY, log_file_of(uncertainty->log, trace, a),
                               MIN(first.line, second.line) + 1, MAX(first.line, second.line));
}

/* If the sections all lie within one day, moving some by whole days only takes them further from the others. But a
 * section that lasts for hours may have the guess inside it, and then grows. The spare hour is for the clocks' skew. */
bool day_may_hide_overlap(const Uncertainty *uncertainty)
{
    if (!uncertainty->unsure_day)
        return false;
    const Trace *trace = uncertainty->order->trace;
    const Sections *sections = &uncertainty->order->sections;
    int64_t first = TIME_LIMIT, last = -TIME_LIMIT;
    for (const Section *section = sections->items; section < sections->items + sections->count; section++) {
        int64_t start = trace_time(trace, section->enter), stop = trace_time(trace, section_last(section));
        if (start == NO_VALUE || stop == NO_VALUE || section->end == NONE || stop < start ||
            (stop - HOUR > start && day_guessed_between(uncertainty, section->enter, section->end)))
            return true;
        first = MIN(first, start);
        last = MAX(last, stop);
    }
    return last - (DAY - HOUR) > first || log_may_have_remark(uncertainty->log, REMARK_UNSURE_DAY, NULL, 0, 0);
}

static bool is_reentered(const Order *order, uint32_t event)
{
    const Section *section = section_entered_at(order, event);
    return section && section->flags & SECTION_REENTERED;
}

bool may_differ_in_id(const Uncertainty *uncertainty, uint32_t a, uint32_t b)
{
    const Order *order = uncertainty->order;
    const Trace *trace = order->trace;
    if (order->options->scope == SCOPE_RUN || trace->kind[a] > EVENT_LOSE || trace->kind[b] > EVENT_LOSE ||
        trace_id(trace, a) == NO_ID || trace_id(trace, b) == NO_ID)
        return false;
    return trace->id[a] != trace->id[b] || is_reentered(order, a) || is_reentered(order, b);
}

bool may_be_two_locks(const Uncertainty *uncertainty, uint32_t a, uint32_t b)
{
    const Order *order = uncertainty->order;
    if (order->options->scope == SCOPE_FILE)
        return trace_location(order->trace, a).source != trace_location(order->trace, b).source;
    if (uncertainty->clusters) {
        uint32_t first = uncertainty->clusters[order->trace->process[a]];
        uint32_t second = uncertainty->clusters[order->trace->process[b]];
        return first != NONE && second != NONE && first != second;
    }
    return order->options->scope == SCOPE_PROCESS || uncertainty->entries_lack_names;
}
