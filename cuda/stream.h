/* Has pieces enumerated into device memory: gathers them into batches, a block for each range of
 * ranks, and sends each batch in one copy. */
#ifndef CUDA_STREAM_H
#define CUDA_STREAM_H

#include "cuda/device.h"
#include "cuda/kernels.h"

enum { BATCH_BYTES = 640 << 10 };

/* A launch has one size of block, so pieces of over 32 units gather apart from the others. */
struct batch {
    unsigned team_threads; /* the most that any of its pieces needs */
    size_t ranges, data_bytes;
    /* Ranges grow from the start, and their labels and first lines from the end, until they
     * meet. */
    _Alignas(16) uint8_t bytes[BATCH_BYTES];
};

struct gpu_stream {
    struct gpu *gpu;
    CUstream stream;
    CUdeviceptr batch_copy, text; /* one allocation */
    struct units units;           /* scratch, for unranking first lines */
    struct batch narrow, wide;

    /* The batch that was last sent. CUDA may read it at any time until the stream is
     * synchronised. */
    bool upload_is_pending;
    uint8_t upload[BATCH_BYTES];
};

/* Queues the piece's text, spelled with `labels`, for `offset` in the stream's `text`. */
bool stream_add_piece(struct gpu_stream *stream, const struct piece *piece, const uint8_t *labels,
                      uint64_t offset, struct error *error);

/* Launches all that is queued, and does not wait for the last launch. */
bool stream_flush(struct gpu_stream *stream, struct error *error);

/* Copies from the device once all before it is done, and waits. */
bool stream_fetch(struct gpu_stream *stream, void *out, CUdeviceptr from, size_t size,
                  struct error *error);

#endif
