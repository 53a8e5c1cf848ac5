/* Syncs a file in the background while it is being written. The syncs that count, for a checkpoint
 * and at the end, then have little left to wait for. */
#ifndef FILE_FLUSHER_H
#define FILE_FLUSHER_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

/* Starts as all zeros. */
struct flusher {
    bool has_thread;
    atomic_bool is_busy;
    pthread_t thread;
    int fd, failure; /* the first errno */
};

/* Does nothing, and returns false, if the last sync is still going on, or has failed, or if no
 * thread can be started. */
bool flusher_start(struct flusher *flusher, int fd);

/* False, with errno set, if any sync has failed. The kernel may not report that again. */
bool flusher_wait(struct flusher *flusher);

#endif
