/* Values that are made on first use and then shared among threads. GLib's g_once and GMutex would do, but their
 * synchronisation is hidden from ThreadSanitizer. */
#pragma once

void once_lock(void);
void once_unlock(void);

/* Sets the pointer `cache` to `value` unless it is set already, evaluating `value` only then. Uses may nest. */
#define ONCE(cache, value)                                           \
    do {                                                             \
        if (!__atomic_load_n(&(cache), __ATOMIC_ACQUIRE)) {          \
            once_lock();                                             \
            if (!(cache))                                            \
                __atomic_store_n(&(cache), value, __ATOMIC_RELEASE); \
            once_unlock();                                           \
        }                                                            \
    } while (0)
