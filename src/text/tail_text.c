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

/* ---- Tables */

/* Its labels are the start, and then each byte that the tails have. */
struct tail_table {
    size_t label_count; /* 0 if they are too many */
    uint8_t label[RELABEL_MAX_LABELS];
    _Alignas(VECTOR_ALIGNMENT) uint8_t index[];
};

static size_t row_bytes(const struct row *row) {
    return row->lines * row->node->text_bytes + row->tails->text.size;
}

static void fill_table(struct tail_table *table, const struct row *row) {
    const uint8_t *tail = row->tails->text.data;
    uint8_t label_of[UINT8_MAX + 1] = {0}, *index = table->index; /* label 0 is in the start */
    size_t count = row->node->text_bytes;
    table->label_count = 0;
    for (unsigned line = 0; line < row->lines; line++) {
        for (size_t column = 0; column < row->node->text_bytes; column++)
            *index++ = (uint8_t)column;
        for (const uint8_t *end = tail + unit_width(row->unit[line]) + row->ending.size; tail < end;
             tail++) {
            if (!label_of[*tail]) {
                if (count == RELABEL_MAX_LABELS)
                    return;
                table->label[label_of[*tail] = (uint8_t)count++] = *tail;
            }
            *index++ = label_of[*tail];
        }
    }
    table->label_count = count;
}

/* NULL if the row does better without one, or if memory ran out. */
static struct tail_table *table_for(struct tail_tables *tables, const struct row *row) {
    const size_t start_bytes = row->node->text_bytes;
    if (row->node->tree->rules->order != IN_ORDER || row->lines < BLOCK_COPY_BYTES ||
        start_bytes + row->tails->widest + row->ending.size > BLOCK_COPY_BYTES)
        return NULL;
    const uint64_t key = row->tails->number * BLOCK_COPY_BYTES + start_bytes;
    const struct bytes key_bytes = {(const uint8_t *)&key, sizeof key};
    if (key != tables->last_key && !(tables->last = shelf_find(&tables->shelf, key_bytes))) {
        tables->last =
            shelf_make_room(&tables->shelf, key_bytes, sizeof *tables->last + row_bytes(row));
        if (tables->last)
            fill_table(tables->last, row);
    }
    tables->last_key = key;
    return tables->last && tables->last->label_count ? tables->last : NULL;
}

void write_tails(struct text_output *output, struct tail_tables *tables, const struct row *row) {
    struct tail_table *table = table_for(tables, row);
    if (table) {
        uint8_t *out = output->at.next;
        memcpy(table->label, row->node->text, row->node->text_bytes);
        tables->relabel(out, (struct bytes){table->index, row_bytes(row)},
                        (struct bytes){table->label, table->label_count}, text_output_hash(output));
        text_output_advance(output, out + row_bytes(row));
        return;
    }
    if (output->uses_avx2)
        put_any_lines_avx2(output, row);
    else
        put_any_lines(output, row);
}
