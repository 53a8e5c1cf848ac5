#include "cpu/row_text.h"

/* So many short lines are written with no look at the output between them. */
enum { RUN_LINES = 48 };

/* For a short start and ending. The last two arguments are constants at each call, so that the
 * start and the hash stay in registers, and a line is a few stores that overlap. */
static ALWAYS_INLINE void put_lines(struct text_output *output, const struct row *row,
                                    struct span lines, size_t start_blocks,
                                    bool hashes_a_stripe_each) {
    typedef uint8_t block __attribute__((vector_size(BLOCK_COPY_BYTES)));
    const struct spelling *spelling = row->node->tree->spelling;
    const uint8_t *units = row->node->tree->text;
    const size_t start_bytes = row->node->text_bytes, ending_bytes = row->ending.size;
    block start[VECTOR_SLACK / BLOCK_COPY_BYTES], ending;
    memcpy(start, row->node->text, start_blocks * sizeof *start);
    memcpy(&ending, row->ending.data, sizeof ending);
    uint8_t *out = output->at.next;
    struct text_hash hash = output->hash;
    for (const uint32_t *unit = row->unit + lines.first, *end = row->unit + lines.end; unit < end;
         unit++) {
        const uint32_t last = *unit;
#pragma GCC unroll 8
        for (size_t i = 0; i < start_blocks; i++)
            memcpy(out + i * sizeof *start, &start[i], sizeof *start);
        out += start_bytes;
        out = put_blocks(
            out, (struct bytes){units + spelling[unit_spelling(last)].start, unit_width(last)});
        memcpy(out, &ending, sizeof ending);
        out += ending_bytes;
        if (hashes_a_stripe_each)
            text_hash_stripe(&hash);
    }
    if (hashes_a_stripe_each)
        output->hash = hash;
    text_output_advance(output, out);
}

static ALWAYS_INLINE void put_runs(struct text_output *output, const struct row *row,
                                   size_t start_blocks) {
    for (uint32_t first = 0; first < row->lines; first += RUN_LINES) {
        const struct span lines = {first, MIN(first + RUN_LINES, row->lines)};
        if (text_output_stripes_due(output) >= lines.end - first)
            put_lines(output, row, lines, start_blocks, true);
        else
            put_lines(output, row, lines, start_blocks, false);
    }
}

static void put_long_lines(struct text_output *output, const struct row *row) {
    const struct node *node = row->node;
    for (unsigned i = 0; i < row->lines && !text_output_is_full(output); i++) {
        uint8_t *end = put_bytes(output->at.next, (struct bytes){node->text, node->text_bytes});
        end = put_blocks(end, tree_text(node->tree, unit_spelling(row->unit[i])));
        text_output_advance(output, put_blocks(end, row->ending));
    }
}

bool write_row(void *output, const struct row *row) {
    _Static_assert(RUN_LINES * (VECTOR_SLACK + WORD_MAX_BYTES + BLOCK_COPY_BYTES) <= LINE_MAX_BYTES,
                   "an output has room for a run");
    const size_t start_bytes = row->node->text_bytes;
    if (row->ending.size > BLOCK_COPY_BYTES || start_bytes > VECTOR_SLACK)
        put_long_lines(output, row);
    else if (start_bytes <= BLOCK_COPY_BYTES)
        put_runs(output, row, 1);
    else if (start_bytes <= 2 * BLOCK_COPY_BYTES)
        put_runs(output, row, 2);
    else if (start_bytes <= 4 * BLOCK_COPY_BYTES)
        put_runs(output, row, 4);
    else
        put_runs(output, row, VECTOR_SLACK / BLOCK_COPY_BYTES);
    return !text_output_is_full(output);
}
