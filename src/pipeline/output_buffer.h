/* A buffer is one buffer of output: the text or the frames of a few consecutive chunks. */
#ifndef PIPELINE_OUTPUT_BUFFER_H
#define PIPELINE_OUTPUT_BUFFER_H

#include "core/chunk.h"
#include "core/frame.h"
#include "file/trailer.h"

enum { BUFFER_MAX_CHUNKS = 64 };

/* What some output stands for. */
struct output_counts {
    uint64_t chunks, lines, text_bytes, direct_text_bytes, bytes;
};

struct output_buffer {
    uint8_t *data; /* allocated by the first worker to fill it */
    size_t capacity;
    bool pinned;
    struct output_counts counts;
    uint8_t seek_entries[BUFFER_MAX_CHUNKS * SEEK_ENTRY_BYTES]; /* for frames */
};

/* The most that a chunk with this much text takes in a buffer, in either form. */
static inline size_t output_bound(size_t text_bytes) {
    return frame_bound(text_bytes) + VECTOR_SLACK;
}

#endif
