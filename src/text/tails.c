#include "text/tails.h"

#include <assert.h>

void tails_measure(struct bytes table, uint8_t newline_label, struct tail_sizes *sizes) {
    sizes->largest = 0;
    for (size_t line = 0, start = 0; start < table.size; line++) {
        const uint8_t *tail = table.data + start,
                      *last = memchr(tail, newline_label, table.size - start);
        assert(last && last - tail < TAIL_MAX_BYTES);
        sizes->of[line] = (uint8_t)(last - tail + 1);
        sizes->largest = MAX(sizes->largest, sizes->of[line]);
        start += sizes->of[line];
    }
}

/* Both are constants where they are used, so that a line is a few stores that overlap. The stripes
 * come to about a line's length, and the output hashes any that are left over. */
struct tail_method {
    size_t tail_blocks, stripes_a_line;
};

static ALWAYS_INLINE void put_lines(struct text_output *output, struct bytes prefix,
                                    struct bytes tails, const uint8_t *size,
                                    struct tail_method method) {
    text_block start[TAILS_MAX_PREFIX_BYTES / BLOCK_COPY_BYTES];
    memcpy(start, prefix.data, sizeof start);
    _Static_assert(sizeof start + TAIL_MAX_BYTES <= VECTOR_SLACK, "the last line's stores fit");
    uint8_t *out = output->at.next;
    struct text_hash hash = output->hash;
    for (const uint8_t *tail = tails.data; tail < tails.data + tails.size;) {
        const size_t tail_bytes = *size++;
#pragma GCC unroll 4
        for (size_t i = 0; i < LENGTH_OF(start); i++)
            memcpy(out + i * sizeof *start, &start[i], sizeof *start);
        memcpy(out + prefix.size, tail, method.tail_blocks * BLOCK_COPY_BYTES);
        out += prefix.size + tail_bytes;
        tail += tail_bytes;
        if (out - hash.next > HASH_LAG_BYTES) {
#pragma GCC unroll 4
            for (size_t i = 0; i < method.stripes_a_line; i++)
                text_hash_stripe(&hash);
        }
    }
    output->hash = hash;
    text_output_advance(output, out);
}

static ALWAYS_INLINE void put_any_lines(struct text_output *output, struct bytes prefix,
                                        struct bytes tails, const struct tail_sizes *sizes) {
    enum { MOST_BLOCKS = TAIL_MAX_BYTES / BLOCK_COPY_BYTES };
    if (sizes->largest <= 2 * BLOCK_COPY_BYTES)
        put_lines(output, prefix, tails, sizes->of, (struct tail_method){2, 2});
    else if (sizes->largest <= 3 * BLOCK_COPY_BYTES)
        put_lines(output, prefix, tails, sizes->of, (struct tail_method){3, 3});
    else
        put_lines(output, prefix, tails, sizes->of, (struct tail_method){MOST_BLOCKS, 3});
}

FOR_AVX2 static void put_any_lines_avx2(struct text_output *output, struct bytes prefix,
                                        struct bytes tails, const struct tail_sizes *sizes) {
    put_any_lines(output, prefix, tails, sizes);
}

void tails_write(struct text_output *output, struct bytes prefix, struct bytes tails,
                 const struct tail_sizes *sizes) {
    assert(output->at.is_hashing && prefix.size <= TAILS_MAX_PREFIX_BYTES);
    if (output->uses_avx2)
        put_any_lines_avx2(output, prefix, tails, sizes);
    else
        put_any_lines(output, prefix, tails, sizes);
}
