#include "input/pattern.h"

#include "base/once.h"
#include "input/limits.h"
#include "input/text.h"

#define UNICODE (PCRE2_UTF | PCRE2_UCP)

/* A pattern as it is run on one kind of text. Made on first use, since JIT costs more than reading a small log. */
typedef struct Program {
    pcre2_code *code;
    bool jit;
} Program;

struct Pattern {
    char *text;
    pcre2_code *code;
    Program *programs[2]; /* for Unicode, and for ASCII */
};

static pcre2_code *compile(const char *text, uint32_t options, int *failure, size_t *offset)
{
    options |= PCRE2_DUPNAMES | PCRE2_NEVER_BACKSLASH_C;
    return pcre2_compile((PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED, options, failure, offset, NULL);
}

Pattern *pattern_new(const char *text, size_t *error_offset, GError **error)
{
    int failure;
    size_t offset = 0;
    g_autoptr(Pattern) pattern = g_new0(Pattern, 1);
    pattern->text = g_strdup(text);
    pattern->code = compile(text, UNICODE, &failure, &offset);
    if (error_offset)
        *error_offset = pattern->code ? 0 : offset;
    if (!pattern->code) {
        PCRE2_UCHAR message[256];
        pcre2_get_error_message(failure, message, sizeof message);
        error_set(error, "%s", (const char *)message);
        return NULL;
    }
    if (pattern_info(pattern, PCRE2_INFO_CAPTURECOUNT) > LIMIT_PATTERN_GROUPS) {
        error_set(error, "more groups than the limit of %d", LIMIT_PATTERN_GROUPS);
        return NULL;
    }
    return g_steal_pointer(&pattern);
}

void pattern_free(Pattern *pattern)
{
    if (!pattern)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(pattern->programs); i++) {
        if (pattern->programs[i])
            pcre2_code_free(pattern->programs[i]->code);
        g_free(pattern->programs[i]);
    }
    pcre2_code_free(pattern->code);
    g_free(pattern->text);
    g_free(pattern);
}

const Pattern *pattern_once(Pattern **cache, const char *text)
{
    ONCE(*cache, pattern_new(text, NULL, NULL));
    return *cache;
}

const char *pattern_text(const Pattern *pattern)
{
    return pattern->text;
}

uint32_t pattern_info(const Pattern *pattern, uint32_t what)
{
    uint32_t answer = 0;
    pcre2_pattern_info(pattern->code, what, &answer);
    return answer;
}

const char *pattern_group_name(const Pattern *pattern, unsigned index, unsigned *group)
{
    if (index >= pattern_info(pattern, PCRE2_INFO_NAMECOUNT))
        return NULL;
    PCRE2_SPTR entry;
    pcre2_pattern_info(pattern->code, PCRE2_INFO_NAMETABLE, (void *)&entry);
    entry += (size_t)index * pattern_info(pattern, PCRE2_INFO_NAMEENTRYSIZE);
    *group = entry[0] << 8 | entry[1];
    return (const char *)entry + 2;
}

static Program *program_new(const Pattern *pattern, bool ascii)
{
    int failure;
    size_t offset;
    Program *program = g_new0(Program, 1);
    if (ascii && g_str_is_ascii(pattern->text))
        program->code = compile(pattern->text, 0, &failure, &offset);
    if (!program->code)
        program->code = pcre2_code_copy(pattern->code);
    size_t size = 0;
    pcre2_jit_compile(program->code, PCRE2_JIT_COMPLETE);
    program->jit = pcre2_pattern_info(program->code, PCRE2_INFO_JITSIZE, &size) == 0 && size;
    return program;
}

static void match_init(Match *match)
{
    match->data = pcre2_match_data_create(LIMIT_PATTERN_GROUPS + 1, NULL);
    match->context = pcre2_match_context_create(NULL);
    if (!match->data || !match->context)
        g_error("out of memory");
    match->bounds = pcre2_get_ovector_pointer(match->data);
    pcre2_set_match_limit(match->context, LIMIT_PATTERN_STEPS_FLOOR);
    pcre2_set_heap_limit(match->context, 64 * MIB / KIB);
}

void match_clear(Match *match)
{
    pcre2_match_data_free(match->data);
    pcre2_match_context_free(match->context);
    pcre2_jit_stack_free(match->stack);
}

G_GNUC_NO_INLINE static const Program *prepare(const Pattern *pattern, bool ascii, Match *match)
{
    Program **program = (Program **)&pattern->programs[ascii];
    ONCE(*program, program_new(pattern, ascii));
    if (!match->data)
        match_init(match);
    return *program;
}

static inline int run(const Program *program, Text subject, size_t from, Match *match)
{
    return (program->jit ? pcre2_jit_match : pcre2_match)(program->code, (PCRE2_SPTR)subject.data, subject.length, from,
                                                          PCRE2_NO_UTF_CHECK, match->data, match->context);
}

/* A search first gets a small stack and few steps, which are enough for most lines. */
G_GNUC_NO_INLINE static int run_to_the_limits(const Program *program, Text subject, size_t from, Match *match)
{
    if (!match->stack) {
        match->stack = pcre2_jit_stack_create(64 * KIB, 16 * MIB, NULL);
        pcre2_jit_stack_assign(match->context, NULL, match->stack);
    }
    pcre2_set_match_limit(match->context, MAX(LIMIT_PATTERN_STEPS * subject.length, LIMIT_PATTERN_STEPS_FLOOR));
    int result = run(program, subject, from, match);
    pcre2_set_match_limit(match->context, LIMIT_PATTERN_STEPS_FLOOR);
    return result;
}

Found pattern_find(const Pattern *pattern, Text subject, size_t from, bool ascii, Match *match)
{
    const Program *program = g_atomic_pointer_get((Program **)&pattern->programs[ascii]);
    if (G_UNLIKELY(!program || !match->data))
        program = prepare(pattern, ascii, match);
    subject = text_cut(subject, LIMIT_PATTERN_BYTES);

    match->subject = subject.data;
    int result = from <= subject.length ? run(program, subject, from, match) : PCRE2_ERROR_NOMATCH;
    if (G_UNLIKELY(result < 0 && result != PCRE2_ERROR_NOMATCH))
        result = run_to_the_limits(program, subject, from, match);
    match->groups = MAX(result, 0);
    return result > 0 ? FOUND_MATCH : result == PCRE2_ERROR_NOMATCH ? FOUND_NOTHING : FOUND_RUNAWAY;
}
