#include "pipeline/worker.h"

#include "core/hash.h"
#include "core/pages.h"
#include "encode/choice.h"
#include "plan/shuffled_text.h"

#include <stdlib.h>

void worker_init(struct worker *worker, const struct output_rules *output,
                 struct stamp_cache *stamps, const struct stop *stop) {
    *worker =
        (struct worker){.output = output, .stop = stop, .stamps = {stamps, .builder.stop = stop}};
    worker->direct.stamps = stamp_user_source(&worker->stamps);
}

void worker_destroy(struct worker *worker) {
    enumerator_free(worker->enumerator);
    catalog_reader_free(worker->catalog_reader);
    expander_destroy(&worker->expander);
    free(worker->text);
    ZSTD_freeCCtx(worker->compressor);
    stamp_user_destroy(&worker->stamps);
    direct_encoder_free(&worker->direct);
}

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

/* Where one chunk's output goes, and what has been put there. */
struct slot {
    uint8_t *out;
    size_t room, size, text_bytes;
    bool is_direct;
};

static enum add_result add_text(struct worker *worker, const struct chunk *chunk,
                                struct output_buffer *buffer, struct slot *slot,
                                struct error *error) {
    if (slot->room < output_bound(chunk->text_bytes))
        return CHUNK_NEEDS_ROOM;
    const struct text_buffer to = {buffer->data, buffer->counts.bytes, buffer->capacity,
                                   &buffer->is_pinned};
    struct bytes text = {0};
    const bool made = make_text(worker, chunk, to, &text, error);
    slot->size = slot->text_bytes = text.size;
    return made ? CHUNK_ADDED : CHUNK_FAILED;
}

/* ---- Frames */

static bool need_compressor(struct worker *worker, struct error *error) {
    const struct output_rules *output = worker->output;
    if (!worker->compressor)
        worker->compressor = libzstd_new(output->level, output->has_checksums, error);
    return worker->compressor && need_buffer(&worker->text, text_capacity(output), error);
}

static bool write_by_libzstd(struct worker *worker, const struct chunk *chunk, struct slot *slot,
                             struct error *error) {
    const struct output_rules *output = worker->output;
    struct libzstd_job job = {output->level, output->has_checksums, {0}};
    if (!need_compressor(worker, error) || !make_own_text(worker, chunk, &job.text, error))
        return false;
    slot->text_bytes = job.text.size;
    slot->size = libzstd_frame(worker->compressor, job, slot->out, worker->stop, error);
    return slot->size != 0;
}

/* For a trial. The frame goes after the text, in the same buffer. */
static struct trial_frame compress_from(void *self, const struct chunk *chunk,
                                        const struct piece *first, size_t text_bytes,
                                        struct error *error) {
    struct worker *worker = self;
    worker->trip.count = 0; /* its text is about to be overwritten */
    if (!need_compressor(worker, error) || !need_enumerator(worker, error) ||
        !enumerate_from(worker->enumerator, chunk, first, worker->text, text_bytes, error))
        return (struct trial_frame){0};
    const struct libzstd_job job = {
        worker->output->level, worker->output->has_checksums, {worker->text, text_bytes}};
    uint8_t *frame = worker->text + text_bytes;
    const size_t size = libzstd_frame(worker->compressor, job, frame, worker->stop, error);
    return (struct trial_frame){size, size ? libzstd_first_matches(frame) : 0};
}

static enum choice choose(struct worker *worker, const struct chunk *chunk, struct error *error) {
    if (!worker->output->allows_direct)
        return CHOSE_LIBZSTD;
    return choose_encoder(&worker->direct, (struct rival){compress_from, worker}, chunk,
                          worker->output->chunk_size, error);
}

/* Sets the frame's size, with the checksum, which is not yet written. */
static enum direct_status attempt_direct(struct worker *worker, const struct chunk *chunk,
                                         struct slot *slot, struct error *error) {
    const bool has_checksum = worker->output->has_checksums;
    const size_t overhead = FRAME_HEADER_BYTES + (has_checksum ? (size_t)FRAME_CHECKSUM_BYTES : 0);
    if (slot->room < overhead)
        return DIRECT_GAVE_UP;
    uint8_t *blocks = frame_write_header(slot->out, chunk->text_bytes, has_checksum);
    /* Never more than the text: 7-Zip refuses a block that is larger than its frame's content. */
    size_t size = MIN(chunk->text_bytes, slot->room - overhead);
    const enum direct_status status = direct_encode(&worker->direct, chunk, blocks, &size, error);
    slot->size = size + overhead;
    return status;
}

/* The checksum is of text from an enumerator, which knows nothing of the parse. Every decoder that
 * checks it thereby checks the direct encoder too. */
static bool find_checksum(struct worker *worker, const struct chunk *chunk, uint32_t *checksum,
                          struct error *error) {
    *checksum = chunk->checksum;
    if (chunk->has_checksum)
        return true;
    if (!gpu_makes_text(worker))
        return need_enumerator(worker, error) &&
               enumerate_checksum(worker->enumerator, chunk, checksum, error);
    struct bytes text;
    if (!make_own_text(worker, chunk, &text, error))
        return false;
    *checksum = (uint32_t)XXH64(text.data, text.size, 0);
    return true;
}

static bool finish_direct(struct worker *worker, const struct chunk *chunk, struct slot *slot,
                          struct error *error) {
    slot->is_direct = true;
    if (!worker->output->has_checksums)
        return true;
    uint32_t checksum;
    if (!find_checksum(worker, chunk, &checksum, error))
        return false;
    put_le(slot->out + slot->size - FRAME_CHECKSUM_BYTES, checksum, FRAME_CHECKSUM_BYTES);
    return true;
}

/* The choice of encoder must depend on the chunk alone, and not on the room that happens to be
 * left. So libzstd gets a chunk only once there is room for any frame. */
static enum add_result add_frame(struct worker *worker, const struct chunk *chunk,
                                 struct slot *slot, struct error *error) {
    const enum choice choice = choose(worker, chunk, error);
    if (choice == CHOICE_FAILED)
        return CHUNK_FAILED;
    if (choice == CHOSE_DIRECT) {
        const enum direct_status status = attempt_direct(worker, chunk, slot, error);
        if (status == DIRECT_FAILED)
            return CHUNK_FAILED;
        if (status == DIRECT_OK)
            return finish_direct(worker, chunk, slot, error) ? CHUNK_ADDED : CHUNK_FAILED;
    }
    if (slot->room < output_bound(chunk->text_bytes))
        return CHUNK_NEEDS_ROOM;
    return write_by_libzstd(worker, chunk, slot, error) ? CHUNK_ADDED : CHUNK_FAILED;
}

enum add_result worker_add(struct worker *worker, struct chunk *chunk, struct output_buffer *buffer,
                           struct error *error) {
    struct output_counts *counts = &buffer->counts;
    if (!need_buffer(&buffer->data, buffer->capacity, error) ||
        (!gpu_makes_text(worker) && !expand_chunk(&worker->expander, chunk, worker->stop, error)))
        return CHUNK_FAILED;
    struct slot slot = {.out = buffer->data + counts->bytes,
                        .room = buffer->capacity - counts->bytes,
                        .text_bytes = chunk->text_bytes};
    const bool is_frame = worker->output->form == FORM_FRAMES;
    const enum add_result result = is_frame ? add_frame(worker, chunk, &slot, error)
                                            : add_text(worker, chunk, buffer, &slot, error);
    if (result != CHUNK_ADDED)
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
    return CHUNK_ADDED;
}
