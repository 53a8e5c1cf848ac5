/* The host side of checksum.cuh. Each shape is enumerated once, with label indices for letters,
 * into an arena in device memory. A frame then costs a few bytes of upload and 4 of download. */
#include "core/table.h"
#include "cuda/stream.h"

#include <stdlib.h>

#define ARENA_MAX_BYTES (3072 * MIB)

enum {
    ALIGNMENT = 16,
    INDEXED_LABELS = 256, /* a piece with more is enumerated with its own letters */
    ROUND_FRAMES = 32768,
    /* The lists of one round. Even the largest plan fits on its own. */
    LIST_BYTES = 8 << 20,
};

struct gpu_summer {
    struct gpu_stream *stream; /* its text is the arena */
    size_t arena_bytes, arena_used;
    struct table shape_ends; /* by shape: where its text ends in the arena */
    CUdeviceptr lists;       /* parts, labels, frames and checksums, LIST_BYTES each */

    /* The round being gathered. */
    struct buffer parts, labels;
    size_t frame_count;
    struct frame_slot frames[ROUND_FRAMES];
    uint32_t checksums[ROUND_FRAMES];
    uint8_t identity[INDEXED_LABELS];
};

static bool open_summer(struct gpu_summer *summer, struct gpu *gpu, struct error *error) {
    size_t free_bytes, total_bytes;
    if (!DEVICE_CALL(gpu, error, cuCtxSetCurrent, gpu->context) ||
        !DEVICE_CALL(gpu, error, cuMemGetInfo, &free_bytes, &total_bytes))
        return false;
    summer->arena_bytes = MIN(MAX(free_bytes / 4, 2 * (size_t)CHUNK_MAX_BYTES), ARENA_MAX_BYTES);
    summer->stream = gpu_stream_new(gpu, summer->arena_bytes, error);
    for (size_t i = 0; i < INDEXED_LABELS; i++)
        summer->identity[i] = (uint8_t)i;
    return summer->stream &&
           DEVICE_CALL(gpu, error, cuMemAlloc, &summer->lists, 4 * (size_t)LIST_BYTES);
}

struct gpu_summer *gpu_summer_new(struct gpu *gpu, struct error *error) {
    struct gpu_summer *summer = calloc(1, sizeof *summer);
    if (summer ? open_summer(summer, gpu, error) : fail_memory(error))
        return summer;
    gpu_summer_free(summer);
    return NULL;
}

void gpu_summer_free(struct gpu_summer *summer) {
    if (!summer)
        return;
    if (summer->lists)
        summer->stream->gpu->driver.cuMemFree(summer->lists);
    gpu_stream_free(summer->stream);
    table_free(&summer->shape_ends);
    buffer_free(&summer->parts);
    buffer_free(&summer->labels);
    free(summer);
}

static bool add_part(struct gpu_summer *summer, const struct piece *piece, struct error *error) {
    const bool indexed = piece->label_count <= INDEXED_LABELS;
    uint64_t own_end = 0;
    uint64_t *end = indexed ? table_at(&summer->shape_ends, piece_shape(piece)) : &own_end;
    if (!end)
        return fail_memory(error);
    if (!*end) {
        const size_t offset = ROUND_UP(summer->arena_used, ALIGNMENT);
        if (!stream_add_piece(summer->stream, piece,
                              indexed ? summer->identity : piece_labels(piece), offset, error))
            return false;
        *end = summer->arena_used = offset + piece->text_bytes;
    }
    const struct frame_part part = {.text_offset = *end - piece->text_bytes,
                                    .text_bytes = piece->text_bytes,
                                    .labels_offset = (uint32_t)summer->labels.size,
                                    .label_count = indexed ? piece->label_count : 0};
    /* The padding comes from the plan, which has slack after it. */
    return (buffer_append(&summer->labels, piece_labels(piece),
                          ROUND_UP(part.label_count, (size_t)ALIGNMENT)) &&
            buffer_append(&summer->parts, &part, sizeof part)) ||
           fail_memory(error);
}

static bool add_frame(struct gpu_summer *summer, const struct chunk *chunk, struct error *error) {
    summer->frames[summer->frame_count++] = (struct frame_slot){
        (uint32_t)(summer->parts.size / sizeof(struct frame_part)), chunk->text_bytes};
    for (const struct piece *piece = chunk_first(chunk); piece; piece = chunk_after(chunk, piece))
        if (!add_part(summer, piece, error))
            return false;
    return true;
}

static bool arena_has_room(const struct gpu_summer *summer, const struct chunk *chunk) {
    const size_t most = chunk->text_bytes + (size_t)chunk->pieces * ALIGNMENT;
    return summer->arena_used + most <= summer->arena_bytes &&
           table_bytes(&summer->shape_ends) < GPU_SUMMER_BYTES / 2;
}

/* Neither a piece's part nor its padded labels are larger than its place in the plan. */
static bool round_has_room(const struct gpu_summer *summer, const struct chunk *chunk) {
    return summer->frame_count < ROUND_FRAMES && arena_has_room(summer, chunk) &&
           summer->parts.size + summer->labels.size + chunk->plan_bytes <= LIST_BYTES;
}

static bool upload(struct gpu_stream *stream, CUdeviceptr to, const void *data, size_t size,
                   struct error *error) {
    return !size ||
           DEVICE_CALL(stream->gpu, error, cuMemcpyHtoDAsync, to, data, size, stream->stream);
}

static bool run_round(struct gpu_summer *summer, struct error *error) {
    struct gpu_stream *stream = summer->stream;
    const size_t count = summer->frame_count;
    struct checksum_params params = {.parts = summer->lists,
                                     .labels = summer->lists + LIST_BYTES,
                                     .frames = summer->lists + 2 * (size_t)LIST_BYTES,
                                     .checksums = summer->lists + 3 * (size_t)LIST_BYTES,
                                     .text = stream->text,
                                     .frame_count = count};
    const struct grid grid = {CHECKSUM_FRAMES,
                              (count * HASH_LANES - 1) / CHECKSUM_BLOCK_THREADS + 1,
                              CHECKSUM_BLOCK_THREADS, 1};
    return stream_flush(stream, error) &&
           upload(stream, params.parts, summer->parts.data, summer->parts.size, error) &&
           upload(stream, params.labels, summer->labels.data, summer->labels.size, error) &&
           upload(stream, params.frames, summer->frames, count * sizeof *summer->frames, error) &&
           device_launch(stream->gpu, stream->stream, grid, &params.first_block, error) &&
           stream_fetch(stream, summer->checksums, params.checksums,
                        count * sizeof *summer->checksums, error);
}

bool gpu_checksums(struct gpu_summer *summer, struct chunk *const *chunks, size_t count,
                   struct error *error) {
    for (size_t first = 0, end = 0; first < count; first = end) {
        summer->frame_count = summer->parts.size = summer->labels.size = 0;
        if (!arena_has_room(summer, chunks[first])) {
            table_clear(&summer->shape_ends);
            summer->arena_used = 0;
        }
        do {
            if (!add_frame(summer, chunks[end++], error))
                return false;
        } while (end < count && round_has_room(summer, chunks[end]));
        if (!run_round(summer, error))
            return false;
        for (size_t i = first; i < end; i++) {
            chunks[i]->checksum = summer->checksums[i - first];
            chunks[i]->has_checksum = true;
        }
    }
    return true;
}
