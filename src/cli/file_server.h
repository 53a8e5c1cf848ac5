/* A FUSE file system of one file, whose text comes from cursors. */
#ifndef CLI_FILE_SERVER_H
#define CLI_FILE_SERVER_H

#include "permgen.h"

#include <signal.h>
#include <stdbool.h>

struct served_file {
    const char *path; /* of an empty file */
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
