#include "draft/service/prefer.h"

#include "ingest/catalog.h"

enum {
    ROWS_JUDGED = 40,
    SHAPES_OF_A_PROGRAM = 24,  /* at most, in one that only tries out a lock */
    SHAPES_OF_A_SERVICE = 128, /* more than an algorithm's messages have */
    ROWS_A_CHANCE_WORD = 50,   /* at least, for each line that happens to say "entry" or "enter" */
    ROWS_A_SECTION = 4,        /* at most, in a log that tells of little else */
};

static bool has_entries(const Service *service)
{
    for (unsigned i = 0; i < service->phrases->len; i++)
        if (service_phrase(service, i)->sentence.act == ACT_ENTER && !service_phrase(service, i)->ignored)
            return true;
    return false;
}

bool service_is_built_in(const Service *service)
{
    unsigned known = 0, unknown = 0;
    bool entries = has_entries(service);
    for (unsigned i = 0; i < service->phrases->len; i++) {
        const Phrase *phrase = service_phrase(service, i);
        Line line = {service_line(service, phrase->example)->text};
        if (!entries || phrase->sentence.act == ACT_ENTER)
            ++*(catalog_search(&(LineSample){.lines = &line, .count = 1}) ? &known : &unknown);
    }
    return known && (!entries || !unknown);
}

bool service_is_plain(const Service *service)
{
    return service->sparse && service->has_a_logger && has_entries(service);
}

/* NULL if the draft has no exit. */
static const Wording *exit_wording(const Draft *general)
{
    bool has_exit = general->rules->len > 1 && rule_at(general->rules, 1)->event == EVENT_EXIT;
    return has_exit ? &rule_at(general->rules, 1)->shape->wording : NULL;
}

static Meaning entry_words(const Draft *general)
{
    Meaning words = general->rules->len ? rule_at(general->rules, 0)->shape->wording.all : 0;
    /* "Created resource" has a word for a lock, but its partner has none. */
    const Wording *exit = exit_wording(general);
    return exit && !(exit->all & MEANS_LOCK) ? words & ~MEANS_LOCK : words;
}

static bool reads_an_algorithm(const Draft *general)
{
    unsigned kinds = 0;
    for (unsigned i = 0; i < general->rules->len; i++) {
        const CandidateRule *rule = rule_at(general->rules, i);
        if ((rule->event == EVENT_SEND || rule->event == EVENT_RECEIVE) && (rule->peer != NOWHERE || rule->broadcast))
            kinds |= 1U << rule->message;
    }
    /* A service receives requests too. An algorithm has some other kind of message. */
    return general->at_coordinator || general->corpus->vectors || kinds & ~(1U << MESSAGE_REQUEST);
}

/* Only the general draft reads an algorithm's messages, several runs, and files that repeat others. */
static bool reads_more_than_locks(const Draft *general)
{
    if (reads_an_algorithm(general))
        return true;
    /* An "exclusive lock" is no critical section. */
    static Pattern *mode;
    return entry_words(general) & MEANS_SECTION &&
           !pattern_occurs(&mode, "(?i)exclusive (?:\\w+ )?lock|lock.*exclusive",
                           corpus_row(general->corpus, shape_row(rule_at(general->rules, 0)->shape, 0))->text);
}

static bool has_levels(const Corpus *corpus)
{
    unsigned rows = MIN(corpus->rows->len, ROWS_JUDGED), levels = 0;
    for (uint32_t row = 0; row < rows; row++)
        levels += line_has_a_level(corpus_row(corpus, row)->text);
    return 2 * levels > rows;
}

static bool has_many_shapes(const Corpus *corpus)
{
    return corpus->shapes->len > SHAPES_OF_A_PROGRAM;
}

/* A rare line in a log of many kinds. */
static bool entry_is_rare(const Draft *general)
{
    const Corpus *corpus = general->corpus;
    return has_many_shapes(corpus) &&
           ROWS_A_CHANCE_WORD * rule_at(general->rules, 0)->shape->rows->len < corpus->rows->len;
}

bool service_reads_better(const Service *service, const Draft *general)
{
    if (!general->rules->len)
        return service->has_a_logger || !general->corpus->whole || !has_entries(service);
    /* A service's pause is no new run, and its "acquired to" is no coordinator's grant. */
    if (service->has_a_logger && has_entries(service) && entry_is_rare(general) &&
        general->corpus->shapes->len > SHAPES_OF_A_SERVICE && !(entry_words(general) & MEANS_SECTION))
        return true;
    if (reads_more_than_locks(general))
        return false;
    const LineShape *entry = rule_at(general->rules, 0)->shape;
    if (!has_entries(service)) {
        /* "Waiting for the lock, which was acquired 5s ago" sounds like an entry. */
        g_autoptr(GString) pattern = g_string_new(NULL);
        Act act = sentence_read(corpus_row(general->corpus, shape_row(entry, 0))->text, pattern).act;
        return (service->has_a_logger && entry->wording.enter < SURE) || act == ACT_WAIT || act == ACT_REFUSAL;
    }
    for (uint32_t file = 0; file < general->corpus->files->len; file++)
        if (corpus_file(general->corpus, file)->ignored)
            return false;
    return (service->has_a_logger && !general->run_start) || !(entry->wording.all & MEANS_LOCK);
}

/* Among many kinds of line, some alternate by chance, and some have a word such as "entry" in another sense. */
static bool sections_are_chance(const Draft *general, const DraftSections *sections)
{
    const Corpus *corpus = general->corpus;
    const LineShape *entry = rule_at(general->rules, 0)->shape;
    const Wording *exit = exit_wording(general);
    if (!has_many_shapes(corpus))
        return false;
    /* In "ERROR Duplicate entry for key", nothing follows the entry. */
    if (!exit)
        return entry->wording.enter <= SURE + 1 || !(entry_words(general) & MEANS_LOCK) ||
               (entry_is_rare(general) && line_has_a_level(corpus_row(corpus, shape_row(entry, 0))->text));
    if (entry_words(general) & MEANS_LOCK)
        return !entry->wording.enter || !exit->exit;
    if (entry->wording.enter < SURE || exit->exit < SURE || entry_is_rare(general))
        return true;
    /* A program's start and stop alternate too, but only once for each process. */
    unsigned processes = sections_processes(sections);
    return processes == 1 || processes == sections->items->len;
}

bool draft_found_other_work(const Draft *general)
{
    const Corpus *corpus = general->corpus;
    if (!general->rules->len || general->options->algorithm)
        return false;
    /* As "0 critical input interrupts". */
    if (!exit_wording(general) && corpus->shapes->len > SHAPES_OF_A_SERVICE && !reads_an_algorithm(general))
        return true;
    if (reads_more_than_locks(general))
        return false;
    g_auto(DraftSections) sections = draft_sections(general);
    if (sections_are_chance(general, &sections))
        return true;
    if (entry_words(general) & MEANS_LOCK || !has_levels(corpus))
        return false;
    const LineShape *entry = rule_at(general->rules, 0)->shape;
    unsigned overlaps = sections_overlaps(&sections);
    bool unguarded = (overlaps > 1 && !are_seldom(overlaps, &sections)) ||
                     (sections.closed && sections_regularity(&sections) < FAIRLY_REGULAR);
    bool says_much_else = !corpus->whole || has_many_shapes(corpus);
    return ROWS_A_SECTION * entry->rows->len < corpus->rows->len && (unguarded || says_much_else);
}
