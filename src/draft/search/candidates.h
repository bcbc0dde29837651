/* A candidate rule is a guess that the rows of one shape are events of one kind. To test a guess, we pair its entries
 * with its exits. If they alternate as a lock's would, the guess is probably right. */
#pragma once

#include "draft/shapes/shapes.h"

typedef struct CandidateRule {
    const LineShape *shape;
    EventKind event;
    int process, lock, time, peer; /* positions or NOWHERE; with no process, the row's author acts */
    int stamp, clock, queue;       /* likewise */
    MessageKind message;
    bool broadcast, shared;
    bool by_coordinator, with_coordinator; /* it acts, or is the peer; lines seldom give it a name */
    bool once;                             /* a request that is printed again while its process waits */
    bool also_at_start; /* an exit that names a state, which a process may print before its first entry */
} CandidateRule;

/* A rule with no lock or peer, and with the shape's likeliest time. */
CandidateRule candidate_new(const Corpus *corpus, const LineShape *shape, EventKind event, int process);
uint32_t candidate_process(const Corpus *corpus, const CandidateRule *rule, uint32_t row);
/* NO_VALUE if it has none. */
int64_t candidate_time(const Corpus *corpus, const CandidateRule *rule, uint32_t row);

static inline CandidateRule *rule_at(const GArray *rules, unsigned index)
{
    return &g_array_index(rules, CandidateRule, index);
}

/* The first rule with this shape, or NULL. */
const CandidateRule *candidate_find(const GArray *rules, const LineShape *shape);

typedef struct DraftSection {
    uint32_t enter, exit; /* rows; the exit may be NONE */
    uint32_t process, lock;
    int64_t start, end; /* times, or NO_VALUE */
} DraftSection;

typedef struct DraftSections {
    GArray *items; /* DraftSection, in the order of their entries */
    unsigned closed;
    unsigned unended;  /* followed by another entry of the same process */
    unsigned unopened; /* exits with no entry */
} DraftSections;

/* The first `most` sections that the rules give. An exit closes an entry of the same file, process and lock. */
DraftSections pair_sections(const Corpus *corpus, const CandidateRule *rules, unsigned count, unsigned most);
/* The same in the order of their times, whatever the file. There are none if some row has no time. */
DraftSections sections_across_files(const Corpus *corpus, const GArray *rules);
static inline DraftSections sections_of(const Corpus *corpus, const GArray *rules)
{
    return pair_sections(corpus, rule_at(rules, 0), rules->len, UINT_MAX);
}

void draft_sections_clear(DraftSections *sections);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DraftSections, draft_sections_clear)

static inline DraftSection *section_at(const DraftSections *sections, unsigned index)
{
    return &g_array_index(sections->items, DraftSection, index);
}

/* From 0 to 1: how strictly entries and exits alternate. From REGULAR up, the two surely belong together. */
double sections_regularity(const DraftSections *sections);
#define REGULAR 0.85
#define FAIRLY_REGULAR 0.8 /* enough where their words are plain */
#define HALF_REGULAR 0.5
unsigned sections_processes(const DraftSections *sections);
/* Whether the lines alone put the sections of different processes in an order: by their times, or within one file. */
bool sections_are_comparable(const Corpus *corpus, const DraftSections *sections);
bool sections_are_timed(const DraftSections *sections);
/* How many closed sections begin inside another of their lock: by time if all have one, else by line order. It tells
 * waits from holds, and decides no verdict. */
unsigned sections_overlaps(const DraftSections *sections);

/* A broken lock's sections overlap now and then. Intervals that no lock protects overlap most of the time. */
static inline bool are_seldom(unsigned overlaps, const DraftSections *sections)
{
    return overlaps && 5 * overlaps <= sections->closed;
}

/* columns.c: which columns hold the process and the lock. */

bool looks_like_a_file(const Corpus *corpus, const LineShape *shape, int position);

/* Above 0 if the column (for NOWHERE, the author) is likely to be the process that acts; UNFIT if it cannot be. */
int process_prior(const Corpus *corpus, const LineShape *shape, int position);

enum {
    UNFIT = -100,
    MOST_CHOICES = 4,
    SECTIONS_TO_JUDGE = 128,
    REGULARITY_WEIGHT = 8, /* in a score, against the evidence of words and columns */
};

/* Fills `positions` with the likeliest places of the shape's process, and NOWHERE; returns how many. */
unsigned process_choices(const Corpus *corpus, const LineShape *shape, int positions[MOST_CHOICES]);

/* Whether one process wrote all the rule's rows. A coordinator's grant is an entry, but one of many voters' is not. */
bool has_one_author(const Corpus *corpus, const CandidateRule *rule);

/* The first of those, or NOWHERE if the author is likelier. */
int likeliest_process(const Corpus *corpus, const LineShape *shape);

static inline bool counts_agree(const LineShape *a, const LineShape *b)
{
    return 2 * a->rows->len >= b->rows->len && 2 * b->rows->len >= a->rows->len;
}

/* An entry and an exit, with how well they go together. */
typedef struct RulePair {
    CandidateRule rules[2];
    double regularity;
    double prior; /* how likely it is that the chosen columns are the process */
    unsigned closed;
    bool unsure_lock; /* some column that was not taken for the lock may be it */
} RulePair;

static inline double pair_score(const RulePair *pair)
{
    return REGULARITY_WEIGHT * pair->regularity + pair->prior;
}

/* Chooses the columns with which the two shapes alternate best. `closed` is 0 if there are none. */
RulePair rule_pair_of(const Corpus *corpus, const LineShape *enter, const LineShape *exit);
/* Whether the shape names several locks, in a column that the rule does not take for the lock. */
bool names_other_locks(const Corpus *corpus, CandidateRule rule);
/* The column of `shape` that names the same locks as the rule's, or NOWHERE. */
int lock_like(const Corpus *corpus, const CandidateRule *rule, const LineShape *shape, int process);
