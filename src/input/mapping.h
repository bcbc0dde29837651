/* A large file, mapped into memory so that it can be searched without the kernel's copy.
 *
 * Mapped bytes change if the file does, so they are only searched; a line must be copied before it is parsed. Touching
 * a page of a file that was truncated raises SIGBUS. The mapping then turns into zeros, and mapping_is_intact fails. */
#pragma once

#include "input/source.h"

typedef struct Mapping Mapping;

/* NULL unless the source is a file that is kept open and can be mapped. The source must outlive the mapping. */
Mapping *mapping_new(const Source *source);
void mapping_free(Mapping *mapping);

/* The source's bytes, which this thread may use until it asks for those of another mapping. */
const char *mapping_bytes(Mapping *mapping);
/* Whether the bytes that were used so far are those of the file as it was first seen. */
bool mapping_is_intact(const Mapping *mapping, GError **error);
/* Says that this many more bytes, from the start on, are finished with. They then stop counting as our memory. */
void mapping_pass(Mapping *mapping, uint64_t bytes);
