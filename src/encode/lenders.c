#include "encode/lenders.h"

#include "core/hash.h"

static bool has_ragged_stock(const struct piece *piece) {
    return !piece->is_ruled && piece_is_ragged(piece);
}

/* By its shape and its units. */
static size_t place_of_stock(const struct piece *piece) {
    const struct bytes shape = piece_shape(piece);
    return XXH3_64bits_withSeed(piece_labels(piece) + piece->prefix_bytes, piece_kind_bytes(piece),
                                XXH3_64bits(shape.data, shape.size)) %
           REMEMBERED_STOCKS;
}

static size_t place_of_take(const struct piece *piece) {
    return piece->take % REMEMBERED_TAKES;
}

void lenders_add(struct lenders *lenders, struct placed_piece placed) {
    lenders->last = lenders->last_with_take[place_of_take(placed.piece)] = placed;
    if (has_ragged_stock(placed.piece))
        lenders->last_with_stock[place_of_stock(placed.piece)] = placed;
}

static struct variant variant_from(struct placed_piece lender, struct placed_piece placed) {
    return lender.piece ? variant_of(placed.piece, lender.piece, placed.position - lender.position)
                        : (struct variant){0};
}

struct variant lend_variant(const struct lenders *lenders, struct placed_piece placed) {
    const struct piece *piece = placed.piece;
    const struct variant near = variant_from(lenders->last_with_take[place_of_take(piece)], placed);
    if (near.label_count || !has_ragged_stock(piece))
        return near;
    /* Several bytes of a prefix may be the same units in another order, rather than another affix.
     * A variant then saves little, and decodes from further back than the piece's own parse. */
    const struct variant far =
        variant_from(lenders->last_with_stock[place_of_stock(piece)], placed);
    return far.label_count > 1 && far.first_label < piece->prefix_bytes ? (struct variant){0} : far;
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
    const struct match from_peer = prefix_from(lenders->last_with_take[place_of_take(placed.piece)],
                                               placed),
                       from_last = prefix_from(lenders->last, placed);
    return from_peer.length > from_last.length ? from_peer : from_last;
}
