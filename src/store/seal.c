/* SQLite's file header has two counters that may start anywhere. One counts writes: while it is SEALED, the other,
 * which counts changes to the schema, holds the checksum. So a user's own index or VACUUM lifts the seal, and damage
 * breaks it. */
#include "store/seal.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "store/blocks.h"

enum {
    CHANGE_COUNTER_AT = 24,
    SCHEMA_COOKIE_AT = 40,
    VERSION_VALID_FOR_AT = 92, /* a copy of the change counter */
    HEADER_SIZE = 100,

    SEALED = 0x5345414c,
    LARGEST_SEALED = 64 << 20,
    PIECE_SIZE = 1 << 16,
};

/* Of all that follows the header. It leaves the cookie room to grow. */
static bool checksum_file(int fd, uint32_t *checksum)
{
    char piece[PIECE_SIZE];
    int64_t sum = 0;
    ssize_t length;
    for (off_t at = HEADER_SIZE; (length = pread(fd, piece, sizeof piece, at)) > 0; at += length)
        sum = block_checksum(sum, (Text){piece, length});
    *checksum = hash_mix(sum) >> 34;
    return length == 0;
}

static bool put_field(int fd, off_t at, uint32_t value)
{
    value = GUINT32_TO_BE(value);
    return pwrite(fd, &value, sizeof value, at) == sizeof value;
}

static bool field_is(int fd, off_t at, uint32_t value)
{
    uint32_t field;
    return pread(fd, &field, sizeof field, at) == sizeof field && GUINT32_FROM_BE(field) == value;
}

bool seal_file(int fd)
{
    struct stat status;
    if (fstat(fd, &status))
        return false;
    uint32_t checksum;
    return status.st_size > LARGEST_SEALED ||
           (checksum_file(fd, &checksum) && put_field(fd, SCHEMA_COOKIE_AT, checksum) &&
            put_field(fd, CHANGE_COUNTER_AT, SEALED) && put_field(fd, VERSION_VALID_FOR_AT, SEALED));
}

bool seal_is_broken(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    uint32_t checksum;
    bool broken = field_is(fd, CHANGE_COUNTER_AT, SEALED) &&
                  !(checksum_file(fd, &checksum) && field_is(fd, SCHEMA_COOKIE_AT, checksum));
    close(fd);
    return broken;
}
