#include "output/pipes.h"

#include "core/bounds.h"
#include "core/stop.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    /* A large pipe has the writer and the reader wake each other less often. This is half of what
     * any user may have, so that it can still grow. */
    PIPE_BYTES = 512 << 10,
    PIPE_WRITE_BYTES = 8 << 10, /* a write holds the pipe's lock, so a long one stalls the reader */
};

static void grow_pipe(const struct reader_link *link, int size) {
    if (S_ISFIFO(link->mode) && fcntl(link->fd, F_GETPIPE_SZ) < size)
        fcntl(link->fd, F_SETPIPE_SZ, size);
}

void reader_link_open(struct reader_link *link, int fd, mode_t mode) {
    *link =
        (struct reader_link){fd, mode, .is_writable = (fcntl(fd, F_GETFL) & O_ACCMODE) != O_RDONLY};
    if (!S_ISFIFO(mode) || !link->is_writable)
        return;
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    link->own_fd = open(path, O_WRONLY | O_NONBLOCK | O_CLOEXEC);
    link->has_own_fd = link->own_fd >= 0;
    grow_pipe(link, PIPE_BYTES);
}

void reader_link_close(struct reader_link *link) {
    if (link->has_own_fd)
        close(link->own_fd);
    link->has_own_fd = false;
}

void reader_link_make_room(const struct reader_link *link) {
    grow_pipe(link, 2 * PIPE_BYTES);
}

static bool count_write(ssize_t size, size_t *written) {
    *written += (size_t)MAX(size, 0);
    return size >= 0 || errno == EINTR || errno == EAGAIN;
}

static bool fill_pipe(int fd, struct bytes data, size_t *written) {
    for (size_t at = 0; at < data.size; at += PIPE_WRITE_BYTES) {
        const size_t wanted = MIN(data.size - at, PIPE_WRITE_BYTES);
        const ssize_t size = write(fd, data.data + at, wanted);
        if (size != (ssize_t)wanted)
            return count_write(size, written);
        *written += wanted;
    }
    return true;
}

bool reader_link_write(const struct reader_link *link, struct bytes data, size_t *written) {
    if (link->is_writable && poll(&(struct pollfd){link->fd, POLLOUT, 0}, 1, STOP_CHECK_MS) <= 0)
        return true;
    if (link->has_own_fd)
        return fill_pipe(link->own_fd, data, written);
    if (S_ISSOCK(link->mode))
        return count_write(send(link->fd, data.data, data.size, MSG_DONTWAIT), written);
    /* A descriptor that is ready takes this much without blocking. */
    return count_write(write(link->fd, data.data, MIN(data.size, PIPE_BUF)), written);
}
