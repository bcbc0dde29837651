#include "ingest/hold_keys.h"

#include "ingest/usual_words.h"
#include "input/limits.h"
#include "input/pattern.h"
#include "input/text_parse.h"

enum {
    MOST_KEYS = 16,
    MOST_OPEN = 32,      /* holds that are followed at one time */
    COUNTER_BYTES = 2,   /* a number this short is more likely a depth or a round than a holder's name */
    FEWEST_OVERLAPS = 2, /* between different values, for a key to look like the lock's */
    OVERLAP_ONE_IN = 4,  /* entries: the overlaps of a faulty lock are usually rarer */
};

/* Hashes. */
typedef struct OpenValue {
    uint64_t process, value;
    bool reads; /* the value is a word such as `read` */
} OpenValue;

typedef struct HoldKey {
    char *name;
    bool like_lock_id;         /* it is `id`, or `order_id` beside `lock=order` */
    unsigned holds;            /* entries and exits that have it */
    unsigned like_locks;       /* those of them whose value is like `a.lock` */
    unsigned entries, matched; /* `matched` counts the exits that repeat an open entry's value */
    unsigned overlaps;         /* entries while another process is inside */
    unsigned varied_entries;   /* those since its second value first showed */
    OpenValue first;
    bool varies;
    bool has_readers, writer_overlaps;
    bool varies_in_process; /* as far as the first entry's process shows */
    bool shared;            /* two processes enter with one value */
    bool shared_at_once;
    bool long_values;
    unsigned modes, flags; /* values such as `read` or `true`, and those of them that are `true` or `false` */
    bool says_shared;      /* some value is the word `shared` */
    GHashTable *users;     /* a value's hash, to that of the first process that entered with it */
    OpenValue open[MOST_OPEN];
    unsigned open_count;
} HoldKey;

struct HoldKeys {
    HoldKey items[MOST_KEYS];
    unsigned count;
    unsigned holds;
};

HoldKeys *hold_keys_new(void)
{
    return g_new0(HoldKeys, 1);
}

void hold_keys_free(HoldKeys *keys)
{
    for (HoldKey *key = keys->items; key < keys->items + keys->count; key++) {
        g_free(key->name);
        g_hash_table_unref(key->users);
    }
    g_free(keys);
}

/* These often name the lock, and as often a logger, a source file or a web page. */
static bool is_often_lock(const HoldKey *key)
{
    static const char *const names[] = {"path", "file", "filename", "name", "object", "table", "target", NULL};
    return text_is_one_of(text_of(key->name), names);
}

static bool is_like_lock(Text value)
{
    static Pattern *pattern;
    return pattern_occurs(&pattern, "(?i)[._-](?:lock|lck|mutex)$|/locks?/[^/]+$", text_cut(value, KIB));
}

static bool is_followed(const HoldKeys *keys, Text name)
{
    for (const HoldKey *key = keys->items; key < keys->items + keys->count; key++)
        if (text_is(name, key->name))
            return true;
    return false;
}

static bool is_like_lock_id(Text key, const Pairs *record)
{
    if (key.length < strlen("id") || !text_is_word(text_after(key, key.length - strlen("id")), "id"))
        return false;
    size_t stem = key.length - strlen("id");
    stem -= stem && g_ascii_ispunct(key.data[stem - 1]);
    for (const Pair *pair = record->items; pair < record->items + record->count; pair++)
        if (usual_key(pair->key).meaning == FIELD_LOCK && pair->value.length >= stem &&
            g_ascii_strncasecmp(pair->value.data, key.data, stem) == 0)
            return true;
    return false;
}

/* A mode may be on only some entries. Any other key matters only if every hold has it. */
static void start_keys(HoldKeys *keys, const Pairs *record)
{
    for (const Pair *pair = record->items; pair < record->items + record->count && keys->count < MOST_KEYS; pair++) {
        uint32_t meaning = usual_key(pair->key).meaning;
        bool may_matter = keys->holds == 1 || word_says_shared(pair->value) || word_says_exclusive(pair->value);
        if ((meaning == NONE || meaning == FIELD_ID || meaning == FIELD_MESSAGE || meaning == KEY_TO ||
             meaning == KEY_MAY_NAME || (meaning == FIELD_EVENT && usual_key(pair->key).vague)) &&
            may_matter && !is_followed(keys, pair->key))
            keys->items[keys->count++] =
                (HoldKey){g_strndup(pair->key.data, pair->key.length), is_like_lock_id(pair->key, record),
                          .users = g_hash_table_new(NULL, NULL)};
    }
}

static void add_entry(HoldKey *key, OpenValue entry)
{
    if (!key->entries++)
        key->first = entry;
    key->varies |= entry.value != key->first.value;
    key->varied_entries += key->varies;
    key->has_readers |= entry.reads;
    key->varies_in_process |= entry.value != key->first.value && entry.process == key->first.process;
    void *value = GSIZE_TO_POINTER(entry.value), *process = GSIZE_TO_POINTER(entry.process), *user;
    if (g_hash_table_lookup_extended(key->users, value, NULL, &user))
        key->shared |= user != process;
    else
        g_hash_table_insert(key->users, value, process);

    bool overlaps = false;
    for (const OpenValue *other = key->open; other < key->open + key->open_count; other++) {
        overlaps |= other->process != entry.process;
        key->writer_overlaps |= other->process != entry.process && !(other->reads && entry.reads);
        key->shared_at_once |= other->process != entry.process && other->value == entry.value;
    }
    key->overlaps += overlaps;
    if (key->open_count < MOST_OPEN)
        key->open[key->open_count++] = entry;
}

static void add_exit(HoldKey *key, OpenValue exit)
{
    for (OpenValue *open = key->open; open < key->open + key->open_count; open++) {
        if (open->process == exit.process && open->value == exit.value) {
            *open = key->open[--key->open_count];
            key->matched++;
            return;
        }
    }
}

#define IS_NAMED(key, ...) text_is_one_of(text_of((key)->name), (const char *const[]){__VA_ARGS__, NULL})

static bool is_word_for_reader(const HoldKey *key, Text value)
{
    if (text_is_word(value, "false"))
        return IS_NAMED(key, "write", "writer", "writing", "for_write");
    return text_is_word(value, "true") ? IS_NAMED(key, "read", "reader", "reading", "readonly", "read_only")
                                       : word_says_shared(value);
}

void hold_keys_add(HoldKeys *keys, const Pairs *record, bool enters)
{
    if (!keys->holds++ || enters)
        start_keys(keys, record);
    for (HoldKey *key = keys->items; key < keys->items + keys->count; key++) {
        Text value = pairs_get(record, key->name);
        if (!value.length)
            continue;
        key->holds++;
        key->like_locks += is_often_lock(key) && is_like_lock(value);
        key->modes += word_says_shared(value) || word_says_exclusive(value);
        key->flags += text_is_one_of(value, (const char *const[]){"true", "false", NULL});
        key->says_shared |= text_is_word(value, "shared");
        key->long_values |= value.length > COUNTER_BYTES || !g_ascii_isdigit(*value.data);
        (enters ? add_entry : add_exit)(key, (OpenValue){text_hash(pairs_get(record, "process")), text_hash(value),
                                                         is_word_for_reader(key, value)});
    }
}

void hold_keys_skip(HoldKeys *keys)
{
    for (HoldKey *key = keys->items; key < keys->items + keys->count; key++)
        key->open_count = 0;
}

bool hold_keys_any(const HoldKeys *keys)
{
    for (const HoldKey *key = keys->items; key < keys->items + keys->count; key++)
        if (key->holds)
            return true;
    return false;
}

/* Most exits repeat the value of an entry. The first few may end holds from before the log. */
static bool follows_holds(const HoldKey *key)
{
    return 2 * key->matched > key->holds - key->entries;
}

static bool names_lock(const HoldKey *key)
{
    return key->like_locks == key->holds;
}

/* `type=read` may be the work that is done under an exclusive lock, so the key or a value must say more. */
static bool names_mode(const HoldKey *key)
{
    g_autofree char *name = g_ascii_strdown(key->name, -1);
    if (key->flags)
        return key->flags == key->holds && IS_NAMED(key, "shared", "is_shared", "isShared");
    bool of_lock = g_str_has_prefix(name, "lock") || IS_NAMED(key, "rw", "access", "access_mode", "accessMode");
    return key->modes == key->holds && (of_lock || (IS_NAMED(key, "type", "kind") && key->says_shared));
}

static bool is_exclusive_flag(const HoldKey *key)
{
    return key->flags == key->holds && IS_NAMED(key, "exclusive", "is_exclusive", "isExclusive");
}

/* Only the holders that it calls readers are ever inside together. */
static bool may_name_mode(const HoldKey *key)
{
    return (key->varies || key->flags || IS_NAMED(key, "type", "kind")) && key->modes == key->holds &&
           key->has_readers && key->overlaps && !key->writer_overlaps;
}

static bool may_name_lock(const HoldKey *key)
{
    if (is_often_lock(key))
        return key->varies && (key->varies_in_process || key->shared);
    return usual_key(text_of(key->name)).meaning != FIELD_EVENT && follows_holds(key) && key->shared &&
           !key->shared_at_once && key->overlaps >= FEWEST_OVERLAPS &&
           key->overlaps * OVERLAP_ONE_IN >= key->varied_entries;
}

/* The id of a line is not repeated by the exit. A short file may have no exit. */
static bool may_be_lock_id(const HoldKey *key)
{
    return key->like_lock_id && (follows_holds(key) || key->holds == key->entries);
}

static bool may_name_holder(const HoldKey *key)
{
    return usual_key(text_of(key->name)).meaning == NONE && follows_holds(key) && key->varies && !key->shared &&
           key->long_values;
}

/* The first key that passes the test, and that at least so many holds have. */
static const char *find_key(const HoldKeys *keys, unsigned holds, bool test(const HoldKey *key))
{
    for (const HoldKey *key = keys->items; key < keys->items + keys->count; key++)
        if (key->holds >= holds && test(key))
            return key->name;
    return "";
}

const char *hold_keys_mode(const HoldKeys *keys)
{
    return find_key(keys, 1, names_mode);
}

const char *hold_keys_exclusive_flag(const HoldKeys *keys)
{
    return find_key(keys, 1, is_exclusive_flag);
}

const char *hold_keys_unsure_mode(const HoldKeys *keys)
{
    return find_key(keys, keys->holds, may_name_mode);
}

const char *hold_keys_lock(const HoldKeys *keys)
{
    return find_key(keys, keys->holds, names_lock);
}

const char *hold_keys_unsure_lock(const HoldKeys *keys)
{
    return find_key(keys, keys->holds, may_name_lock);
}

const char *hold_keys_unsure_holder(const HoldKeys *keys)
{
    return find_key(keys, keys->holds, may_name_holder);
}

const char *hold_keys_lock_id(const HoldKeys *keys)
{
    return find_key(keys, keys->holds, may_be_lock_id);
}
