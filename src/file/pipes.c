#include "file/pipes.h"

#include "core/bounds.h"
#include "core/stop.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    PIPE_BYTES = 1 << 20,
    PIPE_WRITE_BYTES = 8 << 10, /* a write holds the pipe's lock, so a long one stalls the reader */
};

void pipe_enlarge(int fd) {
    if (fcntl(fd, F_GETPIPE_SZ) < PIPE_BYTES)
        fcntl(fd, F_SETPIPE_SZ, PIPE_BYTES);
}

/* What a descriptor that is ready takes without blocking. That is at least one page. A pipe's pages
 * may be as little as half full, and its first and last even less. */
static size_t sure_room(int fd, mode_t mode) {
    int queued;
    if (!S_ISFIFO(mode) || ioctl(fd, FIONREAD, &queued) != 0)
        return PIPE_BUF;
    const long pages = (fcntl(fd, F_GETPIPE_SZ) - 2L * queued) / PIPE_BUF - 3;
    return (size_t)MAX(pages, 1) * PIPE_BUF;
}

static bool count_write(ssize_t size, size_t *written) {
    *written += (size_t)MAX(size, 0);
    return size >= 0 || errno == EINTR || errno == EAGAIN;
}

bool write_to_reader(int fd, mode_t mode, struct bytes data, size_t *written) {
    if (poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, STOP_CHECK_MS) <= 0)
        return true;
    if (S_ISSOCK(mode))
        return count_write(send(fd, data.data, data.size, MSG_DONTWAIT), written);
    const size_t room = sure_room(fd, mode);
    const uint8_t *last_newline = room < data.size ? memrchr(data.data, '\n', room) : NULL;
    const size_t end = last_newline ? (size_t)(last_newline + 1 - data.data) : MIN(room, data.size);
    for (size_t at = 0; at < end; at += PIPE_WRITE_BYTES) {
        const size_t wanted = MIN(end - at, PIPE_WRITE_BYTES);
        const ssize_t size = write(fd, data.data + at, wanted);
        if (size != (ssize_t)wanted)
            return count_write(size, written);
        *written += wanted;
    }
    return true;
}
