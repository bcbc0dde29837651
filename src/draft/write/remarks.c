#include "base/counts.h"
#include "base/printable.h"
#include "draft/write/write.h"
#include "input/text.h"

enum {
    EXAMPLE_BYTES = 100,
    SHAPES_SHOWN = 6,
};

char *example_of(Text line, size_t most_bytes)
{
    Text whole = text_trim(line), cut = text_cut(whole, most_bytes);
    g_autofree char *text = g_strdup_printf("%.*s%s", TEXT_ARGS(cut), cut.length < whole.length ? "..." : "");
    return printable(text);
}

char *shape_example(const Corpus *corpus, const LineShape *shape)
{
    return example_of(corpus_row(corpus, shape_row(shape, 0))->text, EXAMPLE_BYTES);
}

const char *draft_doubt_text(DraftDoubt doubt)
{
    static const char *const texts[] = {
        [UNSURE_OF_WORDS] = "their words do not plainly say entering and leaving",
        [UNSURE_OF_BOUNDS] = "other lines inside them may be where they really start or end",
        [UNSURE_OF_CLOCKS] = "the coordinator's grants do not overlap, and the clients' clocks may differ",
        [UNSURE_OF_TIMES] = "the entries have whole seconds, and the exits have finer times",
        [UNSURE_OF_MODE] = "the lock may be one that several can hold",
        [UNSURE_OF_RELEASES] = "a release may be printed after the grant that it allowed",
        [UNSURE_OF_LOCK] = "these lines may be about different locks",
    };
    g_assert(doubt != DRAFT_SURE);
    return texts[doubt];
}

/* The shape's text from its first word or captured value on, as in "<process> took lock <lock>". */
static char *sketch_of(const Corpus *corpus, const CandidateRule *rule)
{
    const LineShape *shape = rule->shape;
    g_autoptr(GString) sketch = g_string_new(NULL);
    for (int position = 0; position < shape->text_length; position++) {
        const Token *token = &shape->tokens[position];
        g_string_append(sketch, position == rule->process        ? "<process>"
                                : position == rule->lock         ? "<lock>"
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

static void remark_shapes(const Draft *draft, EventKind event, const char *title, GPtrArray *remarks)
{
    for (unsigned i = 0; i < draft->rules->len; i++) {
        const CandidateRule *rule = rule_at(draft->rules, i);
        if (rule->event != event)
            continue;
        g_autofree char *sketch = sketch_of(draft->corpus, rule);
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
        const LineShape *shape = corpus_shape(corpus, id);
        g_autofree char *sketch = sketch_of(corpus, &(CandidateRule){shape, .process = NOWHERE, .lock = NOWHERE});
        g_ptr_array_add(remarks, g_strdup_printf("%s: %s", counted(shape->rows->len, "line", "lines").text, sketch));
    }
}

void draft_remarks(const Draft *draft, GPtrArray *remarks)
{
    if (!draft->rules->len) {
        remark_no_sections(draft->corpus, remarks);
        return;
    }
    remark_shapes(draft, EVENT_ENTER, "Entering:", remarks);
    unsigned before = remarks->len;
    remark_shapes(draft, EVENT_EXIT, "Leaving:", remarks);
    if (rule_at(draft->rules, 0)->event != EVENT_ENTER)
        g_ptr_array_add(remarks, g_strdup("No line behaves like entering or leaving."));
    else if (remarks->len == before)
        g_ptr_array_add(remarks, g_strdup("No line behaves like leaving."));
    remark_shapes(draft, EVENT_REQUEST, "Asking:", remarks);
    remark_shapes(draft, EVENT_ABORT, "Giving up:", remarks);
    if (draft->by_behaviour)
        g_ptr_array_add(
            remarks,
            g_strdup(
                "These lines were chosen by the order in which they come, not by their words: please check them."));
    if (draft->unread_message && draft->options->algorithm) {
        g_autofree char *example = shape_example(draft->corpus, draft->unread_message);
        g_ptr_array_add(remarks, g_strdup_printf("This line may be a message, and was not read: %s", example));
    }
}
