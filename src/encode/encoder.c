#include "encode/encoder.h"

#include "zstd/frame.h"

enum {
    /* libzstd needs a match for nearly every line, and seldom codes one in fewer bits. */
    SURE_BITS_A_LINE = 4,
    /* Enough text to judge by, in a few percent of the time that a full chunk takes. */
    TRIAL_BYTES = 32 << 10,
    TRIAL_PARTS = 8, /* of a small chunk, the trial takes one */
    /* libzstd starts with nothing to copy from, so it does worse in a trial than in a chunk. */
    TRIAL_MARGIN_PERCENT = 30,
};

void encoder_init(struct encoder *encoder, struct frame_rules rules, struct text_source source,
                  struct stamp_cache *stamps, const struct stop *stop) {
    *encoder =
        (struct encoder){rules, source, stop, .direct.stamps = {stamps, .builder.stop = stop}};
}

void encoder_destroy(struct encoder *encoder) {
    direct_encoder_free(&encoder->direct);
    ZSTD_freeCCtx(encoder->compressor);
    buffer_free(&encoder->spare);
}

/* Has libzstd make a frame of the chunk's first `most_bytes`. */
static bool compress(struct encoder *encoder, const struct chunk *chunk, size_t most_bytes,
                     struct chunk_output *frame, struct error *error) {
    struct libzstd_job job = {encoder->rules.level, encoder->rules.has_checksums, {0}};
    if (!encoder->compressor)
        encoder->compressor = libzstd_new(job.level, job.checksum, error);
    if (!encoder->compressor ||
        !encoder->source.text(encoder->source.self, chunk, most_bytes, &job.text, error))
        return false;
    frame->text_bytes = job.text.size = MIN(job.text.size, most_bytes);
    frame->size = libzstd_frame(encoder->compressor, job, frame->out, encoder->stop, error);
    frame->is_direct = false;
    return frame->size != 0;
}

/* The frame's size counts its checksum, which is left to add_checksum(). */
static enum direct_status encode_directly(struct encoder *encoder, const struct chunk *chunk,
                                          struct chunk_output *frame, struct error *error) {
    const bool has_checksum = encoder->rules.has_checksums;
    const size_t overhead = FRAME_HEADER_BYTES + (has_checksum ? (size_t)FRAME_CHECKSUM_BYTES : 0);
    if (frame->room < overhead)
        return DIRECT_GAVE_UP;
    uint8_t *blocks = frame_write_header(frame->out, chunk->text_bytes, has_checksum);
    /* Never more than the text: 7-Zip refuses a block that is larger than its frame's content. */
    size_t size = MIN(chunk->text_bytes, frame->room - overhead);
    const enum direct_status status = direct_encode(&encoder->direct, chunk, blocks, &size, error);
    frame->size = size + overhead;
    frame->text_bytes = chunk->text_bytes;
    frame->is_direct = true;
    return status;
}

/* The checksum is of text from a back end, which knows nothing of the parse. Every decoder that
 * checks it thereby checks the direct encoder too. */
static enum output_status add_checksum(struct encoder *encoder, const struct chunk *chunk,
                                       struct chunk_output *frame, struct error *error) {
    uint32_t checksum = chunk->checksum;
    if (!encoder->rules.has_checksums)
        return OUTPUT_WRITTEN;
    if (!chunk->has_checksum &&
        !encoder->source.checksum(encoder->source.self, chunk, &checksum, error))
        return OUTPUT_FAILED;
    put_le(frame->out + frame->size - FRAME_CHECKSUM_BYTES, checksum, FRAME_CHECKSUM_BYTES);
    return OUTPUT_WRITTEN;
}

/* NULL on failure. */
static uint8_t *spare_room(struct encoder *encoder, size_t size, struct error *error) {
    encoder->spare.size = 0;
    uint8_t *room = buffer_extend(&encoder->spare, size);
    if (!room)
        fail_memory(error);
    return room;
}

/* Steps 2 and 3. */
static bool judge_direct_frame(struct encoder *encoder, const struct chunk *chunk, size_t size,
                               bool *surely_wins, struct error *error) {
    *surely_wins = 8 * size <= (size_t)SURE_BITS_A_LINE * chunk->lines;
    const size_t trial_bytes = MIN(DIVIDE_UP(chunk->text_bytes, TRIAL_PARTS), (size_t)TRIAL_BYTES);
    if (*surely_wins)
        return true;
    struct chunk_output trial = {.out = spare_room(encoder, frame_bound(trial_bytes), error)};
    if (!trial.out || !compress(encoder, chunk, trial_bytes, &trial, error))
        return false;
    const uint64_t likely_size = (uint64_t)trial.size * chunk->text_bytes / trial_bytes;
    *surely_wins = size <= likely_size * (100 - TRIAL_MARGIN_PERCENT) / 100;
    return true;
}

/* Step 4, for a direct frame that has been written. */
static enum output_status keep_smaller(struct encoder *encoder, const struct chunk *chunk,
                                       struct chunk_output *frame, struct error *error) {
    const struct chunk_output direct = *frame;
    uint8_t *copy = spare_room(encoder, direct.size, error);
    if (!copy)
        return OUTPUT_FAILED;
    memcpy(copy, direct.out, direct.size);
    if (!compress(encoder, chunk, chunk->text_bytes, frame, error))
        return OUTPUT_FAILED;
    if (frame->size <= direct.size)
        return OUTPUT_WRITTEN;
    memcpy(direct.out, copy, direct.size);
    *frame = direct;
    return add_checksum(encoder, chunk, frame, error);
}

enum output_status encode_frame(struct encoder *encoder, const struct chunk *chunk,
                                struct chunk_output *frame, struct error *error) {
    const enum direct_status status = encoder->rules.allows_direct && chunk_has_large_pieces(chunk)
                                          ? encode_directly(encoder, chunk, frame, error)
                                          : DIRECT_GAVE_UP;
    bool surely_wins = false;
    if (status == DIRECT_FAILED ||
        (status == DIRECT_OK &&
         !judge_direct_frame(encoder, chunk, frame->size, &surely_wins, error)))
        return OUTPUT_FAILED;
    if (surely_wins)
        return add_checksum(encoder, chunk, frame, error);

    /* The room that happens to be left must not sway the choice. */
    if (frame->room < frame_bound(chunk->text_bytes))
        return OUTPUT_NEEDS_ROOM;
    if (status == DIRECT_OK)
        return keep_smaller(encoder, chunk, frame, error);
    return compress(encoder, chunk, chunk->text_bytes, frame, error) ? OUTPUT_WRITTEN
                                                                     : OUTPUT_FAILED;
}
