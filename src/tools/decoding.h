/* Decodes and checks a file's frames on several threads. They take turns at reading a frame, and
 * decode side by side. */
#ifndef TOOLS_DECODING_H
#define TOOLS_DECODING_H

#include "format/frame_reader.h"
#include "job/caller.h"
#include "job/job.h"

struct decoded_frame {
    struct stored_frame stored;
    struct bytes text;
    uint64_t lines;
};

/* Each function is called on any thread, for one frame at a time. */
struct frame_consumer {
    /* Unless NULL, it is told of each frame as that is read, and says if the next may be needed. */
    bool (*needs_next)(void *self, const struct frame_entry *entry);
    /* Gets the frames that are sound. PULL_END if it wants no more. */
    enum pull (*take)(void *self, const struct decoded_frame *frame, struct error *error);
    void *self;
    bool is_ordered; /* it gets them in order, and none from a damaged one on */
};

/* The threads' memory, for one file after another. */
struct decoders;

/* NULL on failure. */
struct decoders *decoders_new(const struct job *job, struct caller *caller);

/* Accepts NULL. */
void decoders_free(struct decoders *decoders);

/* Goes on from where the reader is. Faults may be found in any order, but the earliest is the one
 * that is reported. */
bool decode_file(struct decoders *decoders, struct frame_reader *reader,
                 struct frame_consumer consumer);

#endif
