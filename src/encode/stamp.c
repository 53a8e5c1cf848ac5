#include "encode/stamp.h"

#include "encode/siblings.h"

#include <stdlib.h>

/* Enough for a band on every line, and for any small piece. This bounds a stamp's memory too. */
static uint64_t reasonable_effort(const struct piece *piece) {
    return 16 * KIB + piece->label_count + MIN(2 * (uint64_t)piece->lines, 512 * KIB);
}

/* A span's stamp serves only once, and a row takes longer than libzstd does for a few lines. */
static uint32_t reasonable_rows(const struct piece *piece) {
    enum { LEAST_LINES_A_ROW = 3, ANY_SMALL_SPAN = 1000 };
    return piece_is_span(piece) ? ANY_SMALL_SPAN + piece->lines / LEAST_LINES_A_ROW : UINT32_MAX;
}

static struct stamp *pack(const struct block_writer *writer) {
    const size_t memory =
        sizeof(struct stamp) + writer->gaps.size + writer->labels.size + writer->blocks.size;
    struct stamp *stamp = malloc(memory);
    if (!stamp)
        return NULL;
    uint8_t *const gaps = (uint8_t *)(stamp + 1);
    uint8_t *const labels = put_bytes(gaps, (struct bytes){writer->gaps.data, writer->gaps.size});
    uint8_t *const blocks =
        put_bytes(labels, (struct bytes){writer->labels.data, writer->labels.size});
    put_bytes(blocks, (struct bytes){writer->blocks.data, writer->blocks.size});
    *stamp = (struct stamp){
        .memory = memory,
        .block_bytes = (uint32_t)writer->blocks.size,
        .last_header = (uint32_t)writer->last_header,
        .gap_count = (uint32_t)(writer->gaps.size / sizeof(struct gap)),
        .gaps = (const struct gap *)gaps,
        .labels = (uint32_t *)labels,
        .blocks = blocks,
    };
    return stamp;
}

/* Bands need a plain piece whose lines have one width, and lose to siblings. If units repeat and
 * some are left over, a line that has no twin has nothing to copy, so the take must be large enough
 * for such lines to be rare. Where no unit runs out, rows take fewer bits. */
static bool suits_bands(const struct piece *piece) {
    enum { LEAST_TAKE_FOR_TWINS_ALONE = 6 };
    const struct stock stock = piece_stock(piece);
    if (!piece_is_plain(piece) || piece->is_ragged || sibling_levels(piece))
        return false;
    return stock_is_proportional(&stock) ||
           (piece->take >= LEAST_TAKE_FOR_TWINS_ALONE && !piece_never_runs_out(piece));
}

static enum parse_result out_of_memory(struct error *error) {
    fail_memory(error);
    return PARSE_FAILED;
}

static enum parse_result try_bands(struct stamp_builder *builder, const struct piece *piece,
                                   struct error *error) {
    if (!builder->band_parser)
        builder->band_parser = band_parser_new();
    if (!builder->band_parser)
        return out_of_memory(error);
    const uint64_t effort = builder->never_gives_up ? UINT64_MAX : reasonable_effort(piece);
    return parse_bands(builder->band_parser, piece, effort, &builder->writer) ? PARSED
                                                                              : PARSE_GAVE_UP;
}

static enum parse_result parse(struct stamp_builder *builder, const struct piece *piece,
                               struct variant variant, struct error *error) {
    if (!variant.label_count && suits_bands(piece))
        return try_bands(builder, piece, error);
    if (!builder->walker)
        builder->walker = row_walker_new(builder->stop);
    if (!builder->walker)
        return out_of_memory(error);
    if (variant.label_count)
        return variant_parse(variant, piece, builder->walker, &builder->writer, error)
                   ? PARSED
                   : PARSE_FAILED;
    if (!builder->row_parser)
        builder->row_parser = row_parser_new(builder->walker);
    if (!builder->row_parser)
        return out_of_memory(error);
    return parse_rows(builder->row_parser, piece,
                      builder->never_gives_up ? UINT32_MAX : reasonable_rows(piece),
                      &builder->writer, error);
}

static void fill_in_literals(struct stamp *stamp, const struct row_parser *parser) {
    const uint32_t *label = stamp->labels;
    for (uint32_t i = 0; i < stamp->gap_count; i++)
        for (uint32_t at = 0; at < stamp->gaps[i].size; at++)
            stamp->blocks[stamp->gaps[i].offset + at] = row_parser_label(parser, *label++);
    stamp->gap_count = 0;
}

struct stamp *stamp_build(struct stamp_builder *builder, const struct piece *piece,
                          struct reuse reuse, struct error *error) {
    struct block_writer *writer = &builder->writer;
    blocks_start(writer);
    writer->earlier_bytes = reuse.copied_bytes;
    const enum parse_result result = parse(builder, piece, reuse.variant, error);
    if (result == PARSE_FAILED)
        return NULL;
    if (!(result == PARSED && blocks_finish(writer)) && !writer->out_of_memory)
        blocks_start(writer);
    struct stamp *stamp = writer->out_of_memory ? NULL : pack(writer);
    if (!stamp) {
        fail_memory(error);
        return NULL;
    }
    if (piece_is_span(piece))
        fill_in_literals(stamp, builder->row_parser);
    return stamp;
}

void stamp_builder_free(struct stamp_builder *builder) {
    free(builder->band_parser);
    row_parser_free(builder->row_parser);
    row_walker_free(builder->walker);
    blocks_free(&builder->writer);
}

void stamp_apply(const struct stamp *stamp, const struct piece *piece, uint8_t *out) {
    const uint8_t *letters = piece_labels(piece);
    const uint32_t *label = stamp->labels;
    memcpy(out, stamp->blocks, stamp->block_bytes);
    for (uint32_t i = 0; i < stamp->gap_count; i++) {
        uint8_t *literal = out + stamp->gaps[i].offset;
        for (const uint8_t *end = literal + stamp->gaps[i].size; literal < end; literal++)
            *literal = letters[*label++];
    }
}
