/* A FUSE file system of one file, whose text comes from cursors. It is mounted as that file, or as
 * a directory that holds it. */
#ifndef CLI_FILE_SERVER_H
#define CLI_FILE_SERVER_H

#include "permgen.h"

#include <signal.h>
#include <stdbool.h>

#define SERVED_FILE_NAME "lines.txt" /* in a directory */

struct served_file {
    const char *path;        /* of an empty file or directory, as the user gave it */
    const char *mount_point; /* the same, from the current directory, which is its parent */
    bool is_in_directory;
    permgen_cursor *cursor;
    int64_t size;
    sigset_t signals; /* the mask to have while it is served; before and after, all are blocked */
    bool quiet;
};

#ifdef WITH_FUSE
static const bool fuse_is_built_in = true;

/* Mounts it, serves it and unmounts it. Returns the signal that ended that, or 0 if it was
 * unmounted from outside, or -1 after a message. */
int serve_file(const struct served_file *file);
#else
static const bool fuse_is_built_in = false;

static inline int serve_file(const struct served_file *file) {
    (void)file;
    return -1;
}
#endif

#endif
