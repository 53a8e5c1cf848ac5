#include "encode/direct.h"

#include "core/piece.h"
#include "zstd/frame.h"

/* ---- The bytes that all of a piece's kinds start with, and end with: 3 and 4 of "img7.jpg" and
 * "img8.jpg". The text is the same if those belong to the prefix, the join and the suffix:
 *
 *     img7.jpg, img8.jpg\n   is   "img"  "7"  ".jpg, img"  "8"  ".jpg\n"
 *
 * That is the *bare* piece, in which such units are letters. Its join and affixes may be longer
 * than a job's, though its lines are not. Bands, rows and siblings parse a plain piece bare. */

/* Each kind has at least one byte more. */
struct common_ends {
    uint32_t front, back;
};

static struct common_ends common_ends_of(const struct piece *piece) {
    if (!piece_is_plain(piece) || piece->kinds < 2)
        return (struct common_ends){0};
    const struct kind *kind = piece_kinds(piece);
    const uint8_t *const first = piece_labels(piece) + piece->prefix_bytes, *unit = first;
    unsigned room = kind->width - 1U, front = room, back = room;
    for (unsigned k = 0; (front || back) && k < piece->kinds; unit += kind[k++].width) {
        room = MIN(room, kind[k].width - 1U);
        unsigned at = 0;
        while (at < MIN(front, room) && unit[at] == first[at])
            at++;
        front = at;
        at = 0;
        while (at < MIN(back, room) && unit[kind[k].width - 1 - at] == first[kind->width - 1 - at])
            at++;
        back = at;
    }
    return (struct common_ends){front, MIN(back, room - front)};
}

/* The bare piece, in `scratch`; or the piece itself, if it has no common ends or is not plain. NULL
 * if memory ran out. The ends leave at least two kinds and come back only twice, so the record does
 * not grow. */
static const struct piece *without_common_ends(const struct piece *piece, struct buffer *scratch) {
    const struct common_ends ends = common_ends_of(piece);
    if (!ends.front && !ends.back)
        return piece;
    scratch->size = 0;
    struct piece *bare = buffer_extend(scratch, piece_record(piece).size);
    if (!bare)
        return NULL;
    const struct kind *kind = piece_kinds(piece);
    const uint8_t *const labels = piece_labels(piece), *unit = labels + piece->prefix_bytes;
    const struct bytes front = {unit, ends.front},
                       back = {unit + kind->width - ends.back, ends.back},
                       join = {labels + piece_join_label(piece), piece->join_bytes},
                       ending = {labels + piece_ending_label(piece), piece->ending_bytes};

    struct kind *bare_kind = (struct kind *)(bare + 1);
    uint8_t *const start = (uint8_t *)(bare_kind + piece->kinds);
    uint8_t *end = put_bytes(put_bytes(start, (struct bytes){labels, piece->prefix_bytes}), front);
    for (unsigned k = 0; k < piece->kinds; unit += kind[k++].width) {
        const uint16_t width = (uint16_t)(kind[k].width - ends.front - ends.back);
        bare_kind[k] = (struct kind){kind[k].count, width};
        end = put_bytes(end, (struct bytes){unit + ends.front, width});
    }
    *bare = *piece;
    if (piece->take > 1) {
        end = put_bytes(put_bytes(put_bytes(end, back), join), front);
        bare->join_bytes = (uint16_t)(back.size + join.size + front.size);
    }
    end = put_bytes(put_bytes(end, back), ending);
    bare->prefix_bytes += ends.front;
    bare->ending_bytes += ends.back;
    bare->label_count = (uint32_t)(end - start);
    return bare;
}

/* ---- The frame */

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
    if (!last || piece_is_span(piece) || piece_is_span(last))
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
    const bool repeats = *earlier_end && !piece_is_span(piece) && piece->text_bytes >= MIN_MATCH;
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
