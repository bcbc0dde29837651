#include "base/base.h"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

bool error_set(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(LOCKTRACE_ERROR, 0, format, arguments));
    va_end(arguments);
    return false;
}

void *column_resize(void *column, size_t count, size_t size)
{
    enum {
        HUGE_PAGE = 2 << 20
    };
    column = g_realloc_n(column, count, size);
    if (count * size >= HUGE_PAGE) {
        /* The whole mapping, or the advice would split it and realloc could no longer move it. */
        uintptr_t start = (uintptr_t)column, into_page = start % (uintptr_t)getpagesize();
        madvise((void *)(start - into_page), into_page + malloc_usable_size(column), MADV_HUGEPAGE);
    }
    return column;
}

uint32_t *indexes_new(size_t count)
{
    uint32_t *indexes = column_new(uint32_t, count + 1);
    return memset(indexes, 0xff, count * sizeof *indexes);
}
