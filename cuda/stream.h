/* Chooses the kernels for each piece, and keeps what pieces share in an arena on the device.
 *
 *     the piece                       is enumerated    and then
 *     lines of one width              once a shape     relabelled
 *     units of many widths            once a stock     spelled from those orders
 *     too many labels for a byte      every time
 *     ruled                           once a shape, from its graph, and then relabelled
 *     a span                          by the host      spelled a row at a time */
#ifndef CUDA_STREAM_H
#define CUDA_STREAM_H

#include "core/table.h"
#include "cuda/graph_sender.h"

enum {
    INDEXED_LABELS = 256, /* a label's index is one byte */
    /* The host's tables of what is in an arena may take 1/128 of its size, up to 1 MiB. */
    ARENA_TABLE_PARTS = 128,
    ARENA_TABLE_BYTES = 1 << 20,
};

/* For one thread at a time. Work is queued in its batch, and is done in the order given. After a
 * failure it can only be freed. */
struct gpu_stream {
    CUdeviceptr memory; /* one allocation, for the batch, the text and the arena */
    CUdeviceptr text, arena;
    CUdeviceptr size_on_device; /* of the lines that were last drawn */
    uint64_t size_on_host;
    CUstream own_stream;
    const struct stop *stop;
    size_t arena_bytes, arena_used;
    struct table shapes, orders; /* by shape: the address of its text, in the arena */
    struct row_sender rows;
    struct graph_sender graphs;
    uint8_t indices[INDEXED_LABELS]; /* 0, 1, 2...: the labels that spell a shape's text */
    struct batch batch;
};

/* What a stream takes of the device's memory. */
struct stream_sizes {
    size_t text_bytes;  /* for text on its way to the host */
    size_t arena_bytes; /* for what pieces of one shape share; at least least_arena_bytes() */
};

static inline size_t least_arena_bytes(size_t chunk_size) {
    return 4 * chunk_text_bound(chunk_size);
}

/* NULL on failure. */
struct gpu_stream *gpu_stream_new(struct gpu *gpu, struct stream_sizes sizes,
                                  const struct stop *stop, struct error *error);

/* Waits for what was launched. Accepts NULL. */
void gpu_stream_free(struct gpu_stream *stream);

/* The chunk must have pieces. It may be freed at once. */
bool gpu_write_chunk(struct gpu_stream *stream, const struct chunk *chunk, uint64_t address,
                     struct error *error);

/* Those of its pieces that are relabelled from a shape's text. */
uint32_t lines_with_shared_text(struct gpu_stream *stream, const struct chunk *chunk);

/* Whether the arena can take all that the chunk's pieces may need of it, their own text too. */
bool arena_has_room(const struct gpu_stream *stream, const struct chunk *chunk);

/* Launches what is queued, and has later work use the arena afresh. */
bool arena_clear(struct gpu_stream *stream, struct error *error);

/* Queues the text of a piece that is no span for the arena, unless its shape's is there. Sets all
 * but `labels`. */
bool stream_keep_piece(struct gpu_stream *stream, const struct piece *piece,
                       struct labelled_text *text, struct error *error);

/* Copies from the device once all before it is done, and waits. */
bool stream_fetch(struct gpu_stream *stream, void *out, CUdeviceptr from, size_t size,
                  struct error *error);

#endif
