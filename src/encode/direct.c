#include "encode/direct.h"

#include "core/frame.h"

/* Each piece pays for its own blocks and tables, which five-letter words cannot repay. */
enum { LEAST_LINES_A_PIECE = 160 };

/* libzstd needs about a sequence for each line that is not a copy of an earlier one. */
enum { CLEAR_WIN_BITS_A_LINE = 6 };

struct frame_draft {
    uint8_t *out, *end;   /* the room that is left */
    uint8_t *last_header; /* of the last block so far */
    struct match repeat;  /* pieces that repeat earlier ones, not yet written */
    uint64_t new_lines;   /* that are not copies of earlier ones */
};

void direct_encoder_free(struct direct_encoder *encoder) {
    table_free(&encoder->piece_ends);
    blocks_free(&encoder->repeats);
}

bool direct_is_worth_trying(const struct chunk *chunk) {
    return !chunk->ragged && chunk->lines / LEAST_LINES_A_PIECE >= chunk->pieces;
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
        return DIRECT_OUT_OF_MEMORY;
    uint8_t *out = reserve(draft, writer->blocks.size, writer->last_header);
    if (!out)
        return DIRECT_GAVE_UP;
    memcpy(out, writer->blocks.data, writer->blocks.size);
    return DIRECT_OK;
}

/* About how many of the lines differ. With --keep-duplicates, equal units are separate kinds, and
 * n of them make each line n! times. */
static uint32_t different_lines(const struct piece *piece) {
    const uint8_t *text = piece_labels(piece) + piece->prefix_bytes;
    struct bytes previous = {text, 0};
    uint32_t lines = piece->lines, equal = 1;
    for (unsigned k = 0; k < piece->kinds; k++) {
        const struct bytes unit = {previous.data + previous.size, piece_kinds(piece)[k].width};
        equal = unit.data[0] == previous.data[0] && bytes_equal(unit, previous) ? equal + 1 : 1;
        lines /= equal;
        previous = unit;
    }
    return lines;
}

/* `repeat_offset` is the distance back to a piece with the same text, or 0 if there is none. */
static enum direct_status add_piece(struct direct_encoder *encoder, struct frame_draft *draft,
                                    const struct piece *piece, uint32_t repeat_offset) {
    if (!repeat_offset || repeat_offset != draft->repeat.offset) {
        const enum direct_status status = flush_repeat(encoder, draft);
        if (status != DIRECT_OK)
            return status;
    }
    if (repeat_offset) {
        draft->repeat = (struct match){draft->repeat.length + piece->text_bytes, repeat_offset};
        return DIRECT_OK;
    }
    const struct stamp *stamp = encoder->stamps.get(encoder->stamps.self, piece);
    if (!stamp)
        return DIRECT_OUT_OF_MEMORY;
    uint8_t *out =
        stamp->is_unusable ? NULL : reserve(draft, stamp->block_bytes, stamp->last_header);
    if (!out)
        return DIRECT_GAVE_UP;
    stamp_apply(stamp, piece, out);
    draft->new_lines += different_lines(piece);
    return DIRECT_OK;
}

static enum direct_status add_pieces(struct direct_encoder *encoder, struct frame_draft *draft,
                                     const struct chunk *chunk) {
    uint32_t text_end = 0;
    table_clear(&encoder->piece_ends);
    for (const struct piece *piece = chunk_first(chunk); piece; piece = chunk_after(chunk, piece)) {
        uint64_t *earlier_end = table_at(&encoder->piece_ends, piece_record(piece));
        if (!earlier_end)
            return DIRECT_OUT_OF_MEMORY;
        text_end += piece->text_bytes;
        const bool repeats = *earlier_end && piece->text_bytes >= MIN_MATCH;
        const enum direct_status status =
            add_piece(encoder, draft, piece, repeats ? text_end - (uint32_t)*earlier_end : 0);
        if (status != DIRECT_OK)
            return status;
        *earlier_end = text_end;
    }
    return flush_repeat(encoder, draft);
}

enum direct_status direct_encode(struct direct_encoder *encoder, const struct chunk *chunk,
                                 uint8_t *out, size_t capacity, struct direct_blocks *blocks) {
    struct frame_draft draft = {.out = out, .end = out + capacity, .last_header = out};
    const enum direct_status status = add_pieces(encoder, &draft, chunk);
    if (status != DIRECT_OK)
        return status;
    *draft.last_header |= LAST_BLOCK_FLAG;
    blocks->size = (size_t)(draft.out - out);
    blocks->is_clear_win = blocks->size * 8 <= draft.new_lines * CLEAR_WIN_BITS_A_LINE;
    return DIRECT_OK;
}
