/* Cuts a line of a service's log into tokens. */
#pragma once

#include "base/base.h"

/* The bytes that end a token, as they stand in a pattern's [class]. */
#define TOKEN_ENDS "\\s\"'`,;=()[\\]\\\\|"

/* Cuts the next token off the text. It is empty at the end. */
Text token_next(Text *text);
/* The same, without any full stop, colon or "!" at its end. */
Text token_next_bare(Text *text);
/* Whether the name is a long number, a hash or a UUID. */
bool name_is_opaque(Text name);
/* Whether it is such a name, or any number. */
bool name_is_an_id(Text name);
