#include "encode/direct.h"

#include "core/frame.h"

/* Each piece pays for its own blocks and tables, which five-letter words cannot repay. */
enum { LEAST_LINES_A_PIECE = 160, LEAST_LINES_A_UNIT = 24 };

/* libzstd needs about a sequence for each line that is not a copy of an earlier one. Those are
 * cheap where rows repeat each other, and nearly free where lines do. */
enum { CLEAR_WIN_BITS_A_LINE = 6, CLEAR_WIN_BITS_WITH_REPEATS = 2 };

/* Long lines of unequal width cost it two sequences, whose lengths and offsets keep changing. */
enum { CLEAR_WIN_BITS_WITH_WORDS = 15, LEAST_LINE_OF_WORDS = 20 };

struct frame_draft {
    uint8_t *out, *end;      /* the room that is left */
    uint8_t *last_header;    /* of the last block so far */
    struct match repeat;     /* pieces that repeat earlier ones, not yet written */
    uint64_t clear_win_bits; /* for the pieces that are not copies of earlier ones */
    bool has_few_ruled_lines;
    struct error *error;
};

void direct_encoder_free(struct direct_encoder *encoder) {
    table_free(&encoder->piece_ends);
    blocks_free(&encoder->repeats);
}

/* A line is two matches, and each unit must come many times to repay spelling it out. */
static bool suits_parse(const struct piece *piece) {
    const uint32_t units = piece->is_ruled ? piece->units : piece->kinds;
    return piece->text_bytes >= 2 * MIN_MATCH * piece->lines &&
           piece->lines >= LEAST_LINES_A_UNIT * units;
}

bool direct_is_worth_trying(const struct chunk *chunk) {
    if (chunk->lines / LEAST_LINES_A_PIECE < chunk->pieces)
        return false;
    uint32_t suited_lines = 0;
    for (const struct piece *piece = chunk_first(chunk); piece; piece = chunk_after(chunk, piece))
        suited_lines += suits_parse(piece) ? piece->lines : 0;
    return suited_lines >= chunk->lines - chunk->lines / 4;
}

static bool has_few_ruled_lines(const struct chunk *chunk) {
    uint32_t ruled_lines = 0;
    for (const struct piece *piece = chunk_first(chunk); piece; piece = chunk_after(chunk, piece))
        ruled_lines += piece->is_ruled ? piece->lines : 0;
    return ruled_lines <= chunk->lines / 4;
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

static bool has_ascending_kinds(const struct piece *piece) {
    const struct kind *kind = piece_kinds(piece);
    const uint8_t *unit = piece_labels(piece) + piece->prefix_bytes;
    for (unsigned k = 0; k + 1 < piece->kinds; unit += kind[k++].width)
        if (bytes_compare((struct bytes){unit, kind[k].width},
                          (struct bytes){unit + kind[k].width, kind[k + 1].width}) >= 0)
            return false;
    return true;
}

/* With --keep-duplicates, equal units are separate kinds. */
static bool has_equal_kinds(const struct piece *piece) {
    if (has_ascending_kinds(piece))
        return false;
    const struct kind *kind = piece_kinds(piece);
    const uint8_t *const first = piece_labels(piece) + piece->prefix_bytes, *unit = first;
    uint64_t seen[4] = {0}; /* first bytes */
    for (unsigned k = 0; k < piece->kinds; unit += kind[k++].width) {
        const bool may_be_known = seen[*unit / 64] >> *unit % 64 & 1;
        const uint8_t *other = first;
        for (unsigned j = 0; may_be_known && j < k; other += kind[j++].width)
            if (kind[j].width == kind[k].width && memcmp(unit, other, kind[k].width) == 0)
                return true;
        seen[*unit / 64] |= (uint64_t)1 << *unit % 64;
    }
    return false;
}

static uint64_t clear_win_bits(const struct piece *piece) {
    const struct stock stock = piece_stock(piece);
    if (!piece->is_ruled && has_equal_kinds(piece))
        return 0;
    const bool rows_differ = !piece->is_ruled && stock_is_proportional(&stock);
    const bool has_words = piece->text_bytes >= LEAST_LINE_OF_WORDS * (uint64_t)piece->lines &&
                           stock_is_ragged(&stock);
    return (uint64_t)piece->lines * (!rows_differ ? CLEAR_WIN_BITS_WITH_REPEATS
                                     : has_words  ? CLEAR_WIN_BITS_WITH_WORDS
                                                  : CLEAR_WIN_BITS_A_LINE);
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
    const struct stamp *stamp =
        encoder->stamps.get(encoder->stamps.self, piece, draft->has_few_ruled_lines, draft->error);
    if (!stamp)
        return DIRECT_FAILED;
    uint8_t *out =
        stamp->is_unusable ? NULL : reserve(draft, stamp->block_bytes, stamp->last_header);
    if (!out)
        return DIRECT_GAVE_UP;
    stamp_apply(stamp, piece, out);
    draft->clear_win_bits += clear_win_bits(piece);
    return DIRECT_OK;
}

static enum direct_status add_pieces(struct direct_encoder *encoder, struct frame_draft *draft,
                                     const struct chunk *chunk) {
    uint32_t text_end = 0;
    table_clear(&encoder->piece_ends);
    for (const struct piece *piece = chunk_first(chunk); piece; piece = chunk_after(chunk, piece)) {
        uint64_t *earlier_end = table_at(&encoder->piece_ends, piece_record(piece));
        if (!earlier_end)
            return out_of_memory(draft);
        text_end += piece->text_bytes;
        const bool repeats = *earlier_end && !piece->is_ruled && piece->text_bytes >= MIN_MATCH;
        const enum direct_status status =
            add_piece(encoder, draft, piece, repeats ? text_end - (uint32_t)*earlier_end : 0);
        if (status != DIRECT_OK)
            return status;
        *earlier_end = text_end;
    }
    return flush_repeat(encoder, draft);
}

enum direct_status direct_encode(struct direct_encoder *encoder, const struct chunk *chunk,
                                 uint8_t *out, size_t capacity, struct direct_blocks *blocks,
                                 struct error *error) {
    struct frame_draft draft = {.out = out,
                                .end = out + capacity,
                                .last_header = out,
                                .has_few_ruled_lines = has_few_ruled_lines(chunk),
                                .error = error};
    const enum direct_status status = add_pieces(encoder, &draft, chunk);
    if (status != DIRECT_OK)
        return status;
    *draft.last_header |= LAST_BLOCK_FLAG;
    blocks->size = (size_t)(draft.out - out);
    blocks->is_clear_win = blocks->size * 8 <= draft.clear_win_bits;
    return DIRECT_OK;
}
