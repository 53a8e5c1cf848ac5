#include "pipeline/worker.h"

#include "core/hash.h"
#include "core/pages.h"
#include "plan/shuffled_text.h"

#include <stdlib.h>

static size_t text_capacity(const struct output_rules *output) {
    return chunk_text_bound(output->chunk_size) + VECTOR_SLACK;
}

/* Even with a GPU, the CPU makes the text for trials, and that of a job with too many lines. */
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

static bool gpu_makes_text(const struct worker *worker) {
    return worker->gpu && worker->gpu->makes_text;
}

static bool make_text_on_cpu(struct worker *worker, const struct chunk *chunk, uint8_t *out,
                             struct bytes *text, struct error *error) {
    *text = (struct bytes){out, chunk->text_bytes};
    if (chunk->is_shuffled)
        return need_catalog_reader(worker, shuffled_catalog(chunk), error) &&
               write_shuffled_text(worker->catalog_reader, chunk, out, &text->size, error);
    return need_enumerator(worker, error) && enumerate_text(worker->enumerator, chunk, out, error);
}

/* A buffer that text goes into, from `used` on. */
struct text_buffer {
    uint8_t *data;
    size_t used, capacity;
    bool *is_pinned;
};

/* The text may be further on in the buffer, if an earlier trip to the GPU has brought it. */
static bool make_text(struct worker *worker, const struct chunk *chunk, struct text_buffer buffer,
                      struct bytes *text, struct error *error) {
    uint8_t *out = buffer.data + buffer.used;
    if (gpu_makes_text(worker)) {
        if (gpu_trip_needs_reader(worker->gpu) &&
            !need_catalog_reader(worker, worker->gpu->catalog, error))
            return false;
        if (!*buffer.is_pinned)
            gpu_pin(worker->gpu->gpu, buffer.data, buffer.capacity);
        *buffer.is_pinned = true;
        const struct trip_request request = {chunk, out, buffer.capacity - buffer.used,
                                             worker->catalog_reader};
        if (gpu_trip_text(&worker->trip, worker->gpu, request, text, error))
            return true;
        if (!gpu_owner_give_up(worker->gpu, error))
            return false;
    }
    return make_text_on_cpu(worker, chunk, out, text, error);
}

static bool make_own_text(struct worker *worker, const struct chunk *chunk, struct bytes *text,
                          struct error *error) {
    const size_t capacity = text_capacity(worker->output);
    return need_buffer(&worker->text, capacity, error) &&
           make_text(worker, chunk,
                     (struct text_buffer){worker->text, 0, capacity, &worker->text_is_pinned}, text,
                     error);
}

static enum output_status add_text(struct worker *worker, const struct chunk *chunk,
                                   struct output_buffer *buffer, struct chunk_output *slot,
                                   struct error *error) {
    if (slot->room < output_bound(chunk->text_bytes))
        return OUTPUT_NEEDS_ROOM;
    const struct text_buffer to = {buffer->data, buffer->counts.bytes, buffer->capacity,
                                   &buffer->is_pinned};
    struct bytes text = {0};
    const bool made = make_text(worker, chunk, to, &text, error);
    slot->size = slot->text_bytes = text.size;
    return made ? OUTPUT_WRITTEN : OUTPUT_FAILED;
}

/* ---- The encoder's source */

/* The start of a chunk is too little to send to a GPU for. */
static bool text_for_encoder(void *self, const struct chunk *chunk, size_t wanted_bytes,
                             struct bytes *text, struct error *error) {
    struct worker *worker = self;
    if (wanted_bytes >= chunk->text_bytes)
        return make_own_text(worker, chunk, text, error);
    worker->trip.count = 0; /* its text is about to be overwritten */
    if (!need_buffer(&worker->text, text_capacity(worker->output), error))
        return false;
    *text = (struct bytes){worker->text, wanted_bytes};
    return need_enumerator(worker, error) &&
           enumerate_start(worker->enumerator, chunk, worker->text, wanted_bytes, error);
}

static bool checksum_for_encoder(void *self, const struct chunk *chunk, uint32_t *checksum,
                                 struct error *error) {
    struct worker *worker = self;
    if (!gpu_makes_text(worker))
        return need_enumerator(worker, error) &&
               enumerate_checksum(worker->enumerator, chunk, checksum, error);
    struct bytes text;
    if (!make_own_text(worker, chunk, &text, error))
        return false;
    *checksum = (uint32_t)XXH64(text.data, text.size, 0);
    return true;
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
    expander_destroy(&worker->expander);
    free(worker->text);
    encoder_destroy(&worker->encoder);
}

enum output_status worker_add(struct worker *worker, struct chunk *chunk,
                              struct output_buffer *buffer, struct error *error) {
    struct output_counts *counts = &buffer->counts;
    if (!need_buffer(&buffer->data, buffer->capacity, error) ||
        (!gpu_makes_text(worker) && !expand_chunk(&worker->expander, chunk, worker->stop, error)))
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
