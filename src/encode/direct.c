#include "encode/direct.h"

#include "core/frame.h"
#include "encode/odds.h"

/* The encoders are compared after each such part of a chunk, so that a loser stops early. */
enum { PROBE_PARTS = 8 };

/* A job's sections go through their takes for each affix, so a piece borrows from the last one
 * with its take. Takes this far apart share a place, which only loses a chance. */
enum { REMEMBERED_TAKES = 16 };

struct placed_piece {
    const struct piece *piece; /* NULL if there is none */
    uint32_t position;         /* in the chunk's text */
};

struct frame_draft {
    const struct chunk *chunk;
    const struct rival *rival;
    const uint8_t *start;
    uint8_t *out, *end;   /* the room that is left */
    uint8_t *last_header; /* of the last block so far */
    struct match repeat;  /* text that repeats earlier pieces, not yet written */
    struct error *error;

    /* Of the pieces so far. */
    uint32_t text_bytes;
    size_t handicap;
    uint64_t clear_win_bits; /* for those that are not copies of earlier ones */
    struct placed_piece last_with_take[REMEMBERED_TAKES];

    bool has_few_ruled_lines;  /* then a poor parse of those is better than none */
    const struct piece *piece; /* in hand */
    uint32_t probed_text_bytes;
    enum direct_status verdict;
};

void direct_encoder_free(struct direct_encoder *encoder) {
    table_free(&encoder->piece_ends);
    blocks_free(&encoder->repeats);
}

static enum direct_status out_of_memory(const struct frame_draft *draft) {
    fail_memory(draft->error);
    return DIRECT_FAILED;
}

/* NULL if there is no room. */
static uint8_t *reserve(struct frame_draft *draft, size_t size, size_t last_header) {
    uint8_t *blocks = draft->out;
    if (size > (size_t)(draft->end - blocks))
        return NULL;
    draft->out += size;
    draft->last_header = blocks + last_header;
    return blocks;
}

static enum direct_status flush_repeat(struct direct_encoder *encoder, struct frame_draft *draft) {
    struct block_writer *writer = &encoder->repeats;
    if (!draft->repeat.length)
        return DIRECT_OK;
    blocks_start(writer);
    blocks_add_match(writer, draft->repeat);
    draft->repeat.length = 0;
    if (!blocks_finish(writer))
        return out_of_memory(draft);
    uint8_t *out = reserve(draft, writer->blocks.size, writer->last_header);
    if (!out)
        return DIRECT_GAVE_UP;
    memcpy(out, writer->blocks.data, writer->blocks.size);
    return DIRECT_OK;
}

/* Judges the chunk by its pieces so far and, if there is more text, the start of the next. */
static enum direct_status compare(struct frame_draft *draft, uint32_t more_text,
                                  size_t more_bytes) {
    const uint64_t bytes = (size_t)(draft->out - draft->start) + draft->handicap + more_bytes;
    const uint64_t text_bytes = draft->text_bytes + more_text;
    if (!draft->rival || bytes * 8 <= draft->clear_win_bits)
        return DIRECT_OK;
    return draft->rival->compare(draft->rival->self,
                                 scale_to_chunk(draft->chunk, bytes, text_bytes), draft->error);
}

static bool passes_probe(void *self, uint32_t more_text, size_t more_bytes) {
    struct frame_draft *draft = self;
    if (draft->text_bytes + more_text >
        draft->probed_text_bytes + draft->chunk->text_bytes / PROBE_PARTS) {
        draft->probed_text_bytes = draft->text_bytes + more_text;
        draft->verdict = compare(draft, more_text, more_bytes);
    }
    return draft->verdict == DIRECT_OK;
}

/* It changes nothing but the verdict, so a stamp from the cache is judged just as a new one is. */
static bool passes_start(void *self, uint32_t text_bytes, size_t block_bytes) {
    struct frame_draft *draft = self;
    const struct piece *piece = draft->piece;
    const uint64_t lines = (uint64_t)piece->lines * text_bytes / piece->text_bytes;
    const size_t handicap = handicap_of(piece, block_bytes);
    if (handicap || block_bytes * 8 > lines * least_bits_a_line(piece))
        draft->verdict = compare(draft, text_bytes, block_bytes + handicap);
    return draft->verdict == DIRECT_OK;
}

/* A copy takes a block, and each length another stamp, so it goes in long steps. */
static uint32_t prefix_to_copy(const struct piece *piece, const struct piece *earlier) {
    enum { STEP = 256 };
    if (piece->is_ruled || earlier->is_ruled)
        return 0;
    const uint32_t most = MIN(piece->prefix_bytes, earlier->prefix_bytes);
    uint32_t bytes = 0;
    while (bytes + STEP <= most &&
           memcmp(piece_labels(piece) + bytes, piece_labels(earlier) + bytes, STEP) == 0)
        bytes += STEP;
    return bytes;
}

static struct borrowing find_borrowing(const struct piece *piece, const struct piece *earlier,
                                       uint32_t offset) {
    if (!earlier)
        return (struct borrowing){0};
    const struct variant variant = variant_of(piece, earlier, offset);
    return (struct borrowing){variant, variant.label_count ? 0 : prefix_to_copy(piece, earlier)};
}

/* NULL if there is none to be had, and the verdict then says why. */
static const struct stamp *find_stamp(struct direct_encoder *encoder, struct frame_draft *draft,
                                      const struct piece *piece, struct borrowing borrowing) {
    const struct parse_judge judge = {piece->is_ruled ? passes_probe : passes_start, draft, 0};
    const bool is_judged = !piece->is_ruled || !draft->has_few_ruled_lines;
    draft->piece = piece;
    const struct stamp_request request = {piece, borrowing, is_judged ? &judge : NULL};
    const struct stamp *stamp = encoder->stamps.get(encoder->stamps.self, request, draft->error);
    if (!stamp)
        draft->verdict = DIRECT_FAILED;
    else if (draft->verdict == DIRECT_OK && stamp->is_unusable)
        draft->verdict = DIRECT_GAVE_UP;
    else if (draft->verdict == DIRECT_OK && stamp->start.text_bytes)
        passes_start(draft, stamp->start.text_bytes, stamp->start.block_bytes);
    return draft->verdict == DIRECT_OK ? stamp : NULL;
}

static enum direct_status add_stamped_piece(struct direct_encoder *encoder,
                                            struct frame_draft *draft, const struct piece *piece) {
    const struct placed_piece last = draft->last_with_take[piece->take % REMEMBERED_TAKES];
    const uint32_t offset = draft->text_bytes - last.position;
    const struct borrowing borrowing = find_borrowing(piece, last.piece, offset);
    draft->repeat = (struct match){borrowing.prefix_bytes, offset}; /* mostly empty */
    const enum direct_status status = flush_repeat(encoder, draft);
    if (status != DIRECT_OK)
        return status;
    const struct stamp *stamp = find_stamp(encoder, draft, piece, borrowing);
    if (!stamp)
        return draft->verdict;
    uint8_t *out = reserve(draft, stamp->block_bytes, stamp->last_header);
    if (!out)
        return DIRECT_GAVE_UP;
    stamp_apply(stamp, piece, out);
    const size_t handicap = handicap_of(piece, stamp->block_bytes);
    draft->handicap += handicap;
    if (!handicap)
        draft->clear_win_bits += (uint64_t)piece->lines * least_bits_a_line(piece);
    return DIRECT_OK;
}

/* `repeat_offset` is the distance back to a piece with the same text, or 0 if there is none. */
static enum direct_status add_piece(struct direct_encoder *encoder, struct frame_draft *draft,
                                    const struct piece *piece, uint32_t repeat_offset) {
    if (!repeat_offset || repeat_offset != draft->repeat.offset) {
        const enum direct_status status = flush_repeat(encoder, draft);
        if (status != DIRECT_OK)
            return status;
    }
    if (!repeat_offset)
        return add_stamped_piece(encoder, draft, piece);
    draft->repeat = (struct match){draft->repeat.length + piece->text_bytes, repeat_offset};
    return DIRECT_OK;
}

static enum direct_status add_pieces(struct direct_encoder *encoder, struct frame_draft *draft) {
    const struct chunk *chunk = draft->chunk;
    table_clear(&encoder->piece_ends);
    for (const struct piece *piece = chunk_first(chunk); piece; piece = chunk_after(chunk, piece)) {
        uint64_t *earlier_end = table_at(&encoder->piece_ends, piece_record(piece));
        if (!earlier_end)
            return out_of_memory(draft);
        const uint32_t text_end = draft->text_bytes + piece->text_bytes;
        const bool repeats = *earlier_end && !piece->is_ruled && piece->text_bytes >= MIN_MATCH;
        const enum direct_status status =
            add_piece(encoder, draft, piece, repeats ? text_end - (uint32_t)*earlier_end : 0);
        if (status != DIRECT_OK)
            return status;
        draft->last_with_take[piece->take % REMEMBERED_TAKES] =
            (struct placed_piece){piece, draft->text_bytes};
        *earlier_end = draft->text_bytes = text_end;
        if (!passes_probe(draft, 0, 0))
            return draft->verdict;
    }
    return flush_repeat(encoder, draft);
}

enum direct_status direct_encode(struct direct_encoder *encoder, const struct chunk *chunk,
                                 const struct rival *rival, uint8_t *out, size_t *size,
                                 struct error *error) {
    struct frame_draft draft = {.chunk = chunk,
                                .rival = rival,
                                .start = out,
                                .out = out,
                                .end = out + *size,
                                .last_header = out,
                                .error = error,
                                .has_few_ruled_lines = has_few_ruled_lines(chunk)};
    const enum direct_status status = add_pieces(encoder, &draft);
    if (status != DIRECT_OK)
        return status;
    *draft.last_header |= LAST_BLOCK_FLAG;
    *size = (size_t)(draft.out - out);
    return compare(&draft, 0, 0);
}
