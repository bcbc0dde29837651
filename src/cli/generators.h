/* The man page and the shells' completions, from the tables of commands and options. Each prints to stdout. */
#pragma once

void print_man_page(void);
void print_bash_completion(void);
void print_zsh_completion(void);
void print_fish_completion(void);
