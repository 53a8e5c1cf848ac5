#include "run/worker.h"

#include "core/hash.h"
#include "core/system.h"
#include "plan/drawn.h"

#include <stdlib.h>

static size_t text_capacity(const struct output_rules *output) {
    return chunk_text_bound(output->chunk_size) + VECTOR_SLACK;
}

/* Even with a GPU, the CPU makes the text for trials, and any that the GPU declines. */
size_t worker_memory(const struct output_rules *output, bool uses_gpu) {
    size_t bytes = ENUMERATOR_BYTES + (uses_gpu ? GPU_STREAM_BYTES : 0);
    if (output->form == FORM_FRAMES)
        bytes += text_capacity(output) + libzstd_memory(output->level, output->chunk_size);
    return bytes + (output->allows_direct ? STAMP_USER_BYTES : 0);
}

/* ---- Text */

static bool need_buffer(uint8_t **buffer, size_t size, struct error *error) {
    if (!*buffer)
        *buffer = large_buffer_new(size);
    return *buffer || fail_memory(error);
}

static bool need_enumerator(struct worker *worker, struct error *error) {
    if (!worker->enumerator)
        worker->enumerator = enumerator_new(instruction_set_at(0), worker->stop);
    return worker->enumerator || fail_memory(error);
}

static bool need_catalog_reader(struct worker *worker, const struct catalog *catalog,
                                struct error *error) {
    if (!worker->catalog_reader)
        worker->catalog_reader = catalog_reader_new(catalog, worker->stop);
    return worker->catalog_reader || fail_memory(error);
}

static bool make_text_on_cpu(struct worker *worker, const struct chunk *chunk, uint8_t *out,
                             struct bytes *text, struct error *error) {
    *text = (struct bytes){out, chunk->text_bytes};
    if (chunk->is_drawn)
        return need_catalog_reader(worker, drawn_catalog(chunk), error) &&
               write_drawn_text(worker->catalog_reader, chunk, out, &text->size, error);
    return need_enumerator(worker, error) && enumerate_text(worker->enumerator, chunk, out, error);
}

static enum gpu_outcome make_text_on_gpu(struct worker *worker, const struct chunk *chunk,
                                         struct text_buffer buffer, struct bytes *text,
                                         struct error *error) {
    return worker->gpu ? gpu_make_text(worker->gpu, &worker->trip, chunk, buffer, text, error)
                       : GPU_DECLINED;
}

static bool make_text(struct worker *worker, const struct chunk *chunk, struct text_buffer buffer,
                      struct bytes *text, struct error *error) {
    const enum gpu_outcome outcome = make_text_on_gpu(worker, chunk, buffer, text, error);
    return outcome == GPU_DECLINED
               ? make_text_on_cpu(worker, chunk, buffer.data + buffer.used, text, error)
               : outcome == GPU_DONE;
}

static enum output_status add_text(struct worker *worker, const struct chunk *chunk,
                                   struct output_buffer *buffer, struct chunk_output *slot,
                                   struct error *error) {
    if (slot->room < chunk->text_bytes + VECTOR_SLACK)
        return OUTPUT_NEEDS_ROOM;
    const struct text_buffer to = {buffer->data, buffer->counts.bytes, buffer->capacity,
                                   &buffer->is_pinned};
    struct bytes text = {0};
    const bool made = make_text(worker, chunk, to, &text, error);
    slot->size = slot->text_bytes = text.size;
    return made ? OUTPUT_WRITTEN : OUTPUT_FAILED;
}

/* ---- The encoder's source */

/* The buffer's `data` is NULL on failure. */
static struct text_buffer own_buffer(struct worker *worker, struct error *error) {
    const size_t capacity = text_capacity(worker->output);
    need_buffer(&worker->text, capacity, error);
    return (struct text_buffer){worker->text, 0, capacity, &worker->text_is_pinned};
}

/* A trial's text is too small to repay a trip to the GPU. */
static bool text_for_encoder(void *self, const struct chunk *chunk, size_t wanted_bytes,
                             struct bytes *text, struct error *error) {
    struct worker *worker = self;
    const struct text_buffer buffer = own_buffer(worker, error);
    if (!buffer.data)
        return false;
    if (wanted_bytes >= chunk->text_bytes)
        return make_text(worker, chunk, buffer, text, error);
    worker->trip.count = 0; /* its text is about to be overwritten */
    *text = (struct bytes){buffer.data, wanted_bytes};
    return need_enumerator(worker, error) &&
           enumerate_start(worker->enumerator, chunk, buffer.data, wanted_bytes, error);
}

static bool checksum_for_encoder(void *self, const struct chunk *chunk, uint32_t *checksum,
                                 struct error *error) {
    struct worker *worker = self;
    const struct text_buffer buffer = own_buffer(worker, error);
    struct bytes text;
    const enum gpu_outcome outcome =
        buffer.data ? make_text_on_gpu(worker, chunk, buffer, &text, error) : GPU_FAILED;
    if (outcome == GPU_DECLINED)
        return need_enumerator(worker, error) &&
               enumerate_checksum(worker->enumerator, chunk, checksum, error);
    if (outcome == GPU_DONE)
        *checksum = (uint32_t)XXH64(text.data, text.size, 0);
    return outcome == GPU_DONE;
}

/* ---- The worker */

void worker_init(struct worker *worker, const struct output_rules *output,
                 struct stamp_cache *stamps, const struct stop *stop) {
    *worker = (struct worker){.output = output, .stop = stop};
    encoder_init(&worker->encoder,
                 (struct frame_rules){output->allows_direct, output->has_checksums, output->level},
                 (struct text_source){text_for_encoder, checksum_for_encoder, worker}, stamps,
                 stop);
}

void worker_destroy(struct worker *worker) {
    enumerator_free(worker->enumerator);
    catalog_reader_free(worker->catalog_reader);
    free(worker->text);
    encoder_destroy(&worker->encoder);
}

enum output_status worker_add(struct worker *worker, const struct chunk *chunk,
                              struct output_buffer *buffer, struct error *error) {
    struct output_counts *counts = &buffer->counts;
    if (!need_buffer(&buffer->data, buffer->capacity, error))
        return OUTPUT_FAILED;
    struct chunk_output slot = {.out = buffer->data + counts->bytes,
                                .room = buffer->capacity - counts->bytes,
                                .text_bytes = chunk->text_bytes};
    const bool is_frame = worker->output->form == FORM_FRAMES;
    const enum output_status result = is_frame ? encode_frame(&worker->encoder, chunk, &slot, error)
                                               : add_text(worker, chunk, buffer, &slot, error);
    if (result != OUTPUT_WRITTEN)
        return result;

    if (is_frame)
        frame_entry_write(buffer->entries + counts->chunks * FRAME_ENTRY_BYTES,
                          (struct frame_entry){(uint32_t)slot.size, (uint32_t)slot.text_bytes,
                                               chunk->lines,
                                               frame_hash((struct bytes){slot.out, slot.size})});
    counts->chunks++;
    counts->lines += chunk->lines;
    counts->text_bytes += slot.text_bytes;
    counts->direct_text_bytes += slot.is_direct ? chunk->text_bytes : 0;
    counts->bytes += slot.size;
    return OUTPUT_WRITTEN;
}
