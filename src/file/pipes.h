/* Writes to a pipe, a socket or a terminal without getting stuck on a reader that has stalled. The
 * descriptor may be shared with other programs, so it is never made non-blocking. */
#ifndef FILE_PIPES_H
#define FILE_PIPES_H

#include "core/bytes.h"

#include <sys/stat.h>

/* A larger pipe has the writer and the reader wake each other less often. It may be refused. */
void pipe_enlarge(int fd);

/* Writes what there is room for after a brief wait, and adds its size to `written`. `mode` is the
 * file's. On a pipe or a terminal it stops at a line's end if it can, so that a run that is stopped
 * leaves no torn line. On failure, errno says why. */
bool write_to_reader(int fd, mode_t mode, struct bytes data, size_t *written);

#endif
