/* Has the GPU make a chunk's text. Small chunks travel together: one trip also brings the text of
 * those that follow in the task, and they find it here when their turn comes. */
#ifndef PIPELINE_GPU_TRIP_H
#define PIPELINE_GPU_TRIP_H

#include "pipeline/gpu_owner.h"

/* All zeros has no text. It must be emptied when its chunks are freed, or its text is changed. */
struct gpu_trip {
    size_t count;
    const struct chunk *chunk[BUFFER_MAX_CHUNKS];
    struct bytes text[BUFFER_MAX_CHUNKS];
};

struct trip_request {
    const struct chunk *chunk;
    /* Where text may go. Each chunk is left the room that it would have needed by itself. */
    uint8_t *out;
    size_t room;
    struct catalog_reader *reader; /* needed only if gpu_trip_needs_reader() */
};

/* Whether the lines are drawn, and the GPU has no tables to find them by. */
static inline bool gpu_trip_needs_reader(const struct gpu_owner *owner) {
    return owner->drawing.why_not;
}

/* Finds the text from the last trip, or makes another. */
bool gpu_trip_text(struct gpu_trip *trip, struct gpu_owner *owner, struct trip_request request,
                   struct bytes *text, struct error *error);

#endif
