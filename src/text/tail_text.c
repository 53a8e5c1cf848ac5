#include "text/tail_text.h"

#include "tree/tails.h"

_Static_assert(ROW_MAX_LINES *VECTOR_SLACK + TAILS_MAX_BYTES <= LINE_MAX_BYTES,
               "an output has room for a row with a short start");

/* Each member is a constant where it is used, so that a line is a few stores that overlap. The
 * stripes come to about a line's length, and the output hashes any that are left over. */
struct tail_method {
    size_t start_bytes, tail_bytes, stripes_a_line;
};

/* The size is a constant. Left to itself, the compiler would use only the narrowest vectors. */
static ALWAYS_INLINE void copy_vectors(uint8_t *out, const uint8_t *in, size_t size) {
    typedef uint8_t wide_block __attribute__((vector_size(32), aligned(1), may_alias));
    if (size < sizeof(wide_block))
        memcpy(out, in, size);
#pragma GCC unroll 4
    for (size_t i = 0; i < size / sizeof(wide_block); i++)
        ((wide_block *)out)[i] = ((const wide_block *)in)[i];
}

static ALWAYS_INLINE void put_lines(struct text_output *output, const struct row *row,
                                    struct tail_method method) {
    const size_t start_bytes = row->node->text_bytes, least_bytes = row->ending.size + 1;
    uint8_t start[VECTOR_SLACK];
    copy_vectors(start, row->node->text, method.start_bytes);
    const uint8_t *tail = row->tails->text.data;
    uint8_t *out = output->at.next;
    struct text_hash hash = output->hash;
#pragma GCC unroll 2
    for (const uint32_t *unit = row->unit, *end = unit + row->lines; unit < end; unit++) {
        const size_t tail_bytes = least_bytes + (uint8_t)*unit;
        copy_vectors(out, start, method.start_bytes);
        copy_vectors(out + start_bytes, tail, method.tail_bytes);
        out += start_bytes + tail_bytes;
        tail += tail_bytes;
        if (method.stripes_a_line && out - hash.next > HASH_LAG_BYTES) {
#pragma GCC unroll 4
            for (size_t i = 0; i < method.stripes_a_line; i++)
                text_hash_stripe(&hash);
        }
    }
    if (method.stripes_a_line)
        output->hash = hash;
    text_output_advance(output, out);
}

static ALWAYS_INLINE void put_short_lines(struct text_output *output, const struct row *row,
                                          size_t start_bytes, size_t tail_bytes) {
    const size_t stripes = (start_bytes + tail_bytes + STRIPE_BYTES) / (2 * STRIPE_BYTES);
    if (output->at.is_hashing)
        put_lines(output, row, (struct tail_method){start_bytes, tail_bytes, MIN(stripes, 3)});
    else
        put_lines(output, row, (struct tail_method){start_bytes, tail_bytes, 0});
}

static void put_long_lines(struct text_output *output, const struct row *row) {
    const struct bytes start = {row->node->text, row->node->text_bytes};
    struct bytes tail = {row->tails->text.data, 0};
    for (unsigned i = 0; i < row->lines && !text_output_is_full(output); i++) {
        tail = (struct bytes){tail.data + tail.size, unit_width(row->unit[i]) + row->ending.size};
        text_output_advance(output, put_blocks(put_blocks(output->at.next, start), tail));
    }
}

static ALWAYS_INLINE void put_any_lines(struct text_output *output, const struct row *row) {
    const size_t start_bytes = row->node->text_bytes;
    const size_t tail_bytes = row->tails->widest + row->ending.size;
    if (start_bytes <= 16 && tail_bytes <= 16)
        put_short_lines(output, row, 16, 16);
    else if (start_bytes <= 32 && tail_bytes <= 32)
        put_short_lines(output, row, 32, 32);
    else if (start_bytes <= 64 && tail_bytes <= 32)
        put_short_lines(output, row, 64, 32);
    else if (start_bytes <= 64 && tail_bytes <= 64)
        put_short_lines(output, row, 64, 64);
    else if (start_bytes <= VECTOR_SLACK && tail_bytes <= 64)
        put_short_lines(output, row, VECTOR_SLACK, 64);
    else
        put_long_lines(output, row);
}

FOR_AVX2 static void put_any_lines_avx2(struct text_output *output, const struct row *row) {
    put_any_lines(output, row);
}

void write_tails(struct text_output *output, const struct row *row) {
    if (output->uses_avx2)
        put_any_lines_avx2(output, row);
    else
        put_any_lines(output, row);
}
