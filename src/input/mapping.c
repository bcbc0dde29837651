#include "input/mapping.h"

#include "input/limits.h"

#include <signal.h>
#include <sys/mman.h>

/* Giving pages back interrupts the other cores, so it is done seldom. */
#define RELEASED_BYTES (8 * MIB)

struct Mapping {
    const Source *source;
    char *file;
    uint64_t passed, released; /* offsets in the file */
    _Atomic bool failed;
};

static _Thread_local Mapping *in_use;

static void on_bus_error(int number, siginfo_t *info, G_GNUC_UNUSED void *context)
{
    Mapping *mapping = in_use;
    if (mapping && (uintptr_t)info->si_addr - (uintptr_t)mapping->file < mapping->source->file_size) {
        mapping->failed = true;
        if (mmap(mapping->file, mapping->source->file_size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1,
                 0) != MAP_FAILED)
            return;
    }
    signal(number, SIG_DFL);
    raise(number);
}

Mapping *mapping_new(const Source *source)
{
    char *file =
        source->open_file < 0 ? MAP_FAILED : mmap(NULL, source->file_size, PROT_READ, MAP_SHARED, source->open_file, 0);
    if (file == MAP_FAILED)
        return NULL;
    sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO}, NULL);
    return g_memdup2(&(Mapping){source, file, source->start}, sizeof(Mapping));
}

void mapping_free(Mapping *mapping)
{
    if (!mapping)
        return;
    in_use = NULL;
    munmap(mapping->file, mapping->source->file_size);
    g_free(mapping);
}

const char *mapping_bytes(Mapping *mapping)
{
    in_use = mapping;
    return mapping->file + mapping->source->start;
}

bool mapping_is_intact(const Mapping *mapping, GError **error)
{
    /* A read makes the same test of the file, and has the words for its failure. */
    char last;
    return source_read(mapping->source, mapping->source->size - 1, &last, 1, error) &&
           (!mapping->failed || error_set(error, "%s: a part of the file could not be read", mapping->source->name));
}

void mapping_pass(Mapping *mapping, uint64_t bytes)
{
    mapping->passed += bytes;
    uint64_t end =
        mapping->passed - (mapping->passed < mapping->source->file_size ? mapping->passed % RELEASED_BYTES : 0);
    if (end > mapping->released)
        madvise(mapping->file + mapping->released, end - mapping->released, MADV_DONTNEED);
    mapping->released = end;
}
