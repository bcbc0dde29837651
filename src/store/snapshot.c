/* The layout. Numbers take 64 bits and are little-endian. A string is its length and its bytes. A [list] is its count
 * and its items.
 *
 *     snapshot  HEADER_MARK, version, names of the fields, names of the optional columns, log
 *     log       fields, [option, value], [source], [remark kind, file, line, text], [run]
 *     run       [process], [lock], [word], [first event, source], [process, count], event count, columns
 *     column    whether it exists (if it is optional), then its values as they are in memory
 *
 * Because the snapshot names its fields and columns, adding one needs no new version. A reader leaves those that a file
 * lacks unset, and refuses a file in which one that it does not know is set. The names are those of the C members, so
 * a member that is renamed must keep its old name here. Versions 1 and 2 start at `log`.
 *
 * Checksums catch damage. A file can also be forged, so every value is checked to be one that a log could give. */
#include "store/snapshot.h"

#include "base/times.h"
#include "store/packing.h"

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

#define REQUIRED_COLUMNS(X) X(uint8_t, kind, 0) X(uint8_t, flags, 0) X(uint32_t, process, 0) X(uint32_t, line, 0)

/* The members of Log that are saved. A new one must mean "as before" when it is 0 or NULL. */
#define LOG_FIELDS(STRING, NUMBER) \
    STRING(format)                 \
    NUMBER(drafted) NUMBER(unmatched_lines) NUMBER(bad_lines) NUMBER(unsure) NUMBER(draft_accounts) NUMBER(joined)

/* Kinds are saved as numbers, so a new one goes at the end of RemarkKind. */
#define LAST_REMARK_KIND REMARK_UNSURE_DAY

#define VERSION_2_FIELDS " format drafted unmatched_lines bad_lines"
#define VERSION_2_COLUMNS " time lock message peer origin label vector queue id earliest until lease clock stamp fence"
#define HEADER_MARK (UINT64_MAX - 1) /* no string has this length, and versions 1 and 2 start with a string */

enum {
    NUMBER_SIZE = sizeof(uint64_t)
};

/* What the start of a snapshot says about the rest. */
typedef struct SnapshotHeader {
    GStrv fields, columns;
    bool from_newer_release;
} SnapshotHeader;

static void pack_names(Packer *packer, const Names *names)
{
    pack_number(packer, names->count);
    for (uint32_t id = 0; id < names->count; id++)
        pack_text(packer, names->texts[id]);
}

static void pack_trace(Packer *packer, const Trace *trace)
{
    pack_names(packer, &trace->processes);
    pack_names(packer, &trace->locks);
    pack_names(packer, &trace->words);
    pack_number(packer, trace->spans->len);
    for (unsigned i = 0; i < trace->spans->len; i++) {
        pack_number(packer, g_array_index(trace->spans, SourceSpan, i).first);
        pack_number(packer, g_array_index(trace->spans, SourceSpan, i).source);
    }
    pack_number(packer, trace->lists->len);
    for (unsigned i = 0; i < trace->lists->len; i++) {
        pack_number(packer, g_array_index(trace->lists, ListItem, i).process);
        pack_number(packer, g_array_index(trace->lists, ListItem, i).count);
    }
    pack_number(packer, trace->count);
#define X(type, name, absent) pack_bytes(packer, trace->name, trace->count * sizeof(type));
    REQUIRED_COLUMNS(X)
#undef X
#define X(type, name, absent)                 \
    pack_number(packer, trace->name != NULL); \
    pack_bytes(packer, trace->name, trace->name ? trace->count * sizeof(type) : 0);
    TRACE_OPTIONAL_COLUMNS(X)
#undef X
}

bool snapshot_write(sqlite3 *db, const Log *log, GError **error)
{
    Packer *packer = packer_new(db);
    pack_number(packer, HEADER_MARK);
    pack_number(packer, DATABASE_VERSION);
#define FIELD_NAME(name) " " #name
#define COLUMN_NAME(type, name, absent) " " #name
    pack_string(packer, LOG_FIELDS(FIELD_NAME, FIELD_NAME));
    pack_string(packer, TRACE_OPTIONAL_COLUMNS(COLUMN_NAME));
#define PACK_STRING(name) pack_string(packer, log->name);
#define PACK_NUMBER(name) pack_number(packer, log->name);
    LOG_FIELDS(PACK_STRING, PACK_NUMBER)
    g_autoptr(GPtrArray) settings = settings_to_keep(log->options);
    pack_number(packer, settings->len);
    for (unsigned i = 0; i < settings->len; i++) {
        pack_string(packer, ((const Setting *)settings->pdata[i])->name);
        pack_string(packer, ((const Setting *)settings->pdata[i])->value);
    }
    pack_number(packer, log->sources->len);
    for (unsigned i = 0; i < log->sources->len; i++)
        pack_string(packer, log->sources->pdata[i]);
    pack_number(packer, log->remarks->len);
    for (unsigned i = 0; i < log->remarks->len; i++) {
        const Remark *remark = &g_array_index(log->remarks, Remark, i);
        pack_number(packer, remark->kind);
        pack_string(packer, remark->file);
        pack_number(packer, remark->line);
        pack_string(packer, remark->text);
    }
    pack_number(packer, log->runs->len);
    for (unsigned i = 0; i < log->runs->len; i++)
        pack_trace(packer, log_run(log, i));
    return packer_finish(packer, error);
}

static char *unpack_string(Unpacker *in)
{
    Text text = unpack_text(in);
    unpacker_expect(in, text.data);
    return g_strdup(text.data ? text.data : "");
}

static void unpack_names(Unpacker *in, Names *names)
{
    names_clear(names);
    uint32_t count = unpack_count(in, NUMBER_SIZE);
    for (uint32_t id = 0; id < count; id++) {
        Text name = unpack_text(in);
        if (!unpacker_expect(in, name.data && names_intern(names, name) == id))
            return;
    }
}

static void unpack_spans(Unpacker *in, Trace *trace, const Log *log, uint64_t first_seq)
{
    uint32_t count = unpack_count(in, 2 * NUMBER_SIZE);
    for (uint32_t i = 0; i < count; i++) {
        SourceSpan span = {.first = unpack_number(in), .base = first_seq};
        span.source = unpack_number(in);
        bool in_order = i ? span.first >= g_array_index(trace->spans, SourceSpan, i - 1).first : span.first == 0;
        if (!unpacker_expect(in, in_order && span.source < log->sources->len))
            return;
        g_array_append_val(trace->spans, span);
    }
}

typedef enum ListStart {
    NO_LIST,
    VECTOR_ONLY, /* some item names no process */
    ANY_LIST,
} ListStart;

/* Returns a ListStart for each item. */
static uint8_t *unpack_lists(Unpacker *in, Trace *trace)
{
    uint32_t count = unpack_count(in, 2 * NUMBER_SIZE);
    uint8_t *starts = g_new0(uint8_t, count);
    for (uint32_t i = 0, start = 0, next = 0; i < count; i++) {
        ListItem item = {.process = unpack_number(in)};
        item.count = (int64_t)unpack_number(in);
        bool header = i == next;
        if (!unpacker_expect(in, header ? (uint64_t)item.count < count - i
                                        : item.count >= 0 &&
                                              (item.process == NONE || item.process < trace->processes.count)))
            break;
        if (header) {
            start = i;
            next = i + 1 + item.count;
            starts[start] = ANY_LIST;
        } else if (item.process == NONE) {
            starts[start] = VECTOR_ONLY;
        }
        g_array_append_val(trace->lists, item);
    }
    return starts;
}

/* Each value is below `limit`, or is a marker: `first_marker` or above. */
static bool ids_are_valid(const uint32_t *column, uint32_t count, uint32_t limit, uint64_t first_marker)
{
    bool valid = true;
    for (uint32_t e = 0; column && e < count; e++)
        valid &= column[e] < limit || column[e] >= first_marker;
    return valid;
}

/* Checkers add to times and counts, which must not overflow. Only a fence may have any value. */
static bool numbers_are_valid(const int64_t *column, uint32_t count)
{
    bool valid = true;
    for (uint32_t e = 0; column && e < count; e++)
        valid &= column[e] == NO_VALUE || (column[e] >= -TIME_LIMIT && column[e] <= TIME_LIMIT);
    return valid;
}

static bool lists_are_valid(const Trace *trace, const uint32_t *column, const uint8_t *starts, ListStart least)
{
    for (uint32_t e = 0; column && e < trace->count; e++)
        if (column[e] != NONE && (column[e] >= trace->lists->len || starts[column[e]] < least))
            return false;
    return true;
}

static bool message_ids_are_valid(const Trace *trace)
{
    bool valid = true;
    for (uint32_t e = 0; trace->id && e < trace->count; e++)
        valid &= trace->id[e] == NO_ID || trace->id[e] >> 32 < trace->words.count;
    return valid;
}

static bool kinds_are_valid(const Trace *trace)
{
    bool valid = true;
    for (uint32_t e = 0; e < trace->count; e++)
        valid &= trace->kind[e] < EVENT_KINDS && trace_message(trace, e) < MESSAGE_KINDS &&
                 trace_digits(trace, e) <= 9 && (trace_peer(trace, e) != PEER_ALL || trace->kind[e] == EVENT_SEND);
    return valid;
}

static bool number_columns_are_valid(const Trace *trace)
{
    bool valid = true;
#define X(type, name, absent)                                                        \
    if (__builtin_types_compatible_p(type, int64_t) && !g_str_equal(#name, "fence")) \
        valid &= numbers_are_valid((const void *)trace->name, trace->count);
    TRACE_OPTIONAL_COLUMNS(X)
#undef X
    return valid;
}

/* unpack_spans has checked that they are in order. */
static bool spans_are_valid(const Trace *trace)
{
    const GArray *spans = trace->spans;
    return spans->len ? g_array_index(spans, SourceSpan, spans->len - 1).first <= trace->count : !trace->count;
}

static bool events_are_valid(const Trace *trace, const uint8_t *list_starts)
{
    const uint64_t no_marker = UINT64_MAX;
    uint32_t count = trace->count, processes = trace->processes.count;
    return trace->locks.count && spans_are_valid(trace) && kinds_are_valid(trace) && message_ids_are_valid(trace) &&
           ids_are_valid(trace->process, count, processes, no_marker) &&
           ids_are_valid(trace->lock, count, trace->locks.count, no_marker) &&
           ids_are_valid(trace->peer, count, processes, PEER_ALL) &&
           ids_are_valid(trace->origin, count, processes, NONE) &&
           ids_are_valid(trace->author, count, trace->words.count, NONE) &&
           ids_are_valid(trace->label, count, trace->words.count, NONE) && number_columns_are_valid(trace) &&
           lists_are_valid(trace, trace->vector, list_starts, VECTOR_ONLY) &&
           lists_are_valid(trace, trace->queue, list_starts, ANY_LIST);
}

/* For a field or a column that this release does not know. That does no harm if the file leaves it unset. */
static void unpack_unknown(Unpacker *in, SnapshotHeader *header)
{
    uint64_t value = unpack_number(in);
    header->from_newer_release |= value && value != NULL_STRING;
    unpacker_expect(in, !header->from_newer_release);
}

static void unpack_optional_column(Unpacker *in, SnapshotHeader *header, const char *saved_name, Trace *trace)
{
#define X(type, name, absent)                                                                          \
    if (g_str_equal(saved_name, #name) && !trace->name) {                                              \
        if (unpack_number(in))                                                                         \
            unpack_bytes(in, trace->name = g_new(type, trace->capacity), trace->count * sizeof(type)); \
        return;                                                                                        \
    }
    TRACE_OPTIONAL_COLUMNS(X)
#undef X
    unpack_unknown(in, header);
}

static void unpack_columns(Unpacker *in, SnapshotHeader *header, Trace *trace)
{
    uint32_t count = unpack_count(in, NUMBER_SIZE);
    trace_reserve(trace, count);
    trace->count = count;
#define X(type, name, absent) unpack_bytes(in, trace->name, count * sizeof(type));
    REQUIRED_COLUMNS(X)
#undef X
    for (char **name = header->columns; *name; name++)
        unpack_optional_column(in, header, *name, trace);
}

/* Adds a run to the log, and returns how many events it has. */
static uint32_t unpack_trace(Unpacker *in, SnapshotHeader *header, Log *log, uint64_t first_seq)
{
    Trace *trace = trace_new();
    g_ptr_array_add(log->runs, trace);
    unpack_names(in, &trace->processes);
    unpack_names(in, &trace->locks);
    unpack_names(in, &trace->words);
    unpack_spans(in, trace, log, first_seq);
    g_autofree uint8_t *list_starts = unpack_lists(in, trace);
    unpack_columns(in, header, trace);
    if (!unpacker_is_intact(in) || !unpacker_expect(in, events_are_valid(trace, list_starts)))
        return 0;
    for (uint32_t e = 0; e < trace->count; e++) {
        trace->kind_count[trace->kind[e]]++;
        trace->offset[e] = e;
    }
    trace_finish(trace);
    return trace->count;
}

static void unpack_settings(Unpacker *in, Log *log)
{
    g_autoptr(Options) saved = options_new();
    for (uint32_t left = unpack_count(in, 2 * NUMBER_SIZE); left && unpacker_is_intact(in); left--) {
        g_autofree char *name = unpack_string(in);
        g_autofree char *value = unpack_string(in);
        const OptionSpec *spec = option_spec(name);
        unpacker_expect(in, spec && spec->describes_run && options_set(saved, name, value, NULL));
    }
    options_fill(log->options, saved);
}

static void unpack_remarks(Unpacker *in, SnapshotHeader *header, Log *log)
{
    for (uint32_t left = unpack_count(in, 4 * NUMBER_SIZE); left && unpacker_is_intact(in); left--) {
        uint64_t kind = unpack_number(in);
        g_autofree char *file = g_strdup(unpack_text(in).data);
        uint32_t line = unpack_number(in);
        g_autofree char *text = unpack_string(in);
        header->from_newer_release |= kind > LAST_REMARK_KIND;
        if (unpacker_expect(in, kind <= LAST_REMARK_KIND))
            log_remark(log, (RemarkKind)kind, file, line, "%s", text);
    }
}

static void unpack_field(Unpacker *in, SnapshotHeader *header, const char *saved_name, Log *log)
{
#define UNPACK_STRING(name)                           \
    if (g_str_equal(saved_name, #name) && !log->name) \
        log->name = g_strdup(unpack_text(in).data);   \
    else
#define UNPACK_NUMBER(name)             \
    if (g_str_equal(saved_name, #name)) \
        log->name = unpack_number(in);  \
    else
    LOG_FIELDS(UNPACK_STRING, UNPACK_NUMBER)
    unpack_unknown(in, header);
}

static SnapshotHeader unpack_header(Unpacker *in)
{
    bool present = unpack_mark(in, HEADER_MARK), newer = present && unpack_number(in) > DATABASE_VERSION;
    unpacker_expect(in, !newer);
    g_autofree char *fields = present ? unpack_string(in) : g_strdup(VERSION_2_FIELDS);
    g_autofree char *columns = present ? unpack_string(in) : g_strdup(VERSION_2_COLUMNS);
    return (SnapshotHeader){g_strsplit(g_strchug(fields), " ", -1), g_strsplit(g_strchug(columns), " ", -1), newer};
}

Log *snapshot_read(sqlite3 *db, uint64_t file_size, const Options *options, GError **error)
{
    Unpacker *in = unpacker_new(db, file_size);
    SnapshotHeader header = unpack_header(in);
    g_autoptr(Log) log = log_new(options);
    for (char **name = header.fields; *name; name++)
        unpack_field(in, &header, *name, log);
    unpack_settings(in, log);
    for (uint32_t left = unpack_count(in, NUMBER_SIZE); left && unpacker_is_intact(in); left--)
        g_ptr_array_add(log->sources, unpack_string(in));
    unpack_remarks(in, &header, log);
    uint64_t first_seq = 1;
    for (uint32_t left = unpack_count(in, NUMBER_SIZE); left && unpacker_is_intact(in); left--)
        first_seq += unpack_trace(in, &header, log, first_seq);
    unpacker_expect(in, log->runs->len);
    g_strfreev(header.fields);
    g_strfreev(header.columns);
    if (unpacker_finish(in))
        return g_steal_pointer(&log);
    error_set(error, header.from_newer_release ? "the database was written by a newer locktrace" : DAMAGED_DATABASE);
    return NULL;
}
