#include "encode/sequences.h"

#include "core/bounds.h"
#include "encode/fse.h"

enum mode { PREDEFINED_MODE, RLE_MODE, FSE_COMPRESSED_MODE };

/* libzstd up to 1.4 refuses a block that ends under this many bytes after its last table starts. */
enum { LEAST_TAIL_BYTES = 4 };

static const unsigned max_accuracy_log[FIELDS] = {9, 8, 9};
enum { MOST_CODE_BITS = 9 + 8 + 9, MANY_LINES = 500, QUICK_ACCURACY_LOG = 8 };

static const struct fse_distribution predefined[FIELDS] = {
    {6, {4, 3, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 1, 1,  1,  2,  2,
         2, 2, 2, 2, 2, 2, 2, 3, 2, 1, 1, 1, 1, 1, -1, -1, -1, -1}},
    {5,
     {1, 1, 1, 1, 1, 1, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1}},
    {6, {1, 4, 3, 2, 2, 2, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,  1,  1,  1,  1,  1,  1, 1,
         1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1, -1, -1}},
};

/* Small lengths are their own codes, and large ones have a code for each power of two. Between
 * them lie codes with these numbers of extra bits. */
void sequence_add_long_length(struct sequence *sequence, enum field field, uint32_t value) {
    static const uint8_t literals_bits[] = {1, 1, 1, 1,  2,  2,  3,  3,  4,  6,
                                            7, 8, 9, 10, 11, 12, 13, 14, 15, 16};
    static const uint8_t match_bits[] = {1, 1, 1, 1,  2,  2,  3,  3,  4,  4, 5,
                                         7, 8, 9, 10, 11, 12, 13, 14, 15, 16};
    const uint8_t *bits = field == MATCH_LENGTH ? match_bits : literals_bits;
    uint32_t baseline = field == MATCH_LENGTH ? 32 : 16, code = baseline;
    for (; value - baseline >= 1U << *bits; code++)
        baseline += 1U << *bits++;
    sequence->extra |= (uint64_t)(value - baseline) << sequence->extra_bits;
    sequence->extra_bits += *bits;
    sequence->code[field] = (uint8_t)code;
}

void short_matches_fill(struct short_matches *matches) {
    for (uint32_t length = MIN_MATCH; length < SHORT_MATCHES; length++) {
        struct sequence match;
        sequence_set_lengths(&match, 0, length);
        matches->of[length].code = match.code[MATCH_LENGTH];
        matches->of[length].extra_bits = match.extra_bits;
        matches->of[length].extra = (uint16_t)match.extra;
    }
    for (uint32_t value = 1; value < SHORT_MATCHES; value++)
        matches->offset_code[value] = (uint8_t)floor_log2(value);
    matches->is_filled = true;
}

struct histogram {
    uint32_t sequences;
    bool has_long_windows; /* some near matches of lines have lengths with extra bits */
    uint32_t counts[FIELDS][FSE_SYMBOLS];
};

static inline void count_sequence(struct histogram *histogram, const struct sequence *sequence,
                                  uint32_t times) {
#pragma GCC unroll 3
    for (enum field field = 0; field < FIELDS; field++)
        histogram->counts[field][sequence->code[field]] += times;
}

static void count_codes(struct histogram *histogram, const struct block_sequences *block) {
    const uint32_t lines = (uint32_t)block->lines;
    uint32_t sequences = 2 * lines;
    for (const struct sequence *entry = block->entry; entry < block->entry + block->entries;
         entry++) {
        if (entry->cycle == LINES_ENTRY) {
            histogram->counts[MATCH_LENGTH][entry->code[MATCH_LENGTH]] += entry->repeats;
            histogram->has_long_windows |= entry->extra_bits != 0;
            continue;
        }
        count_sequence(histogram, entry, 1);
        sequences++;
        for (size_t i = 0; i < entry->cycle; i++, sequences += entry->repeats)
            count_sequence(histogram, entry - i, entry->repeats);
    }
    const struct short_matches *matches = block->short_matches;
#pragma GCC unroll 4
    for (const struct line_pair *line = block->line; line < block->line + lines; line++) {
        histogram->counts[MATCH_LENGTH][matches->of[line->far_length].code]++;
        histogram->counts[OFFSET][matches->offset_code[line->near_offset_value]]++;
    }
    histogram->counts[LITERALS_LENGTH][0] += 2 * lines;
    histogram->counts[OFFSET][0] += lines;
    histogram->sequences = sequences;
}

/* Picks the cheapest way to code one field, its description included. */
static enum mode choose_table(enum field field, const uint32_t *counts, bool is_quick,
                              struct fse_distribution *best) {
    unsigned symbols = 0;
    for (unsigned s = 0; s < FSE_SYMBOLS; s++)
        symbols += counts[s] != 0;
    if (symbols == 1) {
        fse_normalise(best, counts, 0);
        return RLE_MODE;
    }
    if (is_quick) {
        fse_normalise_roughly(best, counts, QUICK_ACCURACY_LOG);
        return FSE_COMPRESSED_MODE;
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
    size_t state[FIELDS];
};

#define ALWAYS_INLINE inline __attribute__((always_inline))

/* `is_general` is a constant at each call. Unless it is set, the literals' length is in RLE mode,
 * and so has no bits, and lines have no long windows. */
static ALWAYS_INLINE void put_codes(struct stream *stream,
                                    const struct fse_encoder *restrict encoders, bool is_general,
                                    const unsigned code[FIELDS]) {
    static const enum field order[] = {OFFSET, MATCH_LENGTH, LITERALS_LENGTH};
#pragma GCC unroll 3
    for (size_t i = 0; i < FIELDS; i++) {
        const enum field field = order[i];
        if (is_general || field != LITERALS_LENGTH)
            stream->state[field] =
                fse_encode(&encoders[field], stream->state[field], code[field], &stream->writer);
    }
}

static ALWAYS_INLINE void put_extra_bits(struct stream *stream, const struct sequence *sequence) {
    if (sequence->extra_bits > 63 - 7 - MOST_CODE_BITS)
        bits_flush(&stream->writer);
    bits_add_clean(&stream->writer, sequence->extra, sequence->extra_bits);
    bits_flush(&stream->writer);
}

static ALWAYS_INLINE void put_sequence(struct stream *stream,
                                       const struct fse_encoder *restrict encoders, bool is_general,
                                       const struct sequence *sequence) {
    const unsigned code[FIELDS] = {sequence->code[0], sequence->code[1], sequence->code[2]};
    put_codes(stream, encoders, is_general, code);
    put_extra_bits(stream, sequence);
}

static bool is_plain_cycle(const struct sequence *last) {
    unsigned extra_bits = 0;
    for (size_t i = 0; i < last->cycle; i++)
        extra_bits |= (last - i)->extra_bits;
    return !extra_bits;
}

/* Nearly all sequences of bands come through here. They differ only in the length of every other
 * match, and take so few bits that a flush is seldom needed. */
static ALWAYS_INLINE void put_plain_cycles(struct stream *stream,
                                           const struct fse_encoder *restrict encoders,
                                           bool is_general, const struct sequence *last) {
    const unsigned near_code = last->code[MATCH_LENGTH];
    for (uint32_t repeats = last->repeats; repeats; repeats--) {
        for (size_t back = 1; back < last->cycle; back += 2) {
            put_codes(stream, encoders, is_general,
                      (unsigned[FIELDS]){[MATCH_LENGTH] = (last - back)->code[MATCH_LENGTH]});
            put_codes(stream, encoders, is_general, (unsigned[FIELDS]){[MATCH_LENGTH] = near_code});
            if (stream->writer.count >= 64 - 2 * MOST_CODE_BITS)
                bits_flush(&stream->writer);
        }
    }
    bits_flush(&stream->writer);
}

/* Nearly all sequences of ragged lines come through here. Unless `is_general`, both of a line's fit
 * between two flushes: 34 bits of codes, and 9 and 8 extra ones. */
static ALWAYS_INLINE void put_line(struct stream *stream,
                                   const struct fse_encoder *restrict encoders, bool is_general,
                                   const struct short_matches *restrict matches,
                                   struct sequence near, struct line_pair line) {
    const unsigned offset_code = matches->offset_code[line.near_offset_value];
    put_codes(stream, encoders, is_general,
              (unsigned[FIELDS]){[OFFSET] = offset_code, [MATCH_LENGTH] = near.code[MATCH_LENGTH]});
    if (is_general)
        bits_add_clean(&stream->writer, near.extra, near.extra_bits);
    bits_add(&stream->writer, line.near_offset_value, offset_code);
    if (is_general)
        bits_flush(&stream->writer);
    put_codes(stream, encoders, is_general,
              (unsigned[FIELDS]){[MATCH_LENGTH] = matches->of[line.far_length].code});
    bits_add_clean(&stream->writer, matches->of[line.far_length].extra,
                   matches->of[line.far_length].extra_bits);
    bits_flush(&stream->writer);
}

/* The decoder reads the stream backwards, so everything is written in reverse. The stream is a
 * local, so that the states stay in registers, where their chains of lookups overlap. */
static ALWAYS_INLINE uint8_t *put_stream(const struct block_sequences *block,
                                         const struct fse_encoder *restrict encoders,
                                         bool is_general, uint8_t *out) {
    struct stream stream = {.writer.out = out};
    const struct sequence *const first = block->entry, *entry = first + block->entries - 1;
    const struct short_matches *matches = block->short_matches;
    const struct line_pair *line = block->line + block->lines;
    for (enum field field = 0; field < FIELDS; field++)
        stream.state[field] = encoders[field].first_state[entry->code[field]];
    put_extra_bits(&stream, entry);

    for (;;) {
        /* Each time round a cycle, from just before its last entry and back to that. */
        uint32_t repeats = entry->cycle == LINES_ENTRY ? 0 : entry->repeats;
        if (repeats && is_plain_cycle(entry)) {
            put_plain_cycles(&stream, encoders, is_general, entry);
            repeats = 0;
        }
        for (; repeats; repeats--) {
            for (size_t i = 1; i < entry->cycle; i++)
                put_sequence(&stream, encoders, is_general, entry - i);
            put_sequence(&stream, encoders, is_general, entry);
        }
        if (entry == first)
            break;
        if ((--entry)->cycle != LINES_ENTRY) {
            put_sequence(&stream, encoders, is_general, entry);
            continue;
        }
        const struct sequence near = *entry;
        for (const struct line_pair *start = line - entry->repeats; line > start;)
            put_line(&stream, encoders, is_general, matches, near, *--line);
    }
#pragma GCC unroll 3
    for (enum field field = FIELDS; field--;) /* the initial states */
        bits_add(&stream.writer, stream.state[field], encoders[field].accuracy_log);
    bits_add(&stream.writer, 1, 1); /* marks the end, where the decoder starts */
    return bits_finish(&stream.writer);
}

static ALWAYS_INLINE uint8_t *put_either_stream(const struct block_sequences *block,
                                                const struct fse_encoder *encoders, bool is_general,
                                                uint8_t *out) {
    return is_general ? put_stream(block, encoders, true, out)
                      : put_stream(block, encoders, false, out);
}

#if defined(__x86_64__)
/* The same code, with shifts by a register that take a third of the steps. */
__attribute__((target("bmi,bmi2"))) static uint8_t *
put_stream_bmi2(const struct block_sequences *block, const struct fse_encoder *encoders,
                bool is_general, uint8_t *out) {
    return put_either_stream(block, encoders, is_general, out);
}
#endif

static uint8_t *write_stream(const struct block_sequences *block,
                             const struct fse_encoder *encoders, bool has_long_windows,
                             uint8_t *out) {
    const bool is_general = has_long_windows || encoders[LITERALS_LENGTH].accuracy_log;
#if defined(__x86_64__)
    if (__builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2"))
        return put_stream_bmi2(block, encoders, is_general, out);
#endif
    return put_either_stream(block, encoders, is_general, out);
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
uint8_t *sequences_write(const struct block_sequences *block, uint8_t *out) {
    /* Such a block may serve just once, and the best tables would double its time. */
    const bool is_quick = block->lines >= MANY_LINES;
    struct histogram histogram = {0};
    count_codes(&histogram, block);
    uint8_t *const modes = write_count(histogram.sequences, out), *last_table = NULL;
    struct fse_encoder encoders[FIELDS];

    *modes = 0;
    out = modes + 1;
    for (enum field field = 0; field < FIELDS; field++) {
        struct fse_distribution distribution;
        const enum mode mode =
            choose_table(field, histogram.counts[field], is_quick, &distribution);
        *modes |= (uint8_t)(mode << (6 - 2 * field)); /* Symbol_Compression_Modes: 2 bits each */
        fse_build(&encoders[field], &distribution);
        if (mode == RLE_MODE) {
            *out++ = only_symbol(histogram.counts[field]);
        } else if (mode == FSE_COMPRESSED_MODE) {
            last_table = out;
            out = fse_describe(&distribution, out);
        }
    }
    out = write_stream(block, encoders, histogram.has_long_windows, out);
    if (!last_table || out - last_table >= LEAST_TAIL_BYTES)
        return out;

    /* The predefined tables need no description, and so no tail. */
    *modes = PREDEFINED_MODE;
    for (enum field field = 0; field < FIELDS; field++)
        fse_build(&encoders[field], &predefined[field]);
    return write_stream(block, encoders, histogram.has_long_windows, modes + 1);
}
