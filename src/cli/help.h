/* Help, from the tables of commands and options. */
#pragma once

#include "cli/command.h"

extern const char help_purpose[];
extern const char help_logs[];
extern const char help_exit_status[];

void help_print_overview(void);
void help_print_command(const Command *command);

/* "-o, --out FILE" */
char *help_option_label(const CommandOption *option);
/* Its help, with its choices unless the label shows them. */
char *help_option_text(const CommandOption *option);
