#include "report/phrase.h"

#include "base/printable.h"

void describe_event(const Order *order, uint32_t event, GString *out)
{
    const Trace *trace = order->trace;
    uint8_t kind = trace->kind[event];
    uint32_t peer = kind == EVENT_RECEIVE ? order_sender(order, event) : trace_peer(trace, event);
    g_string_append(out, event_kind_names[kind]);
    if ((kind == EVENT_SEND || kind == EVENT_RECEIVE) && *trace_message_name(trace, event))
        g_string_append(g_string_append_c(out, ' '), trace_message_name(trace, event));
    if (peer != NONE) {
        g_string_append(out, kind == EVENT_DEFER ? " " : kind == EVENT_RECEIVE ? " from " : " to ");
        g_string_append(out, peer == PEER_ALL ? "all" : names_get(&trace->processes, peer));
    }
    if (trace_stamp(trace, event) != NO_VALUE)
        g_string_append_printf(out, " (%" G_GINT64_FORMAT ")", trace->stamp[event]);
    if (trace->flags[event] & FLAG_SHARED)
        g_string_append(out, ", shared");
    if (trace->flags[event] & FLAG_MAYBE)
        g_string_append(out, ", maybe");
    if (order->marks[event] & MARK_DOUBLE)
        g_string_append(out, ", printed twice");
    if (order->marks[event] & MARK_MOVED)
        g_string_append(out, ", printed late");
}

const char *event_phrase(const Order *order, uint32_t event, GString *out)
{
    g_autoptr(GString) phrase = g_string_sized_new(64);
    describe_event(order, event, phrase);
    if (order->trace->locks_in_use > 1 && *trace_lock_name(order->trace, event))
        g_string_append(g_string_append(phrase, " · "), trace_lock_name(order->trace, event));
    printable_append(g_string_truncate(out, 0), phrase->str);
    return out->str;
}
