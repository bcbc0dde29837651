#include "cli/command.h"
#include "cli/generators.h"

static const char *const kinds[] = {"man", "bash", "zsh", "fish", NULL};
static void (*const generators[])(void) = {print_man_page, print_bash_completion, print_zsh_completion,
                                           print_fish_completion};

static ExitStatus run_generate(Invocation *invocation, GError **error G_GNUC_UNUSED)
{
    for (size_t i = 0; i < G_N_ELEMENTS(generators); i++)
        if (g_str_equal(kinds[i], invocation->arguments[0]))
            generators[i]();
    return STATUS_PASS;
}

const Command generate_command = {
    .name = "generate",
    .usage = "man|bash|zsh|fish",
    .summary = "Print the man page, or completions for a shell",
    .actions = kinds,
    .least_arguments = 1,
    .run = run_generate,
};
