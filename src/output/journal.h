/* NAME.part.job: how much of an unfinished file is known to be on the disk.
 *
 * A run appends to it, in records that carry their own checksums, so a crash can cost the
 * last record and nothing more. doc/file-format.md gives the layout. */
#ifndef OUTPUT_JOURNAL_H
#define OUTPUT_JOURNAL_H

#include "format/trailer.h"

struct journal {
    struct trailer description; /* with totals of 0 */
    bool replaces;              /* the run may replace a file that has the final name */
    uint64_t size;              /* of the valid records */
    uint64_t start_size;        /* of the first, which is the description */
    struct totals recorded;     /* what those records add up to */
};

/* These write at the descriptor's offset and then sync. On failure, errno says why. */
bool journal_start(struct journal *journal, int fd);
bool journal_record(struct journal *journal, int fd, const struct frame_index *index);

/* For a journal that was loaded: forgets all its frames. The file is still to be cut to `size`. */
static inline void journal_forget_frames(struct journal *journal) {
    journal->size = journal->start_size;
    journal->recorded = (struct totals){0};
}

/* Whether a file starts as every release's journal does. */
bool journal_starts_as_one(int fd);

/* Whether a file could be a journal whose first record a crash cut short. */
bool journal_could_be_cut(int fd);

/* Reads records up to the first that is not valid, from a file that may hold anything.
 * Leaves `size` at 0 if even the first is not. */
bool journal_load(struct journal *journal, int fd, struct frame_index *index, const char *name,
                  struct error *error);

#endif
