#include "cli/command.h"

#define X(name) &name##_command,
const Command *const commands[] = {COMMANDS(X) NULL};
#undef X

ExitStatus status_of(Verdict verdict)
{
    return verdict == VERDICT_PASS ? STATUS_PASS : verdict == VERDICT_FAIL ? STATUS_FAIL : STATUS_INCONCLUSIVE;
}
