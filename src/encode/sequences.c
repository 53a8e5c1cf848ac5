#include "encode/sequences.h"

#include "core/bounds.h"
#include "encode/fse.h"

/* In the order of their tables. */
enum field { LITERALS_LENGTH, OFFSET, MATCH_LENGTH, FIELDS };

enum mode { PREDEFINED_MODE, RLE_MODE, FSE_COMPRESSED_MODE };

/* libzstd up to 1.4 refuses a block that ends under this many bytes after its last table starts. */
enum { LEAST_TAIL_BYTES = 4 };

static const unsigned max_accuracy_log[FIELDS] = {9, 8, 9};
enum { MOST_CODE_BITS = 9 + 8 + 9 };

static const struct fse_distribution predefined[FIELDS] = {
    {6, {4, 3, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 1, 1,  1,  2,  2,
         2, 2, 2, 2, 2, 2, 2, 3, 2, 1, 1, 1, 1, 1, -1, -1, -1, -1}},
    {5,
     {1, 1, 1, 1, 1, 1, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1}},
    {6, {1, 4, 3, 2, 2, 2, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,  1,  1,  1,  1,  1,  1, 1,
         1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1, -1, -1}},
};

/* The codes of one sequence. The extra bits of each are the low bits of its value. */
struct coded {
    uint32_t value[FIELDS];
    uint8_t code[FIELDS], extra_bits[FIELDS];
};

/* Small lengths are their own codes, and large ones have a code for each power of two. Between
 * them lie codes with these numbers of extra bits. */
static void code_length(struct coded *coded, enum field field, uint32_t value) {
    static const uint8_t literals_bits[] = {1, 1, 1, 1,  2,  2,  3,  3,  4,  6,
                                            7, 8, 9, 10, 11, 12, 13, 14, 15, 16};
    static const uint8_t match_bits[] = {1, 1, 1, 1,  2,  2,  3,  3,  4,  4, 5,
                                         7, 8, 9, 10, 11, 12, 13, 14, 15, 16};
    const uint8_t *bits = field == MATCH_LENGTH ? match_bits : literals_bits;
    uint32_t baseline = field == MATCH_LENGTH ? 32 : 16, code = MIN(value, baseline);
    if (value >= baseline) {
        for (; value - baseline >= 1U << *bits; code++)
            baseline += 1U << *bits++;
        coded->extra_bits[field] = *bits;
    }
    coded->value[field] = value;
    coded->code[field] = (uint8_t)code;
}

static struct coded code_sequence(const struct sequence *sequence) {
    struct coded coded = {.value[OFFSET] = sequence->offset_value};
    coded.code[OFFSET] = coded.extra_bits[OFFSET] = (uint8_t)floor_log2(sequence->offset_value);
    code_length(&coded, LITERALS_LENGTH, sequence->literals_length);
    code_length(&coded, MATCH_LENGTH, sequence->match_length - MIN_MATCH);
    return coded;
}

struct histogram {
    uint32_t sequences;
    uint32_t counts[FIELDS][FSE_SYMBOLS];
};

static void count_codes(struct histogram *histogram, const struct sequence *entries, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const struct coded coded = code_sequence(&entries[i]);
        const uint32_t times =
            1 + entries[i].pair_repeats + (i + 1 < count ? entries[i + 1].pair_repeats : 0);
        histogram->sequences += times;
        for (enum field field = 0; field < FIELDS; field++)
            histogram->counts[field][coded.code[field]] += times;
    }
}

/* Picks the cheapest way to code one field, its description included. */
static enum mode choose_table(enum field field, const uint32_t *counts,
                              struct fse_distribution *best) {
    unsigned symbols = 0;
    for (unsigned s = 0; s < FSE_SYMBOLS; s++)
        symbols += counts[s] != 0;
    if (symbols == 1) {
        fse_normalise(best, counts, 0);
        return RLE_MODE;
    }
    enum mode mode = PREDEFINED_MODE;
    *best = predefined[field];
    uint64_t best_cost = fse_cost(best, counts);
    for (unsigned log = MAX(FSE_MIN_LOG, floor_log2(symbols) + 1); log <= max_accuracy_log[field];
         log++) {
        struct fse_distribution trial;
        uint8_t description[FSE_DESCRIPTION_MAX_BYTES];
        fse_normalise(&trial, counts, log);
        const uint64_t described = (uint64_t)(fse_describe(&trial, description) - description);
        const uint64_t cost = fse_cost(&trial, counts) + (described * 8 << 16);
        if (cost < best_cost) {
            mode = FSE_COMPRESSED_MODE;
            *best = trial;
            best_cost = cost;
        }
    }
    return mode;
}

struct stream {
    struct bit_writer writer;
    uint32_t state[FIELDS];
};

static inline void add_codes(struct stream *stream, const struct fse_encoder *encoders,
                             const struct coded *coded) {
    static const enum field order[] = {OFFSET, MATCH_LENGTH, LITERALS_LENGTH};
#pragma GCC unroll 3
    for (size_t i = 0; i < FIELDS; i++) {
        const enum field field = order[i];
        stream->state[field] =
            fse_encode(&encoders[field], stream->state[field], coded->code[field], &stream->writer);
    }
}

static inline bool has_extra_bits(const struct coded *coded) {
    return coded->extra_bits[LITERALS_LENGTH] | coded->extra_bits[MATCH_LENGTH] |
           coded->extra_bits[OFFSET];
}

static inline void put_extra_bits(struct stream *stream, const struct coded *coded) {
    bits_flush(&stream->writer);
    bits_add(&stream->writer, coded->value[LITERALS_LENGTH], coded->extra_bits[LITERALS_LENGTH]);
    bits_add(&stream->writer, coded->value[MATCH_LENGTH], coded->extra_bits[MATCH_LENGTH]);
    bits_put(&stream->writer, coded->value[OFFSET], coded->extra_bits[OFFSET]);
}

/* Nearly all sequences come through here. Copies in locals let the compiler keep the three states
 * in registers, where their chains of lookups overlap. */
__attribute__((noinline)) static void put_plain_pairs(struct stream *shared,
                                                      const struct fse_encoder *restrict encoders,
                                                      struct coded first, struct coded second,
                                                      uint32_t times) {
    struct stream stream = *shared;
    while (times--) {
        add_codes(&stream, encoders, &first);
        add_codes(&stream, encoders, &second);
        if (stream.writer.count >= 64 - 2 * MOST_CODE_BITS)
            bits_flush(&stream.writer);
    }
    bits_flush(&stream.writer);
    *shared = stream;
}

static void put_sequence(struct stream *stream, const struct fse_encoder *encoders,
                         const struct coded *coded) {
    add_codes(stream, encoders, coded);
    put_extra_bits(stream, coded);
}

/* The decoder reads the stream backwards, so everything is written in reverse. */
static uint8_t *write_stream(const struct sequence *entries, size_t count,
                             const struct fse_encoder *encoders, uint8_t *out) {
    struct stream stream = {.writer.out = out};
    struct coded later = code_sequence(&entries[count - 1]);
    for (enum field field = 0; field < FIELDS; field++)
        stream.state[field] = encoders[field].first_state[later.code[field]];
    put_extra_bits(&stream, &later);

    for (size_t i = count - 1; i > 0; i--) {
        const struct coded earlier = code_sequence(&entries[i - 1]);
        uint32_t repeats = entries[i].pair_repeats;
        if (repeats && !has_extra_bits(&earlier) && !has_extra_bits(&later)) {
            put_plain_pairs(&stream, encoders, earlier, later, repeats);
            repeats = 0;
        }
        for (; repeats; repeats--) {
            put_sequence(&stream, encoders, &earlier);
            put_sequence(&stream, encoders, &later);
        }
        put_sequence(&stream, encoders, &earlier);
        later = earlier;
    }
    for (enum field field = FIELDS; field--;) /* the initial states */
        bits_add(&stream.writer, stream.state[field], encoders[field].accuracy_log);
    bits_add(&stream.writer, 1, 1); /* marks the end, where the decoder starts */
    return bits_finish(&stream.writer);
}

/* Number_of_Sequences, in one to three bytes. */
static uint8_t *write_count(uint32_t count, uint8_t *out) {
    enum { THREE_BYTE_BASE = 0x7F00 };
    if (count >= THREE_BYTE_BASE)
        return put_le(out, 255 | (count - THREE_BYTE_BASE) << 8, 3);
    if (count >= 128)
        *out++ = (uint8_t)(128 + (count >> 8));
    return put_le(out, count, 1);
}

static uint8_t only_symbol(const uint32_t *counts) {
    uint8_t symbol = 0;
    while (!counts[symbol])
        symbol++;
    return symbol;
}

/* Repeat mode is never used, so that a block can follow any other. */
uint8_t *sequences_write(const struct sequence *entries, size_t count, uint8_t *out) {
    struct histogram histogram = {0};
    count_codes(&histogram, entries, count);
    uint8_t *const modes = write_count(histogram.sequences, out), *last_table = NULL;
    struct fse_encoder encoders[FIELDS];

    *modes = 0;
    out = modes + 1;
    for (enum field field = 0; field < FIELDS; field++) {
        struct fse_distribution distribution;
        const enum mode mode = choose_table(field, histogram.counts[field], &distribution);
        *modes |= (uint8_t)(mode << (6 - 2 * field)); /* Symbol_Compression_Modes: 2 bits each */
        fse_build(&encoders[field], &distribution);
        if (mode == RLE_MODE) {
            *out++ = only_symbol(histogram.counts[field]);
        } else if (mode == FSE_COMPRESSED_MODE) {
            last_table = out;
            out = fse_describe(&distribution, out);
        }
    }
    out = write_stream(entries, count, encoders, out);
    if (!last_table || out - last_table >= LEAST_TAIL_BYTES)
        return out;

    /* The predefined tables need no description, and so no tail. */
    *modes = PREDEFINED_MODE;
    for (enum field field = 0; field < FIELDS; field++)
        fse_build(&encoders[field], &predefined[field]);
    return write_stream(entries, count, encoders, modes + 1);
}
