#include "encode/direct.h"

#include "core/frame.h"
#include "encode/common_ends.h"

struct frame_draft {
    uint8_t *out;
    size_t size, room;   /* of the blocks so far, and for all of them */
    size_t last_header;  /* the offset of the last block's header */
    struct match repeat; /* text that repeats earlier pieces, not yet written */
    struct placed_piece last_piece;
    struct originals originals;
    struct error *error;
};

void direct_encoder_free(struct direct_encoder *encoder) {
    stamp_user_destroy(&encoder->stamps);
    table_free(&encoder->piece_ends);
    buffer_free(&encoder->bare_piece);
    blocks_free(&encoder->repeats);
}

static enum direct_status out_of_memory(const struct frame_draft *draft) {
    fail_memory(draft->error);
    return DIRECT_FAILED;
}

/* Where the next blocks go. NULL if there is no room. */
static uint8_t *claim_blocks(struct frame_draft *draft, size_t size, size_t last_header) {
    draft->last_header = draft->size + last_header;
    draft->size += size;
    return draft->size <= draft->room ? draft->out + draft->size - size : NULL;
}

/* As blocks of its own, unless its length is 0. */
static enum direct_status add_match(struct direct_encoder *encoder, struct frame_draft *draft,
                                    struct match match) {
    struct block_writer *writer = &encoder->repeats;
    if (!match.length)
        return DIRECT_OK;
    blocks_start(writer);
    blocks_add_match(writer, match);
    if (!blocks_finish(writer))
        return out_of_memory(draft);
    uint8_t *out = claim_blocks(draft, writer->blocks.size, writer->last_header);
    if (!out)
        return DIRECT_GAVE_UP;
    memcpy(out, writer->blocks.data, writer->blocks.size);
    return DIRECT_OK;
}

/* A long prefix can be most of a piece's literals, so what the last piece's has too is copied. That
 * goes in steps, since a copy takes a block, and each length another stamp. */
static uint32_t bytes_to_copy(const struct piece *piece, const struct piece *last) {
    enum { STEP = 64 };
    if (!last || piece->is_ruled || last->is_ruled)
        return 0;
    uint32_t bytes = 0;
    while (bytes + STEP <= MIN(piece->prefix_bytes, last->prefix_bytes) &&
           memcmp(piece_labels(piece) + bytes, piece_labels(last) + bytes, STEP) == 0)
        bytes += STEP;
    return bytes;
}

static enum direct_status add_stamped_piece(struct direct_encoder *encoder,
                                            struct frame_draft *draft, struct placed_piece placed) {
    struct reuse reuse = {find_variant(&draft->originals, placed), 0};
    if (!reuse.variant.label_count)
        reuse.copied_bytes = bytes_to_copy(placed.piece, draft->last_piece.piece);
    const uint32_t distance = placed.position - draft->last_piece.position;
    const enum direct_status status =
        add_match(encoder, draft, (struct match){reuse.copied_bytes, distance});
    if (status != DIRECT_OK)
        return status;

    const struct piece *piece = reuse.variant.label_count
                                    ? placed.piece
                                    : without_common_ends(placed.piece, &encoder->bare_piece);
    if (!piece)
        return out_of_memory(draft);
    const struct stamp *stamp = stamp_for(&encoder->stamps, piece, reuse, draft->error);
    if (!stamp)
        return DIRECT_FAILED;
    uint8_t *out = claim_blocks(draft, stamp->block_bytes, stamp->last_header);
    if (!stamp->block_bytes || !out)
        return DIRECT_GAVE_UP;
    stamp_apply(stamp, piece, out);
    return DIRECT_OK;
}

static enum direct_status add_piece(struct direct_encoder *encoder, struct frame_draft *draft,
                                    struct placed_piece placed) {
    const struct piece *piece = placed.piece;
    uint64_t *earlier_end = table_at(&encoder->piece_ends, piece_record(piece));
    if (!earlier_end)
        return out_of_memory(draft);
    const uint32_t end = placed.position + piece->text_bytes;
    const bool repeats = *earlier_end && !piece->is_ruled && piece->text_bytes >= MIN_MATCH;
    const uint32_t offset = repeats ? end - (uint32_t)*earlier_end : 0;
    *earlier_end = end;

    if (offset != draft->repeat.offset) {
        const enum direct_status status = add_match(encoder, draft, draft->repeat);
        if (status != DIRECT_OK)
            return status;
        draft->repeat = (struct match){0, offset};
    }
    if (!repeats)
        return add_stamped_piece(encoder, draft, placed);
    draft->repeat.length += piece->text_bytes;
    return DIRECT_OK;
}

enum direct_status direct_encode(struct direct_encoder *encoder, const struct chunk *chunk,
                                 uint8_t *out, size_t *size, struct error *error) {
    struct frame_draft draft = {.out = out,
                                .room = *size,
                                .originals.varies_affixes = chunk->varies_affixes,
                                .error = error};
    enum direct_status status = DIRECT_OK;
    table_clear(&encoder->piece_ends);
    for (struct placed_piece placed = {chunk_first(chunk), 0}; placed.piece && !status;
         placed.piece = chunk_after(chunk, placed.piece)) {
        status = add_piece(encoder, &draft, placed);
        originals_add(&draft.originals, placed);
        draft.last_piece = placed;
        placed.position += placed.piece->text_bytes;
    }
    if (status || (status = add_match(encoder, &draft, draft.repeat)))
        return status;
    out[draft.last_header] |= LAST_BLOCK_FLAG;
    *size = draft.size;
    return DIRECT_OK;
}
