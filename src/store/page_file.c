/* Writing pages takes the kernel as long as filling them takes us, so another thread writes them. */
#include "store/page_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <unistd.h>

enum {
    BATCH_PAGES = 256,
    BATCHES = 8,
    LOCK_BYTE_PAGE = (1 << 30) / PAGE_SIZE + 1, /* SQLite never uses it */
    PAGE_COUNT_AT = 28,                         /* in the file's header */
};

typedef struct Batch {
    uint32_t before; /* the count of pages before its first */
    uint32_t count;
    uint8_t pages[BATCH_PAGES][PAGE_SIZE];
} Batch;

struct PageFile {
    sqlite3 *skeleton;
    uint8_t *image; /* the skeleton's pages, which are written last */
    sqlite3_int64 image_size;
    int fd;
    bool durable;
    atomic_int failure; /* an errno */
    Batch *filling;
    GThreadPool *writer;
    GAsyncQueue *spare; /* Batch */
};

sqlite3 *skeleton_new(GError **error)
{
    g_autoptr(sqlite3) db = sql_open(NULL, error);
    g_autofree char *setup = g_strdup_printf("PRAGMA page_size = %d; PRAGMA auto_vacuum = NONE", PAGE_SIZE);
    return db && sql_execute(db, setup, error) ? g_steal_pointer(&db) : NULL;
}

static void write_at(PageFile *file, const uint8_t *bytes, size_t length, off_t offset)
{
    for (size_t done = 0; done < length && !file->failure;) {
        ssize_t step = pwrite(file->fd, bytes + done, length - done, offset + (off_t)done);
        if (step < 0)
            file->failure = errno;
        else
            done += step;
    }
    if (file->durable)
        sync_file_range(file->fd, offset, (off_t)length, SYNC_FILE_RANGE_WRITE);
}

static void write_batch(void *data, void *owner)
{
    Batch *batch = data;
    PageFile *file = owner;
    write_at(file, (const uint8_t *)batch->pages, (size_t)batch->count * PAGE_SIZE, (off_t)batch->before * PAGE_SIZE);
    g_async_queue_push(file->spare, batch);
}

static void start_batch(PageFile *file, uint32_t before)
{
    file->filling = g_async_queue_pop(file->spare);
    file->filling->before = before;
    file->filling->count = 0;
}

PageFile *page_file_new(sqlite3 *skeleton, int fd, bool durable)
{
    PageFile *file = g_new0(PageFile, 1);
    file->skeleton = skeleton;
    file->image = sqlite3_serialize(skeleton, "main", &file->image_size, 0);
    if (!file->image)
        g_error("out of memory");
    file->fd = fd;
    file->durable = durable;
    file->writer = g_thread_pool_new(write_batch, file, 1, FALSE, NULL);
    file->spare = g_async_queue_new_full(g_free);
    for (int i = 0; i < BATCHES; i++)
        g_async_queue_push(file->spare, g_new(Batch, 1));
    start_batch(file, file->image_size / PAGE_SIZE);
    return file;
}

uint8_t *page_file_root(PageFile *file, const char *name, bool *is_table)
{
    g_autoptr(sqlite3_stmt) select =
        sql_prepare(file->skeleton, "SELECT rootpage, type = 'table' FROM sqlite_schema WHERE name = ?", NULL);
    sqlite3_bind_text(select, 1, name, -1, SQLITE_STATIC);
    if (sqlite3_step(select) != SQLITE_ROW)
        g_error("the schema has no %s", name);
    *is_table = sqlite3_column_int(select, 1);
    return file->image + (sqlite3_column_int64(select, 0) - 1) * PAGE_SIZE;
}

static uint32_t page_count(const PageFile *file)
{
    return file->filling->before + file->filling->count;
}

uint32_t page_file_next(const PageFile *file)
{
    uint32_t next = page_count(file) + 1;
    return next + (next == LOCK_BYTE_PAGE);
}

uint8_t *page_file_append(PageFile *file)
{
    if (file->filling->count == BATCH_PAGES) {
        uint32_t before = page_count(file);
        g_thread_pool_push(file->writer, file->filling, NULL);
        start_batch(file, before);
    }
    uint8_t *page = file->filling->pages[file->filling->count++];
    if (page_count(file) != LOCK_BYTE_PAGE)
        return page;
    memset(page, 0, PAGE_SIZE);
    return page_file_append(file);
}

bool page_file_failed(const PageFile *file)
{
    return file->failure;
}

bool page_file_finish(PageFile *file, GError **error)
{
    g_thread_pool_free(file->writer, FALSE, TRUE);
    put_32(file->image + PAGE_COUNT_AT, page_count(file));
    write_batch(file->filling, file);
    write_at(file, file->image, file->image_size, 0);
    int failure = file->failure;
    g_async_queue_unref(file->spare);
    sqlite3_free(file->image);
    g_free(file);
    return !failure || error_set(error, "%s", g_strerror(failure));
}
