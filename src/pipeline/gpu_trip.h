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
    /* Made if the host has to find drawn lines. The worker frees it. */
    struct catalog_reader *reader;
};

/* Where a trip may put text. Each chunk is left the room that it would have needed by itself. */
struct trip_room {
    uint8_t *out;
    size_t size;
};

/* Finds the text from the last trip, or makes another. */
bool gpu_trip_text(struct gpu_trip *trip, struct gpu_owner *owner, const struct chunk *chunk,
                   struct trip_room room, struct bytes *text, struct error *error);

#endif
