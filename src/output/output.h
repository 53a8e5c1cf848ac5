/* Where bytes go: a descriptor, a device, or a file that takes its name only when it is
 * complete. */
#ifndef OUTPUT_OUTPUT_H
#define OUTPUT_OUTPUT_H

#include "core/bytes.h"
#include "core/stop.h"
#include "output/pipes.h"
#include "output/unfinished.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

/* ---- Syncs a file in the background while it is being written. The syncs that count, for a
 * checkpoint and at the end, then have little left to wait for. */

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

/* ---- The output */

/* Where the caller wants the output. */
struct destination {
    const char *name; /* a path, or for a descriptor what messages call it */
    bool is_descriptor;
    int fd;
};

enum output_type {
    OUTPUT_DESCRIPTOR, /* the caller's, whether given or named as /dev/fd/N */
    OUTPUT_IN_PLACE,   /* a device or a FIFO, by name */
    OUTPUT_ATOMIC,     /* written as NAME.part, and renamed */
};

/* An output points into itself, so it must not be moved. */
struct output {
    enum output_type type;
    bool is_regular; /* a file on a disk, whether by name or by descriptor */
    bool exists;     /* `status` then describes it */
    struct stat status;
    char name[PATH_MAX];
    struct unfinished_file unfinished; /* for OUTPUT_ATOMIC */

    int fd;          /* -1 while it is not open */
    bool has_reader; /* a pipe, a socket or a terminal, so a write may have to wait for ever */
    struct reader_link reader;
    struct flusher flusher;
    uint64_t flushed, unflushed; /* bytes before and since the disk was last told to start */
    bool is_in_last_sync;        /* the flusher has been given all that will be written */
    bool sync_failed;            /* what was written since the last sync may then be lost */
};

/* Replaces each {n} with the number, padded so that `count` such names sort in order. */
bool number_name(const char *pattern, uint64_t number, uint64_t count, char name[PATH_MAX],
                 struct error *error);

/* Finds out what is at the destination, and changes nothing there. */
bool output_examine(struct output *output, struct destination destination, struct error *error);

/* For an atomic output: refuses a directory in which it could not be made. */
bool output_check_directory(const struct output *output, struct error *error);

/* Whether writing would destroy this file: it is the output, its .part or its journal. */
bool output_would_overwrite(const struct output *output, const struct stat *file);

/* Closes a new file to the users who may not read this one. */
void output_keep_as_private_as(struct output *output, const struct stat *file);

/* The bytes that can still be written, with those of a .part that is to be discarded.
 * UINT64_MAX if there is no telling. */
uint64_t output_free_bytes(const struct output *output, bool discard_unfinished);

/* An atomic output's .part must be open already. For a FIFO, it waits for a reader. */
bool output_open(struct output *output, const struct stop *stop, struct error *error);

/* Writes the start of the data, and adds its size to `written`. It waits for a reader only briefly,
 * so that may be nothing. */
bool output_write_some(struct output *output, struct bytes data, size_t *written,
                       struct error *error);

/* Does nothing unless the output is atomic. */
bool output_sync(struct output *output, struct error *error);

/* Makes the names in the output's directory survive a crash. */
bool output_sync_directory(const struct output *output, struct error *error);

/* For an output that is all written: has its last sync made in the background. True once
 * output_commit() would gain nothing by waiting. */
bool output_sync_in_background(struct output *output);

/* Syncs, closes and renames. The directory is still to be synced. */
bool output_commit(struct output *output, bool replace, struct error *error);

/* Closes what is still open. Unless `keep_unfinished`, an uncommitted .part and its journal go. */
void output_close(struct output *output, bool keep_unfinished);

#endif
