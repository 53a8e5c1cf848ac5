#include "run/worker.h"

#include "run/system.h"

#include <stdlib.h>

void worker_init(struct worker *worker, const struct orders *orders) {
    *worker = (struct worker){.orders = orders, .shapes.cache = orders->shapes};
    worker->direct.shapes = shape_user_source(&worker->shapes);
}

void worker_leave_gpu(struct worker *worker) {
    gpu_stream_free(worker->stream);
    worker->stream = NULL;
}

void worker_destroy(struct worker *worker) {
    enumerator_free(worker->enumerator);
    free(worker->text);
    ZSTD_freeCCtx(worker->compressor);
    shape_user_destroy(&worker->shapes);
    direct_encoder_free(&worker->direct);
}

static size_t text_capacity(const struct orders *orders) {
    return chunk_text_bound(orders->chunk_size) + VECTOR_SLACK;
}

size_t worker_memory(const struct orders *orders, bool on_gpu) {
    size_t bytes = on_gpu ? GPU_STREAM_BYTES : ENUMERATOR_BYTES;
    if (orders->frames)
        bytes += text_capacity(orders) +
                 libzstd_memory(libzstd_level(orders->level), orders->chunk_size);
    return bytes + (orders->frames && !orders->level ? SHAPE_USER_BYTES : 0);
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
    return worker->orders->gpu && !chunk->ragged;
}

/* Has a buffer pinned before the GPU first writes to it. */
static bool ready_for_text(struct worker *worker, const struct chunk *chunk, uint8_t *buffer,
                           size_t size, bool *pinned, struct error *error) {
    if (!is_for_gpu(worker, chunk))
        return need_enumerator(worker, error);
    if (!worker->stream)
        worker->stream = gpu_stream_new(worker->orders->gpu, text_capacity(worker->orders), error);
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
    const size_t size = text_capacity(worker->orders);
    return need_buffer(&worker->text, size, error) &&
           ready_for_text(worker, chunk, worker->text, size, &worker->text_pinned, error) &&
           make_text(worker, chunk, worker->text, error);
}

/* Returns the frame's size, or 0 on failure. */
static size_t compress(struct worker *worker, const struct chunk *chunk, uint8_t *out,
                       struct error *error) {
    const struct orders *orders = worker->orders;
    if (!worker->compressor)
        worker->compressor = libzstd_new(libzstd_level(orders->level), orders->checksums, error);
    if (!worker->compressor || !make_own_text(worker, chunk, error))
        return 0;
    return libzstd_frame(worker->compressor, orders->checksums,
                         (struct bytes){worker->text, chunk->text_bytes}, out, error);
}

/* One chunk's output, in the making. */
struct product {
    uint8_t *out;
    size_t room, size;
    bool is_direct;
};

/* Sets `size` to that of the whole frame, though its checksum is not yet written. */
static enum direct_outcome stamp(struct worker *worker, const struct chunk *chunk,
                                 struct product *frame) {
    const bool checksums = worker->orders->checksums;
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
    if (!worker->orders->checksums)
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
    if (!worker->orders->level && direct_is_worth_trying(chunk))
        outcome = stamp(worker, chunk, frame);
    if (outcome == DIRECT_HOPELESS || outcome == DIRECT_DOUBTFUL) {
        if (frame->room < load_bound(chunk->text_bytes))
            return FIT_NO_ROOM;
        const size_t size = compress(worker, chunk, frame->out, error);
        if (outcome == DIRECT_HOPELESS || size <= frame->size) {
            frame->size = size;
            return size ? FIT_ADDED : FIT_FAILED;
        }
        outcome = stamp(worker, chunk, frame);
    }
    frame->is_direct = true;
    const bool sealed = outcome == DIRECT_OUT_OF_MEMORY
                            ? fail_memory(error)
                            : seal(worker, chunk, frame->out + frame->size, error);
    return sealed ? FIT_ADDED : FIT_FAILED;
}

static enum fit make_plain(struct worker *worker, const struct chunk *chunk, struct load *load,
                           struct product *text, struct error *error) {
    if (text->room < load_bound(chunk->text_bytes))
        return FIT_NO_ROOM;
    text->size = chunk->text_bytes;
    return ready_for_text(worker, chunk, load->data, load->capacity, &load->pinned, error) &&
                   make_text(worker, chunk, text->out, error)
               ? FIT_ADDED
               : FIT_FAILED;
}

enum fit worker_add(struct worker *worker, const struct chunk *chunk, struct load *load,
                    struct error *error) {
    struct contents *contents = &load->contents;
    if (!need_buffer(&load->data, load->capacity, error))
        return FIT_FAILED;
    struct product product = {.out = load->data + contents->bytes,
                              .room = load->capacity - contents->bytes};
    const enum fit fit = worker->orders->frames ? make_frame(worker, chunk, &product, error)
                                                : make_plain(worker, chunk, load, &product, error);
    if (fit != FIT_ADDED)
        return fit;

    seek_entry_write(load->seek_entries + contents->chunks++ * SEEK_ENTRY_BYTES, product.size,
                     chunk->text_bytes);
    contents->lines += chunk->lines;
    contents->text_bytes += chunk->text_bytes;
    contents->direct_text_bytes += product.is_direct ? chunk->text_bytes : 0;
    contents->bytes += product.size;
    return FIT_ADDED;
}
