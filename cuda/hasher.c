#include "cuda/hasher.h"

#include "cuda/stream.h"

#include <assert.h>
#include <stdlib.h>

#define ARENA_MAX_BYTES (3072 * MIB)

enum {
    ROUND_FRAMES = 32768,
    ROUND_LIST_BYTES = 4608 << 10, /* for each of a round's lists */
};

enum round_list { TEXTS, LABELS, FRAMES, CHECKSUMS, ROUND_LISTS };

struct gpu_hasher {
    struct gpu *gpu;
    struct gpu_stream *stream;
    CUdeviceptr lists;

    /* The round being gathered: the frames that one launch hashes. None of this changes between its
     * upload and the download that ends the round. */
    struct buffer texts, labels;
    size_t frame_count;
    struct frame_slot frames[ROUND_FRAMES];
    uint32_t checksums[ROUND_FRAMES];
};

static_assert(GPU_STREAM_BYTES + sizeof(struct gpu_hasher) + 2 * (size_t)ROUND_LIST_BYTES +
                      ARENA_TABLE_BYTES <=
                  GPU_HASHER_BYTES,
              "the budget counts on this");

static_assert(CHUNK_MAX_BYTES / 2 + PIECE_MAX_BYTES <= ROUND_LIST_BYTES,
              "any one plan fits a round");

static uint64_t list_address(const struct gpu_hasher *hasher, enum round_list list) {
    return hasher->lists + list * (uint64_t)ROUND_LIST_BYTES;
}

static bool open_hasher(struct gpu_hasher *hasher, struct gpu *gpu, struct error *error) {
    const size_t spare = gpu_free_bytes(gpu) / 4;
    const struct stream_sizes sizes = {
        .arena_bytes = MIN(MAX(spare, least_arena_bytes(CHUNK_MAX_BYTES)), ARENA_MAX_BYTES)};
    static const struct stop never;
    hasher->gpu = gpu;
    hasher->stream = gpu_stream_new(gpu, sizes, &never, error);
    return hasher->stream && DEVICE_CALL(gpu, error, cuMemAlloc, &hasher->lists,
                                         ROUND_LISTS * (size_t)ROUND_LIST_BYTES);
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
    device_free(hasher->gpu, hasher->lists);
    buffer_free(&hasher->texts);
    buffer_free(&hasher->labels);
    free(hasher);
}

static bool add_piece(struct gpu_hasher *hasher, const struct piece *piece, struct error *error) {
    struct labelled_text text;
    if (!stream_keep_piece(hasher->stream, piece, &text, error))
        return false;
    text.labels = list_address(hasher, LABELS) + hasher->labels.size;
    /* The padding comes from the plan, which has slack after it. */
    return (buffer_append(&hasher->labels, piece_labels(piece),
                          ROUND_UP(text.label_count, (size_t)VECTOR_BYTES)) &&
            buffer_append(&hasher->texts, &text, sizeof text)) ||
           fail_memory(error);
}

static bool add_frame(struct gpu_hasher *hasher, const struct chunk *chunk, struct error *error) {
    hasher->frames[hasher->frame_count++] = (struct frame_slot){
        (uint32_t)(hasher->texts.size / sizeof(struct labelled_text)), chunk->text_bytes};
    for (const struct piece *piece = chunk_first(chunk); piece; piece = chunk_after(chunk, piece))
        if (!add_piece(hasher, piece, error))
            return false;
    return true;
}

/* Neither a piece's labelled text nor its padded labels are larger than its place in the plan. */
static bool round_has_room(const struct gpu_hasher *hasher, const struct chunk *chunk) {
    return hasher->frame_count < ROUND_FRAMES && arena_has_room(hasher->stream, chunk) &&
           hasher->texts.size + hasher->labels.size + chunk->plan_bytes <= ROUND_LIST_BYTES;
}

static bool upload(const struct gpu_hasher *hasher, enum round_list list, const void *data,
                   size_t size, struct error *error) {
    return !size || DEVICE_CALL(hasher->gpu, error, cuMemcpyHtoDAsync, list_address(hasher, list),
                                data, size, hasher->stream->batch.stream);
}

static bool launch_round(struct gpu_hasher *hasher, struct error *error) {
    struct gpu_stream *stream = hasher->stream;
    const size_t count = hasher->frame_count;
    struct checksum_params params = {.frames = list_address(hasher, FRAMES),
                                     .texts = list_address(hasher, TEXTS),
                                     .checksums = list_address(hasher, CHECKSUMS),
                                     .frame_count = count};
    const struct grid grid = {CHECKSUM_FRAMES,
                              DIVIDE_UP(count * HASH_LANES, CHECKSUM_BLOCK_THREADS),
                              CHECKSUM_BLOCK_THREADS, 1};
    return batch_launch(&stream->batch, error) &&
           upload(hasher, TEXTS, hasher->texts.data, hasher->texts.size, error) &&
           upload(hasher, LABELS, hasher->labels.data, hasher->labels.size, error) &&
           upload(hasher, FRAMES, hasher->frames, count * sizeof *hasher->frames, error) &&
           device_launch(hasher->gpu, stream->batch.stream, grid, &params.first_block, error) &&
           stream_fetch(stream, hasher->checksums, params.checksums,
                        count * sizeof *hasher->checksums, error);
}

bool gpu_checksums(struct gpu_hasher *hasher, struct chunk *const *chunks, size_t count,
                   struct error *error) {
    for (size_t first = 0, end = 0; first < count; first = end) {
        hasher->frame_count = hasher->texts.size = hasher->labels.size = 0;
        if (!arena_has_room(hasher->stream, chunks[first]) && !arena_clear(hasher->stream, error))
            return false;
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
