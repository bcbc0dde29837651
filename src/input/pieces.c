#include "input/pieces.h"

#include "base/once.h"
#include "base/threads.h"
#include "input/rewrite.h"
#include "input/text_parse.h"

#include <stdatomic.h>

#define SEARCH_BYTES (256 * KIB)

enum {
    DOCKER_PIECE_BYTES = 16 * 1024
};

/* One line of a container runtime's file. */
typedef struct Piece {
    Text time, text;
    bool on_stderr;
    bool goes_on; /* in the next piece of the same stream */
} Piece;

/* The pieces so far of a line on stdout or stderr. */
typedef struct OpenLine {
    GString *time, *text;
    uint32_t number; /* of the first piece, or 0 if that is in an earlier file */
    bool open;
} OpenLine;

/* TIME stdout P text. Further tags may follow the P or F, after a colon. */
static bool read_cri_piece(Text line, Piece *piece)
{
    if (!text_has_shape(line, "0000-00-00T"))
        return false;
    piece->time = text_take_until(&line, " ");
    piece->on_stderr = text_skip(&line, "stderr ");
    if (!piece->on_stderr && !text_skip(&line, "stdout "))
        return false;
    Text tags = text_take_until(&line, " "), tag = text_take_until(&tags, ":");
    piece->goes_on = text_is(tag, "P");
    piece->text = line;
    return piece->goes_on || text_is(tag, "F");
}

static bool read_docker_piece(Text line, Pairs *pairs, Piece *piece)
{
    if (!pairs_from_json(pairs, line) || !pairs_get(pairs, "stream").length)
        return false;
    Text text = pairs_get(pairs, "log");
    *piece = (Piece){pairs_get(pairs, "time"), text, text_is(pairs_get(pairs, "stream"), "stderr"),
                     text.length >= DOCKER_PIECE_BYTES && text.data[text.length - 1] != '\n'};
    return true;
}

bool is_container_log(Text head)
{
    return text_starts_with(head, "{\"log\":") || read_cri_piece(head, &(Piece){0});
}

static WordSearch *search_for_cri_pieces(void)
{
    WordSearch *search = g_new0(WordSearch, 1);
    word_search_add(search, text_of("stdout P"));
    word_search_add(search, text_of("stderr P"));
    return search;
}

/* Few lines are pieces, so this spares nearly all from being split. */
static bool may_hold_piece(Text lines)
{
    static WordSearch *cri_pieces;
    ONCE(cri_pieces, search_for_cri_pieces());
    for (size_t half = DOCKER_PIECE_BYTES / 2, at = 0; at + half <= lines.length; at += half)
        if (!memchr(lines.data + at, '\n', half))
            return true;
    return word_search_finds(cri_pieces, lines);
}

static bool holds_piece(LineBuffer *lines, Pairs *pairs)
{
    Piece piece;
    for (Line line; lines_next(lines, &line);)
        if ((read_cri_piece(line.text, &piece) ||
             (line.text.length > DOCKER_PIECE_BYTES && read_docker_piece(line.text, pairs, &piece))) &&
            piece.goes_on)
            return true;
    return false;
}

typedef struct PieceSearch {
    const Source *source;
    _Atomic uint64_t next;
    atomic_bool found;
} PieceSearch;

/* A part that cannot be read counts as a find. The joining then reports it. */
static void *search_for_piece(void *data)
{
    PieceSearch *search = data;
    g_auto(LineBuffer) lines = {0};
    g_auto(Pairs) pairs = {0};
    for (uint64_t from;
         !search->found && (from = atomic_fetch_add(&search->next, SEARCH_BYTES)) < search->source->size;)
        if (!lines_load(&lines, search->source, from, from + SEARCH_BYTES, NULL) ||
            (may_hold_piece(lines_loaded(&lines)) && holds_piece(&lines, &pairs)))
            search->found = true;
    return NULL;
}

static bool has_pieces(const Source *source, unsigned jobs)
{
    PieceSearch search = {source};
    threads_run(MIN(jobs, source->size / MIB), search_for_piece, &search);
    return search.found;
}

static void end_line(Rewriter *rewriter, OpenLine *line, uint32_t number, unsigned flags)
{
    rewriter_add(rewriter, &(LogRecord){line->number ? line->number : number,
                                        RECORD_UNWRAPPED | flags,
                                        {text_in(line->time)},
                                        text_in(line->text)});
    line->open = false;
}

static void add_piece(Rewriter *rewriter, OpenLine *open, const Piece *piece, const Line *line)
{
    unsigned flags = line->looks_cut ? RECORD_CUT : 0;
    if (!open->open && !piece->goes_on) {
        rewriter_add(rewriter,
                     &(LogRecord){line->number, RECORD_UNWRAPPED | flags, {piece->time}, piece->text, line->text});
        return;
    }
    if (!open->open) {
        append_text(g_string_truncate(open->time, 0), piece->time);
        *open = (OpenLine){open->time, g_string_truncate(open->text, 0), line->number, true};
    }
    append_text(open->text, piece->text);
    if (open->text->len > LIMIT_LINE_BYTES && !rewriter->error)
        error_set(&rewriter->error, "%s:%u: the line is longer than the limit of %d MiB", rewriter->copy->name,
                  line->number, (int)(LIMIT_LINE_BYTES / MIB));
    if (!piece->goes_on)
        end_line(rewriter, open, line->number, flags);
}

static Source *join(Spool *spool, const Source *source, OpenLine open[2], bool is_last, GError **error)
{
    Rewriter rewriter = rewriter_begin(spool, source);
    g_auto(LineBuffer) lines = {0};
    g_auto(Pairs) pairs = {0};
    Piece piece;
    for (Line line; !rewriter.error && lines_walk(&lines, source, &line, &rewriter.error);) {
        if (read_cri_piece(line.text, &piece) || read_docker_piece(line.text, &pairs, &piece))
            add_piece(&rewriter, &open[piece.on_stderr], &piece, &line);
        else
            rewriter_add(&rewriter, &(LogRecord){line.number, RECORD_UNWRAPPED, .text = line.text, .raw = line.text});
    }
    for (unsigned i = 0; i < 2; i++) {
        if (open[i].open && is_last)
            end_line(&rewriter, &open[i], lines.number, RECORD_CUT);
        open[i].number = 0;
    }
    return rewriter_finish(&rewriter, NULL, error);
}

bool pieces_join(Spool *spool, GPtrArray *sources, unsigned jobs, GError **error)
{
    g_autoptr(GString) out_time = g_string_new(NULL), out_text = g_string_new(NULL), err_time = g_string_new(NULL),
                       err_text = g_string_new(NULL);
    OpenLine open[2] = {{out_time, out_text}, {err_time, err_text}};
    GError *failure = NULL;
    for (unsigned i = 0; i < sources->len && !failure; i++) {
        Source *source = sources->pdata[i], *next = i + 1 < sources->len ? sources->pdata[i + 1] : NULL;
        if (!source->of_container || !(open[0].open || open[1].open || has_pieces(source, jobs)))
            continue;
        bool is_last = !next || !next->of_container || !g_str_equal(next->stream, source->stream);
        source_replace((Source **)&sources->pdata[i], join(spool, source, open, is_last, &failure));
    }
    if (failure)
        g_propagate_error(error, failure);
    return !failure;
}
