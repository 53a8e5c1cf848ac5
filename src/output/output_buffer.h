/* One buffer of output: the text or the frames of a few consecutive chunks. */
#ifndef OUTPUT_OUTPUT_BUFFER_H
#define OUTPUT_OUTPUT_BUFFER_H

#include "core/chunk.h"
#include "format/index.h"
#include "zstd/frame.h"

enum { BUFFER_MAX_CHUNKS = 64 };

/* What some output stands for. */
struct output_counts {
    uint64_t chunks, lines, text_bytes;
    uint64_t direct_text_bytes; /* the part of the text that was encoded directly */
    uint64_t bytes;             /* of the output itself */
};

struct output_buffer {
    uint8_t *data; /* allocated by the first worker to fill it */
    size_t capacity;
    bool is_pinned; /* the GPU has been asked to copy straight into it */
    struct output_counts counts;
    uint8_t entries[BUFFER_MAX_CHUNKS * FRAME_ENTRY_BYTES]; /* one for each frame */
};

/* The most that a chunk with this much text takes in a buffer, as text or as a frame. */
static inline size_t output_bound(size_t text_bytes) {
    return frame_bound(text_bytes) + VECTOR_SLACK;
}

#endif
