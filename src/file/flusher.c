#include "file/flusher.h"

#include "core/threads.h"

#include <errno.h>
#include <unistd.h>

static void *flush(void *self) {
    struct flusher *flusher = self;
    if (fdatasync(flusher->fd) != 0 && errno != EINTR)
        flusher->failure = errno;
    flusher->is_busy = false;
    return NULL;
}

void flusher_start(struct flusher *flusher, int fd) {
    if (flusher->is_busy || !flusher_wait(flusher))
        return;
    flusher->fd = fd;
    flusher->is_busy = true;
    flusher->has_thread = thread_start(&flusher->thread, flush, flusher);
    if (!flusher->has_thread)
        flusher->is_busy = false;
}

bool flusher_wait(struct flusher *flusher) {
    if (flusher->has_thread)
        pthread_join(flusher->thread, NULL);
    flusher->has_thread = false;
    if (flusher->failure)
        errno = flusher->failure;
    return !flusher->failure;
}
