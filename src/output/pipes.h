/* Writes to a pipe, a socket or a terminal without getting stuck on a reader that has stalled. The
 * descriptor may be shared with other programs, so it is never made non-blocking itself. */
#ifndef OUTPUT_PIPES_H
#define OUTPUT_PIPES_H

#include "core/bytes.h"

#include <sys/stat.h>

struct reader_link {
    int fd;
    mode_t mode;
    bool is_writable; /* if not, a write must fail and not wait */
    bool has_own_fd;  /* a second way into the pipe, which never blocks */
    int own_fd;
};

/* `mode` is the file's. The descriptor is borrowed. */
void reader_link_open(struct reader_link *link, int fd, mode_t mode);

/* All zeros may be closed. */
void reader_link_close(struct reader_link *link);

/* Writes what there is room for after a brief wait, and adds its size to `written`. On failure,
 * errno says why. */
bool reader_link_write(const struct reader_link *link, struct bytes data, size_t *written);

/* Gives a pipe that is full the room for a last write, if the system allows. */
void reader_link_make_room(const struct reader_link *link);

#endif
