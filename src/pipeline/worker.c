#include "pipeline/worker.h"

#include "core/pages.h"

#include <stdlib.h>

/* A trial of libzstd takes this part of a chunk, within these sizes. A chunk too small for one
 * takes little time either way. */
enum { TRIAL_PARTS = 16, TRIAL_MIN_BYTES = 16 << 10, TRIAL_MAX_BYTES = 128 << 10 };

void worker_init(struct worker *worker, const struct output_rules *output,
                 struct stamp_cache *stamps, const struct stop *stop) {
    *worker =
        (struct worker){.output = output, .stop = stop, .stamps = {stamps, .builder.stop = stop}};
    worker->direct.stamps = stamp_user_source(&worker->stamps);
}

void worker_join_gpu(struct worker *worker, struct gpu *gpu) {
    worker->uses_gpu = true;
    worker->gpu = gpu;
}

void worker_leave_gpu(struct worker *worker) {
    gpu_stream_free(worker->stream);
    worker->stream = NULL;
    worker->uses_gpu = false;
}

void worker_destroy(struct worker *worker) {
    enumerator_free(worker->enumerator);
    free(worker->text);
    ZSTD_freeCCtx(worker->compressor);
    stamp_user_destroy(&worker->stamps);
    direct_encoder_free(&worker->direct);
}

static size_t text_capacity(const struct output_rules *output) {
    return chunk_text_bound(output->chunk_size) + VECTOR_SLACK;
}

size_t worker_memory(const struct output_rules *output, bool uses_gpu) {
    size_t bytes = uses_gpu ? GPU_STREAM_BYTES : ENUMERATOR_BYTES;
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

static bool is_for_gpu(const struct worker *worker, const struct chunk *chunk) {
    return worker->uses_gpu && !chunk->ragged;
}

/* Gets the chunk's back end ready. The GPU needs the buffer to be pinned, once. */
static bool prepare_text(struct worker *worker, const struct chunk *chunk, uint8_t *buffer,
                         size_t size, bool *is_pinned, struct error *error) {
    if (!is_for_gpu(worker, chunk))
        return need_enumerator(worker, error);
    if (!worker->stream)
        worker->stream = gpu_stream_new(worker->gpu, text_capacity(worker->output), error);
    if (worker->stream && !*is_pinned)
        *is_pinned = gpu_pin(worker->stream, buffer, size, error);
    return worker->stream && *is_pinned;
}

static bool make_text(struct worker *worker, const struct chunk *chunk, uint8_t *out,
                      struct error *error) {
    if (is_for_gpu(worker, chunk))
        return gpu_text(worker->stream, chunk, out, error);
    return enumerate_text(worker->enumerator, chunk, out, error);
}

/* Where one chunk's output goes, and what has been put there. */
struct slot {
    uint8_t *out;
    size_t room, size;
    bool is_direct;
};

static enum add_result add_text(struct worker *worker, const struct chunk *chunk,
                                struct output_buffer *buffer, struct slot *slot,
                                struct error *error) {
    if (slot->room < output_bound(chunk->text_bytes))
        return CHUNK_NEEDS_ROOM;
    slot->size = chunk->text_bytes;
    const bool made =
        prepare_text(worker, chunk, buffer->data, buffer->capacity, &buffer->is_pinned, error) &&
        make_text(worker, chunk, slot->out, error);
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
    const size_t capacity = text_capacity(output);
    if (!need_compressor(worker, error) ||
        !prepare_text(worker, chunk, worker->text, capacity, &worker->text_is_pinned, error) ||
        !make_text(worker, chunk, worker->text, error))
        return false;
    const struct libzstd_job job = {
        output->level, output->has_checksums, {worker->text, chunk->text_bytes}};
    slot->size = libzstd_frame(worker->compressor, job, slot->out, worker->stop, error);
    return slot->size != 0;
}

struct direct_attempt {
    bool was_made; /* if not, the rest is unset */
    enum direct_status status;
    struct direct_blocks blocks;
    size_t frame_bytes; /* with the checksum, which is not yet written */
};

static struct direct_attempt attempt_direct(struct worker *worker, const struct chunk *chunk,
                                            const struct slot *slot, struct error *error) {
    const bool has_checksum = worker->output->has_checksums;
    const size_t overhead = FRAME_HEADER_BYTES + (has_checksum ? (size_t)FRAME_CHECKSUM_BYTES : 0);
    struct direct_attempt attempt = {0};
    if (!worker->output->allows_direct || !direct_is_worth_trying(chunk) || slot->room < overhead)
        return attempt;
    uint8_t *blocks = frame_write_header(slot->out, chunk->text_bytes, has_checksum);
    /* Never more than the text: 7-Zip refuses a block that is larger than its frame's content. */
    const size_t capacity = MIN(chunk->text_bytes, slot->room - overhead);
    attempt.was_made = true;
    attempt.status =
        direct_encode(&worker->direct, chunk, blocks, capacity, &attempt.blocks, error);
    attempt.frame_bytes = attempt.blocks.size + overhead;
    return attempt;
}

/* The checksum is of text from an enumerator, which knows nothing of the parse. Every decoder that
 * checks it thereby checks the direct encoder too. */
static bool finish_direct(struct worker *worker, const struct chunk *chunk, struct slot *slot,
                          size_t frame_bytes, struct error *error) {
    slot->size = frame_bytes;
    slot->is_direct = true;
    if (!worker->output->has_checksums)
        return true;
    uint32_t checksum = chunk->checksum;
    if (!chunk->has_checksum && !(need_enumerator(worker, error) &&
                                  enumerate_checksum(worker->enumerator, chunk, &checksum, error)))
        return false;
    put_le(slot->out + frame_bytes - FRAME_CHECKSUM_BYTES, checksum, FRAME_CHECKSUM_BYTES);
    return true;
}

/* What libzstd would make of the whole chunk, if it did no better than on the first `size` bytes.
 */
static bool try_libzstd(struct worker *worker, const struct chunk *chunk, size_t size,
                        uint64_t *bytes, struct error *error) {
    if (!need_compressor(worker, error) || !need_enumerator(worker, error) ||
        !enumerate_start(worker->enumerator, chunk, worker->text, size, error))
        return false;
    const struct libzstd_job job = {
        worker->output->level, worker->output->has_checksums, {worker->text, size}};
    *bytes = libzstd_frame(worker->compressor, job, worker->text + size, worker->stop, error) *
             chunk->text_bytes / size;
    return *bytes != 0;
}

/* It does worse at the start of a chunk than it will later, so the direct frame has to win by a
 * margin: a wide one on a very short trial, or else a narrow one on a longer. */
static bool libzstd_would_win(struct worker *worker, const struct chunk *chunk, size_t direct_bytes,
                              bool *would_win, struct error *error) {
    const size_t size = MIN(chunk->text_bytes / TRIAL_PARTS, (size_t)TRIAL_MAX_BYTES);
    uint64_t searched = 0;
    *would_win = true;
    if (chunk->text_bytes < 2 * (size_t)TRIAL_MIN_BYTES)
        return true;
    if (!try_libzstd(worker, chunk, TRIAL_MIN_BYTES, &searched, error) ||
        (searched < 3 * direct_bytes && size > TRIAL_MIN_BYTES &&
         !try_libzstd(worker, chunk, size, &searched, error)))
        return false;
    /* Text that takes so few bits has repeats which only the whole chunk would show. */
    const bool is_regular = direct_bytes < chunk->lines;
    *would_win = searched < direct_bytes + direct_bytes / (is_regular ? 2 : 7);
    return true;
}

/* The choice of encoder must depend on the chunk alone, and not on the room that happens to be
 * left. So libzstd gets a chunk only once there is room for any frame. */
static enum add_result add_frame(struct worker *worker, const struct chunk *chunk,
                                 struct slot *slot, struct error *error) {
    const struct direct_attempt attempt = attempt_direct(worker, chunk, slot, error);
    bool is_for_libzstd = !attempt.was_made || attempt.status == DIRECT_GAVE_UP;
    if (!is_for_libzstd &&
        (attempt.status == DIRECT_FAILED ||
         (!attempt.blocks.is_clear_win &&
          !libzstd_would_win(worker, chunk, attempt.frame_bytes, &is_for_libzstd, error))))
        return CHUNK_FAILED;
    if (is_for_libzstd && slot->room < output_bound(chunk->text_bytes))
        return CHUNK_NEEDS_ROOM;
    const bool added = is_for_libzstd
                           ? write_by_libzstd(worker, chunk, slot, error)
                           : finish_direct(worker, chunk, slot, attempt.frame_bytes, error);
    return added ? CHUNK_ADDED : CHUNK_FAILED;
}

enum add_result worker_add(struct worker *worker, const struct chunk *chunk,
                           struct output_buffer *buffer, struct error *error) {
    struct output_counts *counts = &buffer->counts;
    if (!need_buffer(&buffer->data, buffer->capacity, error))
        return CHUNK_FAILED;
    struct slot slot = {.out = buffer->data + counts->bytes,
                        .room = buffer->capacity - counts->bytes};
    const bool is_frame = worker->output->form == FORM_FRAMES;
    const enum add_result result = is_frame ? add_frame(worker, chunk, &slot, error)
                                            : add_text(worker, chunk, buffer, &slot, error);
    if (result != CHUNK_ADDED)
        return result;

    if (is_frame)
        frame_entry_write(buffer->entries + counts->chunks * FRAME_ENTRY_BYTES,
                          (struct frame_entry){(uint32_t)slot.size, chunk->text_bytes, chunk->lines,
                                               frame_hash((struct bytes){slot.out, slot.size})});
    counts->chunks++;
    counts->lines += chunk->lines;
    counts->text_bytes += chunk->text_bytes;
    counts->direct_text_bytes += slot.is_direct ? chunk->text_bytes : 0;
    counts->bytes += slot.size;
    return CHUNK_ADDED;
}
