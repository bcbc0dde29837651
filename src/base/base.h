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

/* g_renew and g_new for arrays with an item for each event. Faulting their pages in one by one would take a tenth of a
 * check, so they ask for huge pages. */
void *column_resize(void *column, size_t count, size_t size);
#define column_new(Type, count) ((Type *)column_resize(NULL, count, sizeof(Type)))

/* An array of indexes that are all NONE. The caller frees it. */
uint32_t *indexes_new(size_t count);

/* Spreads every bit of the value over the result, for hash tables. */
static inline uint64_t hash_mix(uint64_t value)
{
    __uint128_t product = (__uint128_t)(value ^ UINT64_C(0x2545f4914f6cdd1d)) * UINT64_C(0x9e3779b97f4a7c15);
    return (uint64_t)(product >> 64) ^ (uint64_t)product;
}

/* Adds a zeroed item to a GArray made with clear_ set, and gives its address, which lasts until the next is added. */
#define array_push(array, Type) \
    (g_array_set_size(array, (array)->len + 1), &g_array_index(array, Type, (array)->len - 1))

/* Orders two numbers for a comparison function. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
