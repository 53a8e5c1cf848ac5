#include "pipeline/worker.h"

#include "os/system.h"

#include <stdlib.h>

void worker_init(struct worker *worker, const struct worker_config *config) {
    *worker = (struct worker){.config = config, .stamps.cache = config->stamps};
    worker->direct.stamps = stamp_user_source(&worker->stamps);
}

void worker_leave_gpu(struct worker *worker) {
    gpu_stream_free(worker->stream);
    worker->stream = NULL;
}

void worker_destroy(struct worker *worker) {
    enumerator_free(worker->enumerator);
    free(worker->text);
    ZSTD_freeCCtx(worker->compressor);
    stamp_user_destroy(&worker->stamps);
    direct_encoder_free(&worker->direct);
}

static size_t text_capacity(const struct worker_config *config) {
    return chunk_text_bound(config->chunk_size) + VECTOR_SLACK;
}

size_t worker_memory(const struct worker_config *config, bool on_gpu) {
    size_t bytes = on_gpu ? GPU_STREAM_BYTES : ENUMERATOR_BYTES;
    if (config->frames)
        bytes += text_capacity(config) +
                 libzstd_memory(libzstd_level(config->level), config->chunk_size);
    return bytes + (config->frames && !config->level ? STAMP_USER_BYTES : 0);
}

static bool need_buffer(uint8_t **buffer, size_t size, struct error *error) {
    if (!*buffer)
        *buffer = large_buffer_new(size);
    return *buffer || fail_memory(error);
}

static bool need_enumerator(struct worker *worker, struct error *error) {
    if (!worker->enumerator)
        worker->enumerator = enumerator_new(instruction_set_at(0));
    return worker->enumerator || fail_memory(error);
}

static bool is_for_gpu(const struct worker *worker, const struct chunk *chunk) {
    return worker->config->gpu && !chunk->ragged;
}

/* Has a buffer pinned before the GPU first writes to it. */
static bool ready_for_text(struct worker *worker, const struct chunk *chunk, uint8_t *buffer,
                           size_t size, bool *pinned, struct error *error) {
    if (!is_for_gpu(worker, chunk))
        return need_enumerator(worker, error);
    if (!worker->stream)
        worker->stream = gpu_stream_new(worker->config->gpu, text_capacity(worker->config), error);
    if (worker->stream && !*pinned)
        *pinned = gpu_pin(worker->stream, buffer, size, error);
    return worker->stream && *pinned;
}

static bool make_text(struct worker *worker, const struct chunk *chunk, uint8_t *out,
                      struct error *error) {
    if (is_for_gpu(worker, chunk))
        return gpu_text(worker->stream, chunk, out, error);
    enumerate_text(worker->enumerator, chunk, out);
    return true;
}

static bool make_own_text(struct worker *worker, const struct chunk *chunk, struct error *error) {
    const size_t size = text_capacity(worker->config);
    return need_buffer(&worker->text, size, error) &&
           ready_for_text(worker, chunk, worker->text, size, &worker->text_pinned, error) &&
           make_text(worker, chunk, worker->text, error);
}

/* Returns the frame's size, or 0 on failure. */
static size_t compress(struct worker *worker, const struct chunk *chunk, uint8_t *out,
                       struct error *error) {
    const struct worker_config *config = worker->config;
    if (!worker->compressor)
        worker->compressor = libzstd_new(libzstd_level(config->level), config->checksums, error);
    if (!worker->compressor || !make_own_text(worker, chunk, error))
        return 0;
    return libzstd_frame(worker->compressor, config->checksums,
                         (struct bytes){worker->text, chunk->text_bytes}, out, error);
}

/* One chunk's output, in the making. */
struct product {
    uint8_t *out;
    size_t room, size;
    bool is_direct;
};

/* Sets `size` to that of the whole frame, though its checksum is not yet written. */
static enum direct_outcome stamp_frame(struct worker *worker, const struct chunk *chunk,
                                       struct product *frame) {
    const bool checksums = worker->config->checksums;
    const size_t overhead =
        checksums ? FRAME_HEADER_BYTES + FRAME_CHECKSUM_BYTES : FRAME_HEADER_BYTES;
    if (frame->room < overhead)
        return DIRECT_HOPELESS;
    uint8_t *blocks = frame_write_header(frame->out, chunk->text_bytes, checksums);
    /* Never more than the text: 7-Zip refuses a block that is larger than its frame's content. */
    const enum direct_outcome outcome =
        direct_encode(&worker->direct, chunk, blocks,
                      MIN(chunk->text_bytes, frame->room - overhead), &frame->size);
    frame->size += overhead;
    return outcome;
}

/* The checksum comes from an enumerator, which shares nothing with the parse. Every decoder that
 * checks it thereby checks the direct encoder too. */
static bool seal(struct worker *worker, const struct chunk *chunk, uint8_t *frame_end,
                 struct error *error) {
    if (!worker->config->checksums)
        return true;
    if (!chunk->has_checksum && !need_enumerator(worker, error))
        return false;
    put_le(frame_end - FRAME_CHECKSUM_BYTES,
           chunk->has_checksum ? chunk->checksum : enumerate_checksum(worker->enumerator, chunk),
           FRAME_CHECKSUM_BYTES);
    return true;
}

/* The choice of encoder depends on the chunk alone: a clear win may go into whatever room there is,
 * and any other outcome counts only if there was room for the worst. */
static enum fit make_frame(struct worker *worker, const struct chunk *chunk, struct product *frame,
                           struct error *error) {
    enum direct_outcome outcome = DIRECT_HOPELESS;
    if (!worker->config->level && direct_is_worth_trying(chunk))
        outcome = stamp_frame(worker, chunk, frame);
    if (outcome == DIRECT_HOPELESS || outcome == DIRECT_DOUBTFUL) {
        if (frame->room < output_bound(chunk->text_bytes))
            return FIT_NO_ROOM;
        const size_t size = compress(worker, chunk, frame->out, error);
        if (outcome == DIRECT_HOPELESS || size <= frame->size) {
            frame->size = size;
            return size ? FIT_ADDED : FIT_FAILED;
        }
        outcome = stamp_frame(worker, chunk, frame);
    }
    frame->is_direct = true;
    const bool sealed = outcome == DIRECT_OUT_OF_MEMORY
                            ? fail_memory(error)
                            : seal(worker, chunk, frame->out + frame->size, error);
    return sealed ? FIT_ADDED : FIT_FAILED;
}

static enum fit make_plain(struct worker *worker, const struct chunk *chunk,
                           struct output_buffer *buffer, struct product *text,
                           struct error *error) {
    if (text->room < output_bound(chunk->text_bytes))
        return FIT_NO_ROOM;
    text->size = chunk->text_bytes;
    return ready_for_text(worker, chunk, buffer->data, buffer->capacity, &buffer->pinned, error) &&
                   make_text(worker, chunk, text->out, error)
               ? FIT_ADDED
               : FIT_FAILED;
}

enum fit worker_add(struct worker *worker, const struct chunk *chunk, struct output_buffer *buffer,
                    struct error *error) {
    struct output_counts *counts = &buffer->counts;
    if (!need_buffer(&buffer->data, buffer->capacity, error))
        return FIT_FAILED;
    struct product product = {.out = buffer->data + counts->bytes,
                              .room = buffer->capacity - counts->bytes};
    const enum fit fit = worker->config->frames
                             ? make_frame(worker, chunk, &product, error)
                             : make_plain(worker, chunk, buffer, &product, error);
    if (fit != FIT_ADDED)
        return fit;

    seek_entry_write(buffer->seek_entries + counts->chunks++ * SEEK_ENTRY_BYTES, product.size,
                     chunk->text_bytes);
    counts->lines += chunk->lines;
    counts->text_bytes += chunk->text_bytes;
    counts->direct_text_bytes += product.is_direct ? chunk->text_bytes : 0;
    counts->bytes += product.size;
    return FIT_ADDED;
}
