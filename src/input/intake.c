#include "input/intake.h"

#include "base/names.h"
#include "input/exports.h"
#include "input/file_names.h"
#include "input/newest_first.h"
#include "input/pieces.h"
#include "input/reshape.h"
#include "input/series.h"
#include "input/text.h"
#include "input/unpack.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum {
    HEAD_BYTES = 4096
};

/* A large file takes many reads, so it stays open. There may be too few descriptors for all of them. */
#define LARGE_FILE_BYTES (16 * MIB)
#define MOST_OPEN_FILES 16

static bool add_source(Intake *intake, Source *owned, unsigned depth, GError **error);

bool intake_skip(Intake *intake, const char *name, const char *reason)
{
    *array_push(intake->inputs->passed_over, SkippedFile) = (SkippedFile){g_utf8_make_valid(name, -1), reason};
    return true;
}

static bool count_file(Intake *intake, const Source *source, GError **error)
{
    return ++intake->files <= LIMIT_FILES ||
           error_set(error, "%s: past the limit of %d files", source->name, LIMIT_FILES);
}

static bool count_bytes(Intake *intake, const Source *source, GError **error)
{
    uint64_t most = intake->rules->max_bytes;
    intake->bytes += source->size;
    return !most || intake->bytes <= most ||
           error_set(error, "%s: past the limit of %" G_GUINT64_FORMAT " bytes", source->name, most);
}

static int compare_sources(const void *a, const void *b)
{
    return names_compare((*(Source *const *)a)->name, (*(Source *const *)b)->name);
}

static bool add_members(Intake *intake, const Source *source, Packing packing, unsigned depth, GError **error)
{
    if (depth == LIMIT_ARCHIVE_DEPTH)
        return error_set(error, "%s: archives are nested deeper than the limit of %d", source->name, depth);
    if (depth == 0)
        intake->spool.packed += source->size;
    g_autoptr(GPtrArray) members = g_ptr_array_new_with_free_func((GDestroyNotify)source_free);
    if (!unpack(&intake->spool, source, packing, members, error))
        return false;
    g_ptr_array_sort(members, compare_sources);
    for (unsigned i = 0; i < members->len; i++) {
        Source *member = g_ptr_array_index(members, i);
        member->named = source->named && !packing_has_members(packing);
        if (name_is_clutter(member->name + strlen(source->name)) ||
            (!member->named && name_is_excluded(member->name, intake->rules->excludes)))
            continue;
        if (!add_source(intake, g_steal_pointer(&members->pdata[i]), depth + 1, error))
            return false;
    }
    return true;
}

static bool read_head(const Source *source, char buffer[HEAD_BYTES], Text *head, GError **error)
{
    *head = (Text){buffer, MIN(source->size, HEAD_BYTES)};
    return source_read(source, 0, buffer, head->length, error);
}

/* Skips a byte-order mark, and the NULs that a log opens with after logrotate's copytruncate. */
static bool skip_padding(Source *source, char buffer[HEAD_BYTES], Text *head, GError **error)
{
    for (;;) {
        size_t length = text_starts_with(*head, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
        while (length < head->length && head->data[length] == 0)
            length++;
        if (length == 0)
            return true;
        source->start += length;
        source->size -= length;
        if (!read_head(source, buffer, head, error))
            return false;
    }
}

/* A few stray control bytes, or one hole of NULs, do not make a log binary. */
static bool is_binary(Text head)
{
    unsigned char lowest = UCHAR_MAX;
    for (size_t i = 0; i < head.length; i++)
        lowest = MIN(lowest, (unsigned char)head.data[i]);
    unsigned controls = 0;
    for (size_t i = 1; lowest < '\a' && i < head.length; i++) {
        unsigned char byte = head.data[i];
        controls += (byte < '\a') & ((byte | head.data[i - 1]) != 0);
    }
    return controls > 4 + head.length / 100 || text_starts_with(head, "%PDF-") ||
           text_starts_with(head, "SQLite format 3");
}

/* Copies the source to the spool, if it is not one record a line and oldest first. */
static bool make_readable(Intake *intake, Source **source, char buffer[HEAD_BYTES], Text head, GError **error)
{
    Spool *spool = &intake->spool;
    if (ends_lines_with_cr(head) &&
        !(source_replace(source, reshape(spool, *source, head, error)) && read_head(*source, buffer, &head, error)))
        return false;
    if (!unwrap_if_export(spool, source, head, intake->exported, error))
        return false;
    if ((*source)->rewritten)
        return true;
    if (is_spread_json(head) && !source_replace(source, reshape(spool, *source, head, error)))
        return false;
    (*source)->of_container = is_container_log(head);
    return (*source)->of_container || turn_if_newest_first(spool, source, error);
}

static bool keep_text(Intake *intake, Source *owned, char buffer[HEAD_BYTES], Text head, GError **error)
{
    g_autoptr(Source) source = owned;
    if (!skip_padding(source, buffer, &head, error))
        return false;
    if (is_binary(head))
        return source->named
                   ? error_set(error, "%s: this is not text; if it is, name its encoding with --encoding", source->name)
                   : intake_skip(intake, source->name, "not text");
    if (!count_bytes(intake, source, error) || !make_readable(intake, &source, buffer, head, error))
        return false;
    source_keep_start(source, SOURCE_COMPARED_BYTES);
    source->outline = series_outline(source->name, head);
    if (source->size < LARGE_FILE_BYTES || intake->open_files++ >= MOST_OPEN_FILES)
        source_close(source);
    g_ptr_array_add(intake->inputs->sources, g_steal_pointer(&source));
    return true;
}

static const char *encoding_of(const Intake *intake, Text head)
{
    if (text_starts_with(head, "\xff\xfe") || text_starts_with(head, "\xfe\xff"))
        return "UTF-16";
    return text_starts_with(head, BYTE_ORDER_MARK) ? NULL : intake->rules->encoding;
}

static bool is_outer_format_file(const Inputs *inputs, const Source *source)
{
    return (g_str_has_suffix(source->name, "/format.yaml") || g_str_has_suffix(source->name, "/format.yml")) &&
           (!inputs->format_file || strlen(source->name) < strlen(inputs->format_file->name));
}

static bool add_source(Intake *intake, Source *owned, unsigned depth, GError **error)
{
    g_autoptr(Source) source = owned;
    progress_add(intake->spool.progress, 0);
    if (!count_file(intake, source, error))
        return false;
    if (!source->named && is_outer_format_file(intake->inputs, source)) {
        source_free(intake->inputs->format_file);
        source_close(source);
        intake->inputs->format_file = g_steal_pointer(&source);
        return true;
    }
    const char *reason = source->named ? NULL : name_rules_out(source->name);
    if (reason)
        return intake_skip(intake, source->name, reason);

    char buffer[HEAD_BYTES];
    Text head;
    if (!read_head(source, buffer, &head, error))
        return false;
    Packing packing = packing_of(head);
    if (packing != PACKING_NONE)
        return add_members(intake, source, packing, depth, error);
    const char *encoding = encoding_of(intake, head);
    if (encoding && !(source_replace(&source, spool_decoded(&intake->spool, source, encoding, error)) &&
                      read_head(source, buffer, &head, error)))
        return false;
    return keep_text(intake, g_steal_pointer(&source), buffer, head, error);
}

bool intake_pipe(Intake *intake, const char *name, int fd, GError **error)
{
    Source *source = spool_pipe(&intake->spool, name, fd, error);
    if (!source)
        return false;
    source->named = true;
    return add_source(intake, source, 0, error);
}

/* Takes the descriptor. */
static bool add_regular_file(Intake *intake, const char *path, int fd, const struct stat *status, bool named,
                             GError **error)
{
    Source *source = source_new(path);
    source->named = named;
    source->open_file = fd;
    source_set_file(source, path, fd, status);
    return add_source(intake, source, 0, error);
}

bool intake_file(Intake *intake, const char *path, const struct stat *status, bool named, GError **error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return error_set(error, "%s: %s", path, g_strerror(errno));
    if (S_ISREG(status->st_mode))
        return add_regular_file(intake, path, fd, status, named, error);
    bool added = intake_pipe(intake, path, fd, error);
    close(fd);
    return added;
}

/* The file goes the usual way, into an intake of its own. That has no spool, so any step that needs a copy fails. */
PreparedFile intake_prepare(const Intake *intake, const char *path, int folder, const char *name)
{
    int fd = openat(folder, name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (fd < 0)
        return (PreparedFile){0};
    struct stat status;
    if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode) || (uint64_t)status.st_size >= LARGE_FILE_BYTES) {
        close(fd);
        return (PreparedFile){0};
    }
    g_autoptr(Inputs) inputs = inputs_new();
    g_auto(RepeatCounter) exported = {0};
    Intake own = {inputs, intake->rules, {.progress = intake->spool.progress}, &exported};
    bool added = add_regular_file(&own, path, fd, &status, false, NULL) && inputs->sources->len;
    return (PreparedFile){added ? g_ptr_array_steal_index(inputs->sources, 0) : NULL, file_id_of(&status)};
}

bool intake_add(Intake *intake, Source *prepared, GError **error)
{
    g_ptr_array_add(intake->inputs->sources, prepared);
    return count_file(intake, prepared, error);
}
