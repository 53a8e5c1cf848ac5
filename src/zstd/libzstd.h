/* Compression by searching, with libzstd. */
#ifndef ZSTD_LIBZSTD_H
#define ZSTD_LIBZSTD_H

#include "core/bytes.h"
#include "core/stop.h"

#include <zstd.h>

enum {
    DEFAULT_LEVEL = 3,
    SHUFFLE_LEVEL = 1, /* a shuffle has no long matches to search for; this is about as small */
    MAX_LEVEL = 22,
};

/* The most that one compressor takes for a chunk. The stable API has no way to ask. */
size_t libzstd_memory(int level, size_t chunk_size);

/* What it takes besides at a slow level, which is fed in slices so that it can be stopped. */
size_t libzstd_slice_memory(int level, size_t chunk_size);

/* NULL on failure. Free it with ZSTD_freeCCtx(). */
ZSTD_CCtx *libzstd_new(int level, bool checksum, struct error *error);

struct libzstd_job {
    int level; /* these two as the context has them */
    bool checksum;
    struct bytes text;
};

/* Writes one data frame, of at most frame_bound(). Returns its size, or 0 on failure. */
size_t libzstd_frame(ZSTD_CCtx *context, struct libzstd_job job, uint8_t *out,
                     const struct stop *stop, struct error *error);

/* The memory that each thread of libzstd_start_single_frame() takes. */
size_t libzstd_single_frame_memory(int level);

/* Turns a new context into a stream of one ordinary frame that states its size. */
bool libzstd_start_single_frame(ZSTD_CCtx *context, uint64_t text_bytes, unsigned threads,
                                struct error *error);

/* Turns the result of a libzstd call into an error, if it is one. */
bool libzstd_check(size_t result, struct error *error);

#endif
