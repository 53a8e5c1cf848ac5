#include "cpu/row_text.h"

/* A row of up to this much text is written with no look at the output between its lines. */
enum { QUICK_ROW_BYTES = 128 << 10 };

/* For a short start and ending. `start_blocks` is a constant at each call, so that the start
 * stays in registers, and a line is a few stores that overlap. */
static inline __attribute__((always_inline)) uint8_t *put_lines(uint8_t *out, const struct row *row,
                                                                size_t start_blocks) {
    typedef uint8_t block __attribute__((vector_size(BLOCK_COPY_BYTES)));
    const struct spelling *spelling = row->node->tree->spelling;
    const uint8_t *units = row->node->tree->text;
    const size_t start_bytes = row->node->text_bytes, ending_bytes = row->ending.size;
    block start[VECTOR_SLACK / BLOCK_COPY_BYTES], ending;
    memcpy(start, row->node->text, start_blocks * sizeof *start);
    memcpy(&ending, row->ending.data, sizeof ending);
    for (const uint32_t *unit = row->unit, *end = unit + row->lines; unit < end; unit++) {
        const uint32_t last = *unit;
#pragma GCC unroll 8
        for (size_t i = 0; i < start_blocks; i++)
            memcpy(out + i * sizeof *start, &start[i], sizeof *start);
        out += start_bytes;
        out = put_blocks(
            out, (struct bytes){units + spelling[unit_spelling(last)].start, unit_width(last)});
        memcpy(out, &ending, sizeof ending);
        out += ending_bytes;
    }
    return out;
}

static uint8_t *put_short_lines(uint8_t *out, const struct row *row) {
    const size_t blocks = (row->node->text_bytes + BLOCK_COPY_BYTES - 1) / BLOCK_COPY_BYTES;
    return blocks <= 1   ? put_lines(out, row, 1)
           : blocks <= 2 ? put_lines(out, row, 2)
           : blocks <= 4 ? put_lines(out, row, 4)
                         : put_lines(out, row, VECTOR_SLACK / BLOCK_COPY_BYTES);
}

bool write_row(void *output, const struct row *row) {
    struct text_output *out = output;
    const struct node *node = row->node;
    if (row->ending.size <= BLOCK_COPY_BYTES && node->text_bytes <= VECTOR_SLACK &&
        row->lines * (node->text_bytes + node->tree->widest + row->ending.size) <=
            QUICK_ROW_BYTES) {
        text_output_advance(out, put_short_lines(out->at.next, row));
        return !text_output_is_full(out);
    }
    for (unsigned i = 0; i < row->lines && !text_output_is_full(out); i++) {
        uint8_t *end = put_bytes(out->at.next, (struct bytes){node->text, node->text_bytes});
        end = put_blocks(end, tree_text(node->tree, unit_spelling(row->unit[i])));
        text_output_advance(out, put_blocks(end, row->ending));
    }
    return !text_output_is_full(out);
}
