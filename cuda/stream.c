#include "cuda/stream.h"

#include <assert.h>
#include <stdlib.h>

enum {
    LEAST_TEAM_THREADS = WARP_THREADS / NARROW_TEAMS, /* so that a block is whole warps */
    /* The host unranks each team's first line, so a team should have a few kilobytes to write. */
    TEAM_TEXT_BYTES = 8 << 10,
    LEAST_LINES_A_TEAM = 32,
};

static_assert(sizeof(struct gpu_stream) <= GPU_STREAM_BYTES, "the budget counts on this");
static_assert(PIECE_MAX_BYTES + sizeof(uint32_t) * WORD_MAX_UNITS < BATCH_BYTES,
              "a range of any piece fits an empty batch");

struct gpu_stream *gpu_stream_new(struct gpu *gpu, size_t text_bytes, struct error *error) {
    struct gpu_stream *stream = calloc(1, sizeof *stream);
    if (!stream) {
        fail_memory(error);
        return NULL;
    }
    stream->gpu = gpu;
    if (DEVICE_CALL(gpu, error, cuCtxSetCurrent, gpu->context) &&
        DEVICE_CALL(gpu, error, cuStreamCreate, &stream->stream, CU_STREAM_NON_BLOCKING) &&
        DEVICE_CALL(gpu, error, cuMemAlloc, &stream->batch_copy,
                    BATCH_BYTES + text_bytes + TEXT_SLACK)) {
        stream->text = stream->batch_copy + BATCH_BYTES;
        return stream;
    }
    gpu_stream_free(stream);
    return NULL;
}

/* Failures are ignored here, since closing the GPU frees whatever is left. */
void gpu_stream_free(struct gpu_stream *stream) {
    if (!stream)
        return;
    const struct driver *driver = &stream->gpu->driver;
    if (stream->stream) {
        driver->cuStreamSynchronize(stream->stream);
        driver->cuStreamDestroy(stream->stream);
    }
    if (stream->batch_copy)
        driver->cuMemFree(stream->batch_copy);
    free(stream);
}

bool gpu_pin(struct gpu_stream *stream, void *memory, size_t size, struct error *error) {
    return device_pin(stream->gpu, memory, size, error);
}

static unsigned teams_in_block(unsigned team_threads) {
    return team_threads > WARP_THREADS ? 1 : NARROW_TEAMS;
}

static bool synchronise(struct gpu_stream *stream, struct error *error) {
    stream->upload_is_pending = false;
    return DEVICE_CALL(stream->gpu, error, cuStreamSynchronize, stream->stream);
}

/* The batch is sent from a copy, so that the next one can be gathered while the device works. The
 * last upload has usually finished before the next batch is full. */
static bool launch_batch(struct gpu_stream *stream, struct batch *batch, struct error *error) {
    if (!batch->ranges)
        return true;
    if (stream->upload_is_pending && !synchronise(stream, error))
        return false;
    const size_t range_bytes = batch->ranges * sizeof(struct rank_range);
    const size_t gap_bytes = BATCH_BYTES - range_bytes - batch->data_bytes;
    memcpy(stream->upload, batch->bytes, range_bytes);
    memcpy(stream->upload + range_bytes, batch->bytes + range_bytes + gap_bytes, batch->data_bytes);
    stream->upload_is_pending = true;

    struct enumerate_params params = {
        .ranges = stream->batch_copy,
        .data = stream->batch_copy - gap_bytes, /* its offsets include the gap, which is not sent */
        .text = stream->text,
    };
    const struct grid grid = {batch == &stream->wide ? ENUMERATE_WIDE : ENUMERATE_NARROW,
                              batch->ranges, batch->team_threads,
                              teams_in_block(batch->team_threads)};
    batch->ranges = batch->data_bytes = batch->team_threads = 0;
    return DEVICE_CALL(stream->gpu, error, cuMemcpyHtoDAsync, stream->batch_copy, stream->upload,
                       BATCH_BYTES - gap_bytes, stream->stream) &&
           device_launch(stream->gpu, stream->stream, grid, &params.first_block, error);
}

bool stream_flush(struct gpu_stream *stream, struct error *error) {
    return launch_batch(stream, &stream->narrow, error) &&
           launch_batch(stream, &stream->wide, error);
}

/* A thread for each unit, and a few more to share the work of a long prefix or suffix. */
static unsigned team_threads_for(const struct piece *piece) {
    if (piece->units > WARP_THREADS)
        return ROUND_UP(piece->units, (unsigned)WARP_THREADS);
    const unsigned affix_bytes = piece->prefix_bytes + piece->suffix_bytes;
    unsigned threads = LEAST_TEAM_THREADS;
    while (threads < WARP_THREADS && (threads < piece->units || threads < affix_bytes / 4))
        threads *= 2;
    return threads;
}

/* 0 if the units differ in width. */
static uint16_t common_width(const struct piece *piece) {
    const struct kind *kind = piece_kinds(piece);
    for (unsigned k = 1; k < piece->kinds; k++)
        if (kind[k].width != kind[0].width)
            return 0;
    return piece->kinds ? kind[0].width : 1;
}

/* For one more range, with this much data and its padding. */
static bool has_room(const struct batch *batch, size_t data_bytes) {
    const size_t range_bytes = (batch->ranges + 1) * sizeof(struct rank_range);
    return range_bytes + batch->data_bytes + data_bytes + sizeof(uint32_t) <= BATCH_BYTES;
}

/* Returns the offset of `size` new bytes of data. */
static uint32_t claim_data(struct batch *batch, size_t size) {
    batch->data_bytes += ROUND_UP(size, sizeof(uint32_t));
    return (uint32_t)(BATCH_BYTES - batch->data_bytes);
}

static void write_first_lines(struct units *units, const struct piece *piece, uint32_t first_rank,
                              const struct rank_range *range, uint8_t *out) {
    for (uint32_t line = 0; line < range->lines; line += range->lines_per_team) {
        uint16_t order[WORD_MAX_UNITS];
        stock_unrank(&units->stock, piece->lines, first_rank + line, order);
        for (unsigned at = 0; at < piece->units; at++, out += sizeof(uint32_t)) {
            const uint32_t unit =
                (uint32_t)units->start[order[at]] << 16 | units->kind[order[at]].width;
            memcpy(out, &unit, sizeof unit);
        }
    }
}

bool stream_add_piece(struct gpu_stream *stream, const struct piece *piece, const uint8_t *labels,
                      uint64_t offset, struct error *error) {
    assert(piece->text_bytes % piece->lines == 0);
    const unsigned team_threads = team_threads_for(piece);
    struct batch *batch = team_threads > WARP_THREADS ? &stream->wide : &stream->narrow;
    const unsigned teams = teams_in_block(team_threads);
    struct rank_range range = {
        .width = piece_width(piece),
        .prefix_bytes = piece->prefix_bytes,
        .suffix_bytes = piece->suffix_bytes,
        .join_label = piece_join_label(piece),
        .join_bytes = piece->join_bytes,
        .take = piece->take,
        .units = piece->units,
        .unit_width = common_width(piece),
    };
    const uint32_t team_lines = MAX(TEAM_TEXT_BYTES / range.width, (uint32_t)LEAST_LINES_A_TEAM);
    units_of_piece(&stream->units, piece);

    for (uint32_t rank = 0; rank < piece->lines; rank += range.lines) {
        range.lines = MIN(piece->lines - rank, teams * team_lines);
        range.lines_per_team = MIN(range.lines, team_lines);
        range.text_offset = offset + (uint64_t)rank * range.width;
        const size_t first_line_bytes = (size_t)((range.lines - 1) / range.lines_per_team + 1) *
                                        piece->units * sizeof(uint32_t);
        if (!has_room(batch, first_line_bytes + piece->label_count) &&
            !launch_batch(stream, batch, error))
            return false;
        if (!rank || !batch->ranges) { /* a batch holds a piece's labels once */
            range.labels_offset = claim_data(batch, piece->label_count);
            memcpy(batch->bytes + range.labels_offset, labels, piece->label_count);
        }
        range.first_lines_offset = claim_data(batch, first_line_bytes);
        write_first_lines(&stream->units, piece, rank, &range,
                          batch->bytes + range.first_lines_offset);
        memcpy(batch->bytes + batch->ranges++ * sizeof range, &range, sizeof range);
        batch->team_threads = MAX(batch->team_threads, team_threads);
    }
    return true;
}

bool stream_fetch(struct gpu_stream *stream, void *out, CUdeviceptr from, size_t size,
                  struct error *error) {
    return DEVICE_CALL(stream->gpu, error, cuMemcpyDtoHAsync, out, from, size, stream->stream) &&
           synchronise(stream, error);
}

bool gpu_text(struct gpu_stream *stream, const struct chunk *chunk, uint8_t *out,
              struct error *error) {
    const size_t size = chunk->text_bytes;
    uint64_t offset = 0;
    for (const struct piece *piece = chunk_first(chunk); piece; piece = chunk_after(chunk, piece)) {
        if (!stream_add_piece(stream, piece, piece_labels(piece), offset, error))
            return false;
        offset += piece->text_bytes;
    }
    return stream_flush(stream, error) && stream_fetch(stream, out, stream->text, size, error);
}
