#include "file/flusher.h"

#include "core/threads.h"

#include <errno.h>
#include <unistd.h>

static void *flush(void *self) {
    struct flusher *flusher = self;
    while (!flusher->failure && fdatasync(flusher->fd) != 0)
        flusher->failure = errno == EINTR ? 0 : errno;
    flusher->is_busy = false;
    return NULL;
}

bool flusher_start(struct flusher *flusher, int fd) {
    if (flusher->is_busy || !flusher_wait(flusher))
        return false;
    flusher->fd = fd;
    flusher->is_busy = true;
    flusher->has_thread = thread_start(&flusher->thread, flush, flusher);
    if (!flusher->has_thread)
        flusher->is_busy = false;
    return flusher->has_thread;
}

bool flusher_wait(struct flusher *flusher) {
    if (flusher->has_thread)
        pthread_join(flusher->thread, NULL);
    flusher->has_thread = false;
    if (flusher->failure)
        errno = flusher->failure;
    return !flusher->failure;
}
