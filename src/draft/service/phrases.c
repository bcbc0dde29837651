#include "draft/service/choose.h"

bool is_used(const Phrase *phrase)
{
    return !phrase->ignored && !phrase->unread && phrase->sentence.act != ACT_NOTE;
}

ColumnSet columns_of(const Service *service, Act act)
{
    ColumnSet columns = 0;
    FOR_EACH_PHRASE(phrase, service)
    columns |= phrase->sentence.act == act && is_used(phrase) ? phrase->has : 0;
    return columns;
}

const Phrase *main_phrase(const Service *service)
{
    const Phrase *best = NULL;
    FOR_EACH_PHRASE(phrase, service)
    if (is_used(phrase) && (!best || phrase->sentence.act > best->sentence.act ||
                            (phrase->sentence.act == best->sentence.act && phrase->lines > best->lines)))
        best = phrase;
    return best;
}

unsigned count_distinct(const Service *service, ColumnSet columns)
{
    Names seen = {0};
    Act act = main_phrase(service)->sentence.act;
    for (uint32_t i = 0; i < service->lines->len; i++) {
        const LockLine *line = service_line(service, i);
        uint64_t key = line_key(line, columns);
        if (line->phrase->sentence.act == act && line->phrase->has & columns)
            names_intern(&seen, (Text){(const char *)&key, sizeof key});
    }
    unsigned count = seen.count;
    names_clear(&seen);
    return count;
}

unsigned count_closed(const Service *service)
{
    g_auto(Holds) holds = holds_of(service);
    return holds.closed;
}
