#include "encode/direct.h"

#include "core/frame.h"
#include "encode/common_ends.h"

struct frame_draft {
    uint8_t *out;
    size_t size, room;   /* of the blocks so far, and for all of them */
    size_t last_header;  /* the offset of the last block's header */
    struct match repeat; /* text that repeats earlier pieces, not yet written */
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

static enum direct_status flush_repeat(struct direct_encoder *encoder, struct frame_draft *draft) {
    struct block_writer *writer = &encoder->repeats;
    if (!draft->repeat.length)
        return DIRECT_OK;
    blocks_start(writer);
    blocks_add_match(writer, draft->repeat);
    draft->repeat.length = 0;
    if (!blocks_finish(writer))
        return out_of_memory(draft);
    uint8_t *out = claim_blocks(draft, writer->blocks.size, writer->last_header);
    if (!out)
        return DIRECT_GAVE_UP;
    memcpy(out, writer->blocks.data, writer->blocks.size);
    return DIRECT_OK;
}

static enum direct_status add_stamped_piece(struct direct_encoder *encoder,
                                            struct frame_draft *draft, struct placed_piece placed) {
    const struct variant variant = find_variant(&draft->originals, placed);
    const struct piece *piece = variant.label_count
                                    ? placed.piece
                                    : without_common_ends(placed.piece, &encoder->bare_piece);
    if (!piece)
        return out_of_memory(draft);
    const struct stamp *stamp = stamp_for(&encoder->stamps, piece, variant, draft->error);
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
        const enum direct_status status = flush_repeat(encoder, draft);
        if (status != DIRECT_OK)
            return status;
    }
    draft->repeat.offset = offset;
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
        placed.position += placed.piece->text_bytes;
    }
    if (status || (status = flush_repeat(encoder, &draft)))
        return status;
    out[draft.last_header] |= LAST_BLOCK_FLAG;
    *size = draft.size;
    return DIRECT_OK;
}
