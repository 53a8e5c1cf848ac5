#include "text/row_text.h"

#include <limits.h>

enum {
    RUN_LINES = 48, /* so many short lines are written with no look at the output between them */
    LEAST_LINES_AN_END = 4, /* a piece needs so many for each `line_end`, to repay making it */
};

static enum line_style choose_style(const struct row *row, uint32_t piece_lines) {
    const struct tree *tree = row->node->tree;
    if (row->has_couples)
        return COUPLE;
    return tree->spellings <= MIN(piece_lines / LEAST_LINES_AN_END, (uint32_t)ROW_MAX_LINES) &&
                   tree->widest + row->ending.size <= BLOCK_COPY_BYTES
               ? LINE_END
               : UNIT_THEN_ENDING;
}

static void start_piece(struct row_writer *writer, const struct row *row) {
    const struct tree *tree = row->node->tree;
    writer->style = choose_style(row, writer->piece_lines);
    writer->piece_lines = 0;
    if (writer->style == UNIT_THEN_ENDING)
        return;
    for (uint32_t s = 0; s < tree->spellings; s++) {
        uint8_t text[2 * BLOCK_COPY_BYTES], *end = put_blocks(text, tree_text(tree, s));
        put_blocks(end, row->ending);
        memcpy(&writer->line_end[s], text, sizeof(text_block));
        if (row->has_couples) {
            writer->joined[s].size = (size_t)(put_bytes(end, row->node->join) - text);
            memcpy(&writer->joined[s].text, text, sizeof(text_block));
        }
    }
}

/* A unit that fits a `line_end` is so narrow that its bits 8 to 11 are zeros. One shift then gives
 * 16 times its spelling, which leaves more of the processor for the hash. */
static inline const uint8_t *line_end_of(const struct row_writer *writer, uint32_t unit) {
    _Static_assert(sizeof *writer->line_end << CHAR_BIT == 1 << ROW_WIDTH_BITS,
                   "one shift will do");
    return (const uint8_t *)writer->line_end + (unit >> CHAR_BIT);
}

/* Of such a unit, or of a couple. */
static inline size_t narrow_unit_width(uint32_t unit) {
    return (size_t)(uint8_t)unit + 1;
}

/* The copies may write a block too much. */
static inline void put_couple(const struct row_writer *writer, uint32_t unit, uint8_t *out) {
    const struct joined_spelling first = writer->joined[couple_first(unit)];
    memcpy(out, &first.text, sizeof first.text);
    memcpy(out + first.size, &writer->line_end[couple_second(unit)], sizeof *writer->line_end);
}

/* Each member is a constant where it is used, so that the start and the hash stay in registers,
 * and a line is a few stores that overlap. */
struct line_method {
    size_t start_blocks;
    enum line_style style;
    bool hashes_a_stripe_each;
};

/* For a short start and ending. */
static ALWAYS_INLINE void put_run(struct row_writer *writer, const struct row *row,
                                  const uint32_t *unit, size_t count, struct line_method method) {
    struct text_output *output = writer->output;
    const struct spelling *spelling = row->node->tree->spelling;
    const uint8_t *units = row->node->tree->text;
    const size_t start_bytes = row->node->text_bytes, ending_bytes = row->ending.size;
    text_block start[VECTOR_SLACK / BLOCK_COPY_BYTES], ending;
#pragma GCC unroll 8
    for (size_t i = 0; i < method.start_blocks; i++)
        memcpy(&start[i], row->node->text + i * sizeof *start, sizeof *start);
    memcpy(&ending, row->ending.data, sizeof ending);
    uint8_t *out = output->at.next;
    struct text_hash hash = output->hash;
    for (const uint32_t *end = unit + count; unit < end; unit++) {
        const uint32_t last = *unit;
        /* First, so that its loads need not wait to learn where this line's stores go. */
        if (method.hashes_a_stripe_each)
            text_hash_stripe(&hash);
#pragma GCC unroll 8
        for (size_t i = 0; i < method.start_blocks; i++)
            memcpy(out + i * sizeof *start, &start[i], sizeof *start);
        if (method.style == COUPLE) {
            put_couple(writer, last, out + start_bytes);
            out += start_bytes + ending_bytes + narrow_unit_width(last);
        } else if (method.style == LINE_END) {
            memcpy(out + start_bytes, line_end_of(writer, last), sizeof *writer->line_end);
            out += start_bytes + ending_bytes + narrow_unit_width(last);
        } else {
            const struct bytes text = {units + spelling[unit_spelling(last)].start,
                                       unit_width(last)};
            memcpy(put_blocks(out + start_bytes, text), &ending, sizeof ending);
            out += start_bytes + ending_bytes + unit_width(last);
        }
    }
    if (method.hashes_a_stripe_each)
        output->hash = hash;
    text_output_advance(output, out);
}

static ALWAYS_INLINE void put_run_hashing_if_due(struct row_writer *writer, const struct row *row,
                                                 const uint32_t *unit, size_t count,
                                                 size_t start_blocks, enum line_style style) {
    if (text_output_stripes_due(writer->output) >= count)
        put_run(writer, row, unit, count, (struct line_method){start_blocks, style, true});
    else
        put_run(writer, row, unit, count, (struct line_method){start_blocks, style, false});
}

static ALWAYS_INLINE void put_runs(struct row_writer *writer, const struct row *row,
                                   size_t start_blocks, enum line_style style) {
    for (size_t first = 0; first < row->lines; first += RUN_LINES)
        put_run_hashing_if_due(writer, row, row->unit + first,
                               MIN(row->lines - first, (size_t)RUN_LINES), start_blocks, style);
}

static ALWAYS_INLINE void put_short_lines(struct row_writer *writer, const struct row *row,
                                          enum line_style style) {
    _Static_assert(RUN_LINES * (VECTOR_SLACK + WORD_MAX_BYTES + BLOCK_COPY_BYTES) <= LINE_MAX_BYTES,
                   "an output has room for a run");
    const size_t start_bytes = row->node->text_bytes;
    if (start_bytes <= 2 * BLOCK_COPY_BYTES)
        put_runs(writer, row, 2, style);
    else if (start_bytes <= 4 * BLOCK_COPY_BYTES)
        put_runs(writer, row, 4, style);
    else
        put_runs(writer, row, VECTOR_SLACK / BLOCK_COPY_BYTES, style);
}

static void put_long_lines(struct row_writer *writer, const struct row *row) {
    struct text_output *output = writer->output;
    const struct node *node = row->node;
    for (unsigned i = 0; i < row->lines && !text_output_is_full(output); i++) {
        uint8_t *end = put_bytes(output->at.next, (struct bytes){node->text, node->text_bytes});
        const uint32_t unit = row->unit[i];
        if (row->has_couples)
            put_couple(writer, unit, end);
        else
            put_blocks(put_blocks(end, tree_text(node->tree, unit_spelling(unit))), row->ending);
        text_output_advance(output, end + unit_width(unit) + row->ending.size);
    }
}

static ALWAYS_INLINE bool put_row(struct row_writer *writer, const struct row *row) {
    if (writer->piece_lines && !row->tails)
        start_piece(writer, row);
    if (row->tails)
        write_tails(writer->output, &writer->tail_tables, row);
    else if (row->ending.size > BLOCK_COPY_BYTES || row->node->text_bytes > VECTOR_SLACK)
        put_long_lines(writer, row);
    else if (writer->style == LINE_END)
        put_short_lines(writer, row, LINE_END);
    else if (writer->style == COUPLE)
        put_short_lines(writer, row, COUPLE);
    else
        put_short_lines(writer, row, UNIT_THEN_ENDING);
    return !text_output_is_full(writer->output);
}

static bool write_row(void *self, const struct row *row) {
    return put_row(self, row);
}

FOR_AVX2 static __attribute__((noinline)) bool write_row_avx2(void *self, const struct row *row) {
    return put_row(self, row);
}

/* Much of a short row's time goes on setting up, so such rows have a function to themselves. It
 * passes on any others. */
FOR_AVX2 static bool write_short_row_avx2(void *self, const struct row *row) {
    struct row_writer *writer = self;
    if (writer->style != LINE_END || row->tails || row->lines > RUN_LINES ||
        row->node->text_bytes > 2 * BLOCK_COPY_BYTES)
        return write_row_avx2(writer, row);
    put_run_hashing_if_due(writer, row, row->unit, row->lines, 2, LINE_END);
    return !text_output_is_full(writer->output);
}

struct row_consumer row_writer_start(struct row_writer *writer, struct text_output *output,
                                     const struct piece *piece) {
    writer->output = output;
    writer->piece_lines = piece->lines;
    writer->style = UNIT_THEN_ENDING;
    return (struct row_consumer){output->uses_avx2 ? write_short_row_avx2 : write_row, writer,
                                 .accepts_couples = true, .accepts_tails = true};
}
