#include "simulate/agenda.h"

static bool is_earlier(const Appointment *a, const Appointment *b)
{
    return a->time != b->time ? a->time < b->time : a->number < b->number;
}

void agenda_add(Agenda *agenda, Appointment appointment)
{
    if (agenda->count == agenda->capacity) {
        agenda->capacity = MAX(64, 2 * agenda->capacity);
        agenda->items = g_renew(Appointment, agenda->items, agenda->capacity);
    }
    appointment.number = agenda->made++;
    size_t at = agenda->count++;
    for (; at && is_earlier(&appointment, &agenda->items[(at - 1) / 2]); at = (at - 1) / 2)
        agenda->items[at] = agenda->items[(at - 1) / 2];
    agenda->items[at] = appointment;
}

bool agenda_next(Agenda *agenda, Appointment *appointment)
{
    if (!agenda->count)
        return false;
    Appointment *items = agenda->items;
    *appointment = items[0];
    const Appointment *last = &items[--agenda->count];
    size_t at = 0;
    for (size_t child = 1; child < agenda->count; at = child, child = 2 * at + 1) {
        child += child + 1 < agenda->count && is_earlier(&items[child + 1], &items[child]);
        if (!is_earlier(&items[child], last))
            break;
        items[at] = items[child];
    }
    items[at] = *last;
    return true;
}

void agenda_clear(Agenda *agenda)
{
    g_free(agenda->items);
}
