#include "base/printable.h"
#include "draft/write.h"
#include "input/text.h"

enum {
    EXAMPLE_BYTES = 100,
    SHAPES_SHOWN = 6,
};

char *shape_example(const Corpus *corpus, const Shape *shape)
{
    Text whole = text_trim(corpus_row(corpus, shape_row(shape, 0))->text), cut = text_cut(whole, EXAMPLE_BYTES);
    g_autofree char *text = g_strdup_printf("%.*s%s", TEXT_ARGS(cut), cut.length < whole.length ? "..." : "");
    return printable(text);
}

const char *doubt_text(Doubt doubt)
{
    static const char *const texts[] = {
        [DOUBT_WORDS] = "their words do not plainly say entering and leaving",
        [DOUBT_EDGES] = "other lines inside them may be where they really start or end",
        [DOUBT_MODE] = "the lock may be one that several can hold",
        [DOUBT_LOCK] = "these lines may be about different locks",
    };
    return texts[doubt];
}

/* The shape's text from its first word or captured value on, as in "<process> took lock <lock>". */
static char *sketch_of(const Corpus *corpus, const Cue *cue)
{
    const Shape *shape = cue->shape;
    g_autoptr(GString) sketch = g_string_new(NULL);
    for (int position = 0; position < shape->text_length; position++) {
        const Token *token = &shape->tokens[position];
        g_string_append(sketch, position == cue->process         ? "<process>"
                                : position == cue->lock          ? "<lock>"
                                : shape->columns[position].times ? "<time>"
                                : token->kind == TOKEN_SPACE     ? " "
                                : token->kind == TOKEN_VALUE     ? "*"
                                                                 : names_get(&corpus->names, token->term));
    }
    if (!sketch->len)
        return shape_example(corpus, shape);
    g_string_truncate(sketch, text_cut((Text){sketch->str, sketch->len}, 2 * (size_t)EXAMPLE_BYTES).length);
    return printable(sketch->str);
}

static void remark_shapes(const Reading *reading, EventKind event, const char *title, GPtrArray *remarks)
{
    for (unsigned i = 0; i < reading->cues->len; i++) {
        const Cue *cue = cue_at(reading->cues, i);
        if (cue->event != event)
            continue;
        g_autofree char *sketch = sketch_of(reading->corpus, cue);
        g_ptr_array_add(remarks, g_strdup_printf("%s %s", title, sketch));
    }
}

static void remark_no_sections(const Corpus *corpus, GPtrArray *remarks)
{
    if (!corpus->shapes->len)
        return;
    g_ptr_array_add(remarks,
                    g_strdup("No lines behave like entering and leaving. 'locktrace format draft' prints rules "
                             "to fill in. The commonest shapes of line are:"));
    for (uint32_t id = 0; id < MIN(corpus->shapes->len, SHAPES_SHOWN); id++) {
        const Shape *shape = corpus_shape(corpus, id);
        g_autofree char *sketch = sketch_of(corpus, &(Cue){shape, .process = NOWHERE, .lock = NOWHERE});
        g_ptr_array_add(remarks, g_strdup_printf("%u of: %s", shape->rows->len, sketch));
    }
}

void reading_remarks(const Reading *reading, GPtrArray *remarks)
{
    if (!reading->cues->len) {
        remark_no_sections(reading->corpus, remarks);
        return;
    }
    remark_shapes(reading, EVENT_ENTER, "Entering:", remarks);
    unsigned before = remarks->len;
    remark_shapes(reading, EVENT_EXIT, reading->exits_left_out ? "Perhaps leaving:" : "Leaving:", remarks);
    if (remarks->len == before)
        g_ptr_array_add(remarks, g_strdup("No line behaves like leaving."));
    if (reading->exits_left_out)
        g_ptr_array_add(remarks, g_strdup_printf("Read that way, the sections overlap. But %s, so the draft leaves the "
                                                 "exits out. If it has them right, save it and put them back.",
                                                 doubt_text(reading->doubt)));
    else if (reading->by_behaviour)
        g_ptr_array_add(remarks,
                        g_strdup("These were chosen by how they behave, not by their words: please check them."));
}
