/* The host side of checksum.cuh. Each shape is enumerated once, with label indices for letters,
 * into an arena in device memory. A frame then costs a few bytes of upload and 4 of download. */
#include "core/table.h"
#include "cuda/stream.h"

#include <assert.h>
#include <stdlib.h>

#define ARENA_MAX_BYTES (3072 * MIB)

enum {
    ALIGNMENT = 16,
    INDEXED_LABELS = 256, /* a piece with more is enumerated with its own letters */
    ROUND_FRAMES = 32768,
    LIST_BYTES = 4608 << 10, /* for each of a round's lists */
    SHAPE_TABLE_BYTES = 2 << 20,
};

struct gpu_hasher {
    struct gpu *gpu;
    struct gpu_stream *stream; /* its text is the arena */
    size_t arena_bytes, arena_used;
    struct table shape_ends; /* by shape: where its text ends in the arena */
    CUdeviceptr lists;       /* parts, labels, frames and checksums, LIST_BYTES each */

    /* The round being gathered: the frames that one launch hashes. None of this changes between its
     * upload and the download that ends the round. */
    struct buffer parts, labels;
    size_t frame_count;
    struct frame_slot frames[ROUND_FRAMES];
    uint32_t checksums[ROUND_FRAMES];
    uint8_t indices[INDEXED_LABELS]; /* 0, 1, 2...: the labels that spell a shape's text */
};

static_assert(GPU_STREAM_BYTES + sizeof(struct gpu_hasher) + 2 * (size_t)LIST_BYTES +
                      SHAPE_TABLE_BYTES <=
                  GPU_HASHER_BYTES,
              "the budget counts on this");

static_assert(CHUNK_MAX_BYTES / 2 + PIECE_MAX_BYTES <= LIST_BYTES, "any one plan fits a round");

static bool open_hasher(struct gpu_hasher *hasher, struct gpu *gpu, struct error *error) {
    size_t free_bytes, total_bytes;
    hasher->gpu = gpu;
    if (!DEVICE_CALL(gpu, error, cuCtxSetCurrent, gpu->context) ||
        !DEVICE_CALL(gpu, error, cuMemGetInfo, &free_bytes, &total_bytes))
        return false;
    hasher->arena_bytes = MIN(MAX(free_bytes / 4, 2 * (size_t)CHUNK_MAX_BYTES), ARENA_MAX_BYTES);
    hasher->stream = gpu_stream_new(gpu, hasher->arena_bytes, error);
    for (size_t i = 0; i < INDEXED_LABELS; i++)
        hasher->indices[i] = (uint8_t)i;
    return hasher->stream &&
           DEVICE_CALL(gpu, error, cuMemAlloc, &hasher->lists, 4 * (size_t)LIST_BYTES);
}

struct gpu_hasher *gpu_hasher_new(struct gpu *gpu, struct error *error) {
    struct gpu_hasher *hasher = calloc(1, sizeof *hasher);
    if (hasher ? open_hasher(hasher, gpu, error) : fail_memory(error))
        return hasher;
    gpu_hasher_free(hasher);
    return NULL;
}

void gpu_hasher_free(struct gpu_hasher *hasher) {
    if (!hasher)
        return;
    gpu_stream_free(hasher->stream); /* first, since it waits for work that uses the rest */
    if (hasher->lists)
        hasher->gpu->driver.cuMemFree(hasher->lists);
    table_free(&hasher->shape_ends);
    buffer_free(&hasher->parts);
    buffer_free(&hasher->labels);
    free(hasher);
}

static bool add_part(struct gpu_hasher *hasher, const struct piece *piece, struct error *error) {
    const bool indexed = piece->label_count <= INDEXED_LABELS;
    uint64_t own_end = 0;
    uint64_t *end = indexed ? table_at(&hasher->shape_ends, piece_shape(piece)) : &own_end;
    if (!end)
        return fail_memory(error);
    if (!*end) {
        const size_t offset = ROUND_UP(hasher->arena_used, ALIGNMENT);
        if (!stream_add_piece(hasher->stream, piece,
                              indexed ? hasher->indices : piece_labels(piece), offset, error))
            return false;
        *end = hasher->arena_used = offset + piece->text_bytes;
    }
    const struct frame_part part = {.text_offset = *end - piece->text_bytes,
                                    .text_bytes = piece->text_bytes,
                                    .labels_offset = (uint32_t)hasher->labels.size,
                                    .label_count = indexed ? piece->label_count : 0};
    /* The padding comes from the plan, which has slack after it. */
    return (buffer_append(&hasher->labels, piece_labels(piece),
                          ROUND_UP(part.label_count, (size_t)ALIGNMENT)) &&
            buffer_append(&hasher->parts, &part, sizeof part)) ||
           fail_memory(error);
}

static bool add_frame(struct gpu_hasher *hasher, const struct chunk *chunk, struct error *error) {
    hasher->frames[hasher->frame_count++] = (struct frame_slot){
        (uint32_t)(hasher->parts.size / sizeof(struct frame_part)), chunk->text_bytes};
    for (const struct piece *piece = chunk_first(chunk); piece; piece = chunk_after(chunk, piece))
        if (!add_part(hasher, piece, error))
            return false;
    return true;
}

static bool arena_has_room(const struct gpu_hasher *hasher, const struct chunk *chunk) {
    const size_t most = chunk->text_bytes + (size_t)chunk->pieces * ALIGNMENT;
    return hasher->arena_used + most <= hasher->arena_bytes &&
           table_bytes(&hasher->shape_ends) < SHAPE_TABLE_BYTES;
}

/* Neither a piece's part nor its padded labels are larger than its place in the plan. */
static bool round_has_room(const struct gpu_hasher *hasher, const struct chunk *chunk) {
    return hasher->frame_count < ROUND_FRAMES && arena_has_room(hasher, chunk) &&
           hasher->parts.size + hasher->labels.size + chunk->plan_bytes <= LIST_BYTES;
}

static bool upload(struct gpu_stream *stream, CUdeviceptr to, const void *data, size_t size,
                   struct error *error) {
    return !size ||
           DEVICE_CALL(stream->gpu, error, cuMemcpyHtoDAsync, to, data, size, stream->stream);
}

static bool launch_round(struct gpu_hasher *hasher, struct error *error) {
    struct gpu_stream *stream = hasher->stream;
    const size_t count = hasher->frame_count;
    struct checksum_params params = {.parts = hasher->lists,
                                     .labels = hasher->lists + LIST_BYTES,
                                     .frames = hasher->lists + 2 * (size_t)LIST_BYTES,
                                     .checksums = hasher->lists + 3 * (size_t)LIST_BYTES,
                                     .text = stream->text,
                                     .frame_count = count};
    const struct grid grid = {CHECKSUM_FRAMES,
                              (count * HASH_LANES - 1) / CHECKSUM_BLOCK_THREADS + 1,
                              CHECKSUM_BLOCK_THREADS, 1};
    return stream_flush(stream, error) &&
           upload(stream, params.parts, hasher->parts.data, hasher->parts.size, error) &&
           upload(stream, params.labels, hasher->labels.data, hasher->labels.size, error) &&
           upload(stream, params.frames, hasher->frames, count * sizeof *hasher->frames, error) &&
           device_launch(stream->gpu, stream->stream, grid, &params.first_block, error) &&
           stream_fetch(stream, hasher->checksums, params.checksums,
                        count * sizeof *hasher->checksums, error);
}

bool gpu_checksums(struct gpu_hasher *hasher, struct chunk *const *chunks, size_t count,
                   struct error *error) {
    for (size_t first = 0, end = 0; first < count; first = end) {
        hasher->frame_count = hasher->parts.size = hasher->labels.size = 0;
        if (!arena_has_room(hasher, chunks[first])) {
            table_clear(&hasher->shape_ends);
            hasher->arena_used = 0;
        }
        do {
            if (!add_frame(hasher, chunks[end++], error))
                return false;
        } while (end < count && round_has_room(hasher, chunks[end]));
        if (!launch_round(hasher, error))
            return false;
        for (size_t i = first; i < end; i++) {
            chunks[i]->checksum = hasher->checksums[i - first];
            chunks[i]->has_checksum = true;
        }
    }
    return true;
}
