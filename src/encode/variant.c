#include "encode/variant.h"

#include "core/hash.h"

/* ---- Finding an original */

/* Whether a line's units are always long enough for a match. */
static bool has_room_for_match(const struct piece *piece) {
    uint32_t narrowest = MIN_MATCH;
    for (unsigned k = 0; k < piece->kinds; k++)
        narrowest = MIN(narrowest, piece_kinds(piece)[k].width);
    return narrowest * piece->take >= MIN_MATCH;
}

/* Whether its own parse takes no more than a variant's two matches a line would: its bands are
 * long, and half a line is a length with no extra bits. */
static bool has_cheap_lines(const struct piece *piece) {
    enum { LINES_FOR_LONG_BANDS = 20000 };
    return !piece->is_ragged && piece->lines >= LINES_FOR_LONG_BANDS &&
           piece_width(piece) / 2 < LEAST_MATCH_WITH_EXTRA_BITS;
}

static struct variant variant_of(struct placed_piece placed, struct placed_piece original) {
    const struct piece *piece = placed.piece, *earlier = original.piece;
    if (!earlier || piece_is_span(piece) || !(piece->prefix_bytes || piece->ending_bytes > 1) ||
        !bytes_equal(piece_shape(piece), piece_shape(earlier)))
        return (struct variant){0};
    const uint8_t *label = piece_labels(piece), *other = piece_labels(earlier);
    uint32_t first = 0, end = piece->label_count;
    while (first < end && label[first] == other[first])
        first++;
    while (first < end && label[end - 1] == other[end - 1])
        end--;
    const bool is_in_affix = end <= piece->prefix_bytes || first >= piece_ending_label(piece);
    const bool pays = end - first == 1 || (first < end && !has_cheap_lines(piece));
    return is_in_affix && pays && has_room_for_match(piece)
               ? (struct variant){placed.position - original.position, first, end - first}
               : (struct variant){0};
}

static size_t slot_of_take(const struct originals *originals, const struct piece *piece) {
    return piece->take % LENGTH_OF(originals->last_with_take);
}

/* By the shape, and the labels from the first unit up to `end`. */
static size_t slot_of_labels(const struct originals *originals, const struct piece *piece,
                             uint32_t end) {
    const struct bytes shape = piece_shape(piece);
    return XXH3_64bits_withSeed(piece_labels(piece) + piece->prefix_bytes,
                                end - piece->prefix_bytes, XXH3_64bits(shape.data, shape.size)) %
           LENGTH_OF(originals->last_with_labels);
}

void originals_add(struct originals *originals, struct placed_piece placed) {
    const struct piece *piece = placed.piece;
    originals->last_with_take[slot_of_take(originals, piece)] = placed;
    if (!originals->varies_affixes || piece_is_span(piece))
        return;
    originals->last_with_labels[slot_of_labels(originals, piece, piece_join_label(piece))] = placed;
    originals->last_with_labels[slot_of_labels(originals, piece, piece->label_count)] = placed;
}

struct variant find_variant(const struct originals *originals, struct placed_piece placed) {
    const struct piece *piece = placed.piece;
    struct variant best =
        variant_of(placed, originals->last_with_take[slot_of_take(originals, piece)]);
    if (!originals->varies_affixes || piece_is_span(piece))
        return best;
    const uint32_t ends[] = {piece_join_label(piece), piece->label_count};
    for (size_t i = 0; i < LENGTH_OF(ends); i++) {
        const struct variant other = variant_of(
            placed, originals->last_with_labels[slot_of_labels(originals, piece, ends[i])]);
        if (other.label_count && (!best.label_count || other.label_count < best.label_count))
            best = other;
    }
    return best;
}

/* ---- The parse */

/* A window is the bytes of one line that differ from the original's. Positions are offsets in
 * the piece's text. */
struct variant_parser {
    struct variant variant;
    const struct piece *piece;
    struct block_writer *writer;
    uint32_t position;    /* of the next line */
    uint32_t last_window; /* its start */
    uint32_t covered;     /* the text before this position has gone to the writer */
};

/* Text that is too short for a match is all affix, so it is the labels from `label` on. */
static void add_alike_text(struct variant_parser *parser, uint32_t size, uint32_t label) {
    if (size >= MIN_MATCH)
        blocks_add_match(parser->writer, (struct match){size, parser->variant.offset});
    else if (size)
        blocks_add_label_range(parser->writer, label, size);
}

static void add_first_window(struct variant_parser *parser, uint32_t start) {
    const struct variant variant = parser->variant;
    add_alike_text(parser, start, 0);
    if (variant.label_count == 1)
        blocks_add_run_literal(parser->writer, variant.first_label);
    else
        blocks_add_label_range(parser->writer, variant.first_label, variant.label_count);
    parser->covered = start + variant.label_count;
}

static bool is_in_prefix(const struct variant_parser *parser) {
    return parser->variant.first_label < parser->piece->prefix_bytes;
}

static void add_window(struct variant_parser *parser, uint32_t start) {
    const struct variant variant = parser->variant;
    if (variant.label_count == 1) {
        blocks_extend_run(parser->writer, (struct match){start - parser->covered, variant.offset},
                          1);
        parser->covered = start + 1;
        return;
    }
    /* A short window grows away from the units, over a byte that all lines have. */
    const uint32_t size = MAX(variant.label_count, (uint32_t)MIN_MATCH);
    const uint32_t from = start - (is_in_prefix(parser) ? size - variant.label_count : 0);
    blocks_add_match(parser->writer, (struct match){from - parser->covered, variant.offset});
    blocks_add_match(parser->writer, (struct match){size, start - parser->last_window});
    parser->covered = from + size;
}

static void add_line(struct variant_parser *parser, uint32_t width) {
    const uint32_t label = parser->variant.first_label;
    const uint32_t column =
        is_in_prefix(parser) ? label : width - (parser->piece->label_count - label);
    (parser->position ? add_window : add_first_window)(parser, parser->position + column);
    parser->last_window = parser->position + column;
    parser->position += width;
}

static bool take_row(void *self, const struct row *row) {
    const uint32_t fixed_bytes = (uint32_t)(row->node->text_bytes + row->ending.size);
    for (uint32_t i = 0; i < row->lines; i++)
        add_line(self, fixed_bytes + unit_width(row->unit[i]));
    return true;
}

static void add_lines_of_one_width(struct variant_parser *parser) {
    const uint32_t width = piece_width(parser->piece), lines = parser->piece->lines;
    if (parser->variant.label_count > 1) {
        for (uint32_t i = 0; i < lines; i++)
            add_line(parser, width);
        return;
    }
    add_line(parser, width);
    blocks_extend_run(parser->writer, (struct match){width - 1, parser->variant.offset}, lines - 1);
    parser->covered += (lines - 1) * width;
}

bool variant_parse(struct variant variant, const struct piece *piece, struct row_walker *walker,
                   struct block_writer *writer, struct error *error) {
    struct variant_parser parser = {variant, piece, .writer = writer};
    if (!piece->is_ragged)
        add_lines_of_one_width(&parser);
    else if (!row_walk(walker, piece, piece_labels(piece),
                       (struct row_consumer){take_row, &parser, .accepts_couples = true,
                                             .accepts_tails = true},
                       error))
        return false;
    const uint32_t rest = piece->text_bytes - parser.covered;
    add_alike_text(&parser, rest, piece->label_count - rest);
    return true;
}
