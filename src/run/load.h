/* A load is one buffer of output: the text or the frames of a few consecutive chunks. */
#ifndef RUN_LOAD_H
#define RUN_LOAD_H

#include "core/chunk.h"
#include "core/frame.h"
#include "file/trailer.h"

enum { LOAD_MAX_CHUNKS = 64 };

/* What some output stands for. */
struct contents {
    uint64_t chunks, lines, text_bytes, direct_text_bytes, bytes;
};

struct load {
    uint8_t *data; /* allocated by the first worker to fill it */
    size_t capacity;
    bool pinned;
    struct contents contents;
    uint8_t seek_entries[LOAD_MAX_CHUNKS * SEEK_ENTRY_BYTES]; /* for frames */
};

/* The most that a chunk with this much text takes in a load, in either form. */
static inline size_t load_bound(size_t text_bytes) {
    return frame_bound(text_bytes) + VECTOR_SLACK;
}

#endif
