/* What every module shares: absent values, borrowed text, and the error domain. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define NONE UINT32_MAX    /* an absent index: event, name, section */
#define NO_VALUE INT64_MIN /* an absent time, duration or counter */

/* Borrowed bytes, not terminated. */
typedef struct Text {
    const char *data;
    size_t length;
} Text;

static inline Text text_of(const char *string)
{
    return (Text){string, strlen(string)};
}

/* Every error is a sentence for the user; callers add context with g_prefix_error. Running out of memory aborts. */
#define LOCKTRACE_ERROR g_quark_from_static_string("locktrace")

/* Sets the error and returns false, so that a caller can write `return error_set(...)`. */
bool error_set(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
