#include "encode/lenders.h"

#include "core/hash.h"

/* By its shape, and its labels from the first unit up to `end`. */
static size_t slot_of_labels(const struct piece *piece, uint32_t end) {
    const struct bytes shape = piece_shape(piece);
    return XXH3_64bits_withSeed(piece_labels(piece) + piece->prefix_bytes,
                                end - piece->prefix_bytes, XXH3_64bits(shape.data, shape.size)) %
           LABEL_SLOTS;
}

static size_t slot_with_any_suffix(const struct piece *piece) {
    return slot_of_labels(piece, piece_join_label(piece));
}

static size_t slot_with_same_suffix(const struct piece *piece) {
    return slot_of_labels(piece, piece->label_count);
}

static size_t slot_of_take(const struct piece *piece) {
    return piece->take % TAKE_SLOTS;
}

static bool goes_by_labels(const struct lenders *lenders, const struct piece *piece) {
    return lenders->varies_affixes && !piece->is_ruled;
}

void lenders_add(struct lenders *lenders, struct placed_piece placed) {
    const struct piece *piece = placed.piece;
    lenders->last = lenders->last_with_take[slot_of_take(piece)] = placed;
    if (!goes_by_labels(lenders, piece))
        return;
    lenders->last_with_labels[slot_with_any_suffix(piece)] = placed;
    lenders->last_with_labels[slot_with_same_suffix(piece)] = placed;
}

static struct variant variant_from(struct placed_piece lender, struct placed_piece placed) {
    return lender.piece ? variant_of(placed.piece, lender.piece, placed.position - lender.position)
                        : (struct variant){0};
}

/* The first wins a tie. */
static struct variant narrower(struct variant first, struct variant second) {
    return !first.label_count || (second.label_count && second.label_count < first.label_count)
               ? second
               : first;
}

struct variant lend_variant(const struct lenders *lenders, struct placed_piece placed) {
    const struct piece *piece = placed.piece;
    const struct variant of_take =
        variant_from(lenders->last_with_take[slot_of_take(piece)], placed);
    if (!goes_by_labels(lenders, piece))
        return of_take;
    const struct placed_piece *last = lenders->last_with_labels;
    return narrower(narrower(of_take, variant_from(last[slot_with_any_suffix(piece)], placed)),
                    variant_from(last[slot_with_same_suffix(piece)], placed));
}

static struct match prefix_from(struct placed_piece lender, struct placed_piece placed) {
    const struct piece *piece = placed.piece;
    if (!lender.piece || piece->is_ruled || lender.piece->is_ruled)
        return (struct match){0};
    const uint32_t most = MIN(piece->prefix_bytes, lender.piece->prefix_bytes);
    uint32_t bytes = 0;
    while (bytes + PREFIX_STEP <= most &&
           memcmp(piece_labels(piece) + bytes, piece_labels(lender.piece) + bytes, PREFIX_STEP) ==
               0)
        bytes += PREFIX_STEP;
    return (struct match){bytes, placed.position - lender.position};
}

struct match lend_prefix(const struct lenders *lenders, struct placed_piece placed) {
    const struct match from_peer =
                           prefix_from(lenders->last_with_take[slot_of_take(placed.piece)], placed),
                       from_last = prefix_from(lenders->last, placed);
    return from_peer.length > from_last.length ? from_peer : from_last;
}
