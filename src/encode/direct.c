#include "encode/direct.h"

#include "core/frame.h"
#include "encode/common_ends.h"
#include "encode/lenders.h"
#include "encode/libzstd.h"
#include "encode/odds.h"

#include <assert.h>

struct frame_draft {
    const struct chunk *chunk;
    struct pace pace;
    uint8_t *out;        /* NULL for a probe */
    uint32_t enough;     /* the text that a probe wants; otherwise 0 */
    size_t size, room;   /* of the blocks so far, and for all of them */
    size_t last_header;  /* the offset of the last block's */
    struct match repeat; /* text that repeats earlier pieces, not yet written */
    struct error *error;

    /* Of the pieces so far. */
    uint32_t pieces, text_bytes;
    struct lenders lenders;
    uint64_t rival_bits; /* a probe's */
};

void direct_encoder_free(struct direct_encoder *encoder) {
    table_free(&encoder->piece_ends);
    buffer_free(&encoder->opening);
    buffer_free(&encoder->bare_piece);
    blocks_free(&encoder->repeats);
}

static enum direct_status out_of_memory(const struct frame_draft *draft) {
    fail_memory(draft->error);
    return DIRECT_FAILED;
}

/* False if there is no room. */
static bool add_blocks(struct frame_draft *draft, size_t size, size_t last_header) {
    draft->last_header = draft->size + last_header;
    draft->size += size;
    return draft->size <= draft->room;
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
    const size_t start = draft->size;
    if (!add_blocks(draft, writer->blocks.size, writer->last_header))
        return DIRECT_GAVE_UP;
    if (draft->out)
        memcpy(draft->out + start, writer->blocks.data, writer->blocks.size);
    return DIRECT_OK;
}

/* Any copy of the prefix is left in the draft, as text that repeats. */
static struct borrowing borrow(struct frame_draft *draft, const struct piece *piece) {
    assert(!draft->repeat.length);
    const struct placed_piece placed = {piece, draft->text_bytes};
    const struct variant variant = lend_variant(&draft->lenders, placed);
    if (variant.label_count)
        return (struct borrowing){.variant = variant};
    draft->repeat = lend_prefix(&draft->lenders, placed);
    return (struct borrowing){.prefix_bytes = draft->repeat.length};
}

/* The first piece has nothing to copy from, and a long prefix in literals could be much of the
 * frame. So libzstd compresses it, and the stamp leaves it out as if it were copied. */
static enum direct_status add_opening(struct direct_encoder *encoder, struct frame_draft *draft,
                                      const struct piece *piece, struct borrowing *borrowing) {
    const uint32_t bytes =
        MIN(piece->prefix_bytes, (uint32_t)OPENING_MOST_BYTES) / PREFIX_STEP * PREFIX_STEP;
    if (bytes < OPENING_LEAST_BYTES || !draft->out)
        return DIRECT_OK;
    struct buffer *block = &encoder->opening;
    if (!libzstd_opening_block((struct bytes){piece_labels(piece), bytes}, block, draft->error))
        return DIRECT_FAILED;
    if (!add_blocks(draft, block->size, 0))
        return DIRECT_GAVE_UP;
    memcpy(draft->out, block->data, block->size);
    borrowing->prefix_bytes = bytes;
    return DIRECT_OK;
}

/* A probe builds a small shape whole, and that stamp then serves the frame too. */
static bool may_stop_early(const struct frame_draft *draft, const struct piece *piece) {
    enum { MOST_TIMES_ENOUGH = 3 };
    return !draft->out &&
           (piece->is_ruled || piece->text_bytes > MOST_TIMES_ENOUGH * draft->enough);
}

static enum direct_status add_stamped_piece(struct direct_encoder *encoder,
                                            struct frame_draft *draft, const struct piece *piece) {
    struct borrowing borrowing = borrow(draft, piece);
    const enum direct_status status = draft->pieces
                                          ? flush_repeat(encoder, draft)
                                          : add_opening(encoder, draft, piece, &borrowing);
    if (status != DIRECT_OK)
        return status;
    const struct piece *bare =
        borrowing.variant.label_count ? piece : without_common_ends(piece, &encoder->bare_piece);
    if (!bare)
        return out_of_memory(draft);
    const struct stamp_request request = {bare, borrowing, thrift_of(piece, draft->pace),
                                          may_stop_early(draft, piece) ? draft->enough : 0};
    const struct stamp *stamp = encoder->stamps.get(encoder->stamps.self, request, draft->error);
    if (!stamp)
        return DIRECT_FAILED;
    assert(!draft->out || stamp->likely_bytes == stamp->block_bytes);
    const size_t start = draft->size;
    if (stamp->is_unusable || !add_blocks(draft, stamp->likely_bytes, stamp->last_header))
        return DIRECT_GAVE_UP;
    if (draft->out)
        stamp_apply(stamp, bare, draft->out + start);
    else
        draft->rival_bits += (uint64_t)piece->lines * least_bits_a_line(piece);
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

static enum direct_status add_pieces(struct direct_encoder *encoder, struct frame_draft *draft,
                                     const struct piece *piece) {
    table_clear(&encoder->piece_ends);
    draft->pace = pace_of(draft->chunk);
    draft->lenders.varies_affixes = draft->chunk->varies_affixes;
    for (; piece && (draft->out || draft->text_bytes < draft->enough);
         piece = chunk_after(draft->chunk, piece)) {
        uint64_t *earlier_end = table_at(&encoder->piece_ends, piece_record(piece));
        if (!earlier_end)
            return out_of_memory(draft);
        const uint32_t text_start = draft->text_bytes, text_end = text_start + piece->text_bytes;
        /* A probe takes no gain from a repeat, since a trial is too short to show libzstd's. */
        const bool repeats =
            draft->out && *earlier_end && !piece->is_ruled && piece->text_bytes >= MIN_MATCH;
        const enum direct_status status =
            add_piece(encoder, draft, piece, repeats ? text_end - (uint32_t)*earlier_end : 0);
        if (status != DIRECT_OK)
            return status;
        lenders_add(&draft->lenders, (struct placed_piece){piece, text_start});
        draft->pieces++;
        *earlier_end = draft->text_bytes = text_end;
    }
    return flush_repeat(encoder, draft);
}

enum direct_status direct_encode(struct direct_encoder *encoder, const struct chunk *chunk,
                                 uint8_t *out, size_t *size, struct error *error) {
    struct frame_draft draft = {.chunk = chunk, .out = out, .room = *size, .error = error};
    const enum direct_status status = add_pieces(encoder, &draft, chunk_first(chunk));
    if (status != DIRECT_OK)
        return status;
    out[draft.last_header] |= LAST_BLOCK_FLAG;
    *size = draft.size;
    return DIRECT_OK;
}

enum direct_status direct_probe(struct direct_encoder *encoder, const struct chunk *chunk,
                                const struct piece *first, uint32_t enough, struct probe *probe,
                                struct error *error) {
    struct frame_draft draft = {.chunk = chunk, .enough = enough, .room = SIZE_MAX, .error = error};
    const enum direct_status status = add_pieces(encoder, &draft, first);
    *probe = (struct probe){draft.pieces, draft.text_bytes, draft.size, draft.rival_bits};
    return status;
}
