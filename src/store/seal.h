/* A checksum of a whole database file, which holds until some SQLite program writes to it. */
#pragma once

#include "base/base.h"

/* Call after the last write. False, with errno set, if the file cannot be read or written. A large file is left
 * unsealed: reading it all would take longer than the commands that open it. */
bool seal_file(int fd);

/* Whether the file is sealed, and its bytes have changed since. */
bool seal_is_broken(const char *path);
