#include "base/base.h"

bool error_set(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(LOCKTRACE_ERROR, 0, format, arguments));
    va_end(arguments);
    return false;
}

uint32_t *indexes_new(size_t count)
{
    uint32_t *indexes = g_new(uint32_t, count + 1);
    return memset(indexes, 0xff, count * sizeof *indexes);
}
