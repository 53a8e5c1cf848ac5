/* A chunk is consecutive pieces, from one word or from thousands. It becomes one zstd frame. */
#ifndef CORE_CHUNK_H
#define CORE_CHUNK_H

#include "core/piece.h"

/* One allocation, to be freed with free(). */
struct chunk {
    struct chunk *next;         /* for whoever queues it */
    uint64_t offset;            /* of its first line, in the selection; clamped */
    uint32_t lines, text_bytes; /* of all its pieces */
    uint32_t pieces, plan_bytes;
    bool ragged; /* as some piece is */
    bool has_spans;
    bool varies_affixes; /* the job has several prefixes, or several suffixes */
    bool is_drawn;       /* it has no pieces: see plan/drawn.h */
    bool ends_part;      /* of a split, so the next chunk goes to another file */
    bool has_checksum;   /* `checksum` was worked out ahead of time */
    uint32_t checksum;   /* the low half of the text's XXH64, as in a zstd frame */
    uint32_t plan[];     /* the pieces, then VECTOR_SLACK */
};

/* A chunk is never empty. */
static inline const struct piece *chunk_first(const struct chunk *chunk) {
    return (const struct piece *)chunk->plan;
}

/* NULL after the last. */
static inline const struct piece *chunk_after(const struct chunk *chunk,
                                              const struct piece *piece) {
    const uint8_t *next = (const uint8_t *)piece + piece_stride(piece);
    return next < (const uint8_t *)chunk->plan + chunk->plan_bytes ? (const struct piece *)next
                                                                   : NULL;
}

/* Whether its pieces repay their stamps, on average. */
static inline bool chunk_has_large_pieces(const struct chunk *chunk) {
    return !chunk->is_drawn && chunk->lines / LEAST_PLAIN_LINES >= chunk->pieces;
}

static inline size_t chunk_memory(const struct chunk *chunk) {
    return sizeof *chunk + chunk->plan_bytes + VECTOR_SLACK;
}

/* A chunk also ends once its plan has passed this size. Without that, the plan for one-letter words
 * would be 16 times as large as their text. */
static inline size_t chunk_plan_limit(size_t chunk_size) {
    return MAX(chunk_size / 2, 4 * KIB);
}

/* The most text in any chunk: it holds at least one line, however long. */
static inline size_t chunk_text_bound(size_t chunk_size) {
    return MAX(chunk_size, (size_t)LINE_MAX_BYTES);
}

#endif
