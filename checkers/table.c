#include "checkers/checker.h"

extern const Checker checker_mutual_exclusion __attribute__((weak)), checker_queue_consistency __attribute__((weak)),
    checker_message_bounds __attribute__((weak)), checker_starvation_freedom __attribute__((weak)),
    checker_protocol __attribute__((weak)), checker_clocks __attribute__((weak)), checker_leases __attribute__((weak)),
    checker_well_formed __attribute__((weak));

static const Checker *const known[] = {
    &checker_mutual_exclusion, &checker_queue_consistency,
    &checker_message_bounds,   &checker_starvation_freedom,
    &checker_protocol,         &checker_clocks,
    &checker_leases,           &checker_well_formed,
};

const Checker *checkers[G_N_ELEMENTS(known) + 1];

__attribute__((constructor)) static void list_checkers(void)
{
    for (size_t i = 0, count = 0; i < G_N_ELEMENTS(known); i++)
        if (known[i])
            checkers[count++] = known[i];
}

const Code *code_find(const char *id)
{
    for (const Checker *const *checker = checkers; *checker; checker++)
        for (const Code *code = (*checker)->codes; code->id; code++)
            if (g_ascii_strcasecmp(code->id, id) == 0)
                return code;
    return NULL;
}
