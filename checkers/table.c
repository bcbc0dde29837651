#include "checkers/checker.h"

extern const Checker checker_mutual_exclusion, checker_queue_consistency, checker_message_bounds,
    checker_starvation_freedom, checker_protocol, checker_clocks, checker_leases, checker_well_formed;

const Checker *const checkers[] = {
    &checker_mutual_exclusion,
    &checker_queue_consistency,
    &checker_message_bounds,
    &checker_starvation_freedom,
    &checker_protocol,
    &checker_clocks,
    &checker_leases,
    &checker_well_formed,
    NULL,
};

const Code *code_find(const char *id)
{
    for (const Checker *const *checker = checkers; *checker; checker++)
        for (const Code *code = (*checker)->codes; code->id; code++)
            if (g_ascii_strcasecmp(code->id, id) == 0)
                return code;
    return NULL;
}
