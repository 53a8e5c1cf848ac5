/* Keeps an unfinished file resumable, and picks one up again. */
#ifndef OUTPUT_CHECKPOINTS_H
#define OUTPUT_CHECKPOINTS_H

#include "job/caller.h"
#include "output/journal.h"
#include "output/output.h"

struct checkpoints {
    /* For the parts of a split, most of which are complete before a checkpoint is due. */
    bool is_lazy;         /* the journal is not made until then */
    bool may_start_again; /* so a .part that has no journal is emptied, and not refused */

    struct journal journal;
    bool has_work_to_keep; /* in the .part, if the run ends early */
    double due, interval;  /* of the next checkpoint, in seconds */
};

/* Sets `finished` if the output is already this job's complete file, and then fills in the totals
 * and removes a journal that was left behind. Another job's file is an error, unless an unfinished
 * run is to replace it. */
bool resume_find_finished(const struct output *output, struct trailer *description, bool *finished,
                          struct error *error);

/* For one of a split's parts: fails unless this job can go on with the output's .part, or start it
 * again. Sets `replaces` if the run that left it was to replace files. It changes no file. */
bool resume_examine_part(const struct output *output, const struct trailer *description,
                         bool *replaces, struct error *error);

/* Starts a journal for the open .part. If `kept_bytes` were kept from an earlier run, reads that
 * run's journal into `index`, and cuts the file back to the frames that were synced and are still
 * sound. That takes the calling thread, since it may give a note. */
bool checkpoints_open(struct checkpoints *checkpoints, struct output *output,
                      const struct trailer *description, bool replaces, uint64_t kept_bytes,
                      struct frame_index *index, struct caller *caller);

/* Syncs the data, and only then records it. */
bool checkpoint_now(struct checkpoints *checkpoints, struct output *output,
                    const struct frame_index *index, struct error *error);

bool checkpoint_if_due(struct checkpoints *checkpoints, struct output *output,
                       const struct frame_index *index, struct error *error);

#endif
