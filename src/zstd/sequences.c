#include "zstd/sequences.h"

#include "core/bounds.h"
#include "zstd/frame.h"

#include <assert.h>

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

enum mode { PREDEFINED_MODE, RLE_MODE, FSE_COMPRESSED_MODE, REPEAT_MODE };

/* libzstd up to 1.4 refuses a block that ends under this many bytes after its last table starts. */
enum { LEAST_TAIL_BYTES = 4 };

enum { MANY_PAIRS = 2000, MANY_SEQUENCES = 1000, QUICK_ACCURACY_LOG = 8 };

enum table_style {
    BEST_TABLES,
    QUICK_TABLES,   /* for many pairs, whose time the search for the best would double */
    TABLES_TO_KEEP, /* as quick, and with every code, so that the next blocks can use them too */
};

static const unsigned max_accuracy_log[FIELDS] = {9, 8, 9};

static const struct fse_distribution predefined[FIELDS] = {
    {6, {4, 3, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 1, 1,  1,  2,  2,
         2, 2, 2, 2, 2, 2, 2, 3, 2, 1, 1, 1, 1, 1, -1, -1, -1, -1}},
    {5,
     {1, 1, 1, 1, 1, 1, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1}},
    {6, {1, 4, 3, 2, 2, 2, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,  1,  1,  1,  1,  1,  1, 1,
         1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1, -1, -1}},
};

/* Facts that are cheap to gather for every block. Codes are counted only for new tables. */
struct summary {
    uint32_t sequences;
    bool has_literals, has_long_near_matches;
};

static struct summary summarise_block(const struct block_sequences *block) {
    uint32_t sequences = 0, literals_codes = 0, near_bits = 0;
    for (const struct sequence *entry = block->entry; entry < block->entry + block->entries;
         entry++) {
        const bool is_pairs = entry->cycle == PAIRS_ENTRY;
        sequences += is_pairs ? 0 : 1 + (uint32_t)entry->cycle * entry->repeats;
        literals_codes |= entry->code[LITERALS_LENGTH];
        near_bits |= is_pairs ? entry->extra_bits : 0;
    }
    return (struct summary){sequences + 2 * (uint32_t)block->pairs, literals_codes != 0,
                            near_bits != 0};
}

struct histogram {
    uint32_t counts[FIELDS][FSE_SYMBOLS];
};

static inline void count_sequence(struct histogram *histogram, const struct sequence *sequence,
                                  uint32_t times) {
#pragma GCC unroll 3
    for (enum field field = 0; field < FIELDS; field++)
        histogram->counts[field][sequence->code[field]] += times;
}

static void count_codes(struct histogram *histogram, const struct block_sequences *block) {
    for (const struct sequence *entry = block->entry; entry < block->entry + block->entries;
         entry++) {
        if (entry->cycle == PAIRS_ENTRY) {
            histogram->counts[MATCH_LENGTH][entry->code[MATCH_LENGTH]] += entry->repeats;
            continue;
        }
        count_sequence(histogram, entry, 1);
        for (size_t i = 0; i < entry->cycle; i++)
            count_sequence(histogram, entry - i, entry->repeats);
    }
    const struct short_matches *matches = block->short_matches;
#pragma GCC unroll 4
    for (size_t i = 0, pairs = block->pairs; i < pairs; i++) {
        const struct match_pair pair = block->pair[i];
        histogram->counts[MATCH_LENGTH][matches->of[pair.far_length].code]++;
        histogram->counts[OFFSET][matches->offset_code[pair.near_offset_value]]++;
    }
    histogram->counts[LITERALS_LENGTH][0] += 2 * (uint32_t)block->pairs;
    histogram->counts[OFFSET][0] += (uint32_t)block->pairs;
}

/* Picks the cheapest way to code one field, its description included. */
static enum mode choose_table(enum field field, const uint32_t *counts, enum table_style style,
                              struct fse_distribution *best) {
    uint32_t symbols = 0, sequences = 0;
    for (unsigned s = 0; s < FSE_SYMBOLS; s++) {
        symbols += counts[s] != 0;
        sequences += counts[s];
    }
    if (symbols == 1) {
        fse_normalise(best, counts, 0);
        return RLE_MODE;
    }
    if (style != BEST_TABLES) {
        fse_normalise_roughly(best, counts,
                              style == QUICK_TABLES ? QUICK_ACCURACY_LOG : max_accuracy_log[field]);
        return FSE_COMPRESSED_MODE;
    }
    enum mode mode = PREDEFINED_MODE;
    *best = predefined[field];
    uint64_t best_cost = fse_cost(best, counts);
    /* A finer table saves less and less, and takes longer to describe, so the costs have one dip.
     * With many sequences it is near the finest, and the search starts there. */
    const unsigned coarsest = MAX(FSE_MIN_LOG, floor_log2(symbols) + 1),
                   finest = max_accuracy_log[field];
    for (uint64_t tried = 0, last_cost = UINT64_MAX; coarsest + tried <= finest; tried++) {
        const uint64_t log = sequences >= MANY_SEQUENCES ? finest - tried : coarsest + tried;
        struct fse_distribution trial;
        uint8_t description[FSE_DESCRIPTION_MAX_BYTES];
        fse_normalise(&trial, counts, (unsigned)log);
        const uint64_t described = (uint64_t)(fse_describe(&trial, description) - description);
        const uint64_t cost = fse_cost(&trial, counts) + (described * 8 << 16);
        if (cost > last_cost)
            break;
        last_cost = cost;
        if (cost < best_cost) {
            mode = FSE_COMPRESSED_MODE;
            *best = trial;
            best_cost = cost;
        }
    }
    return mode;
}

static enum table_style choose_style(const struct sequence_writer *writer,
                                     const struct block_sequences *block, struct summary summary) {
    /* Giving every symbol a probability costs half a bit a pair, too much where pairs are cheap. */
    enum { LEAST_BITS_A_SEQUENCE = 4 };
    if (block->pairs < MANY_PAIRS)
        return BEST_TABLES;
    const bool has_costly_pairs = writer->last_cost >= LEAST_BITS_A_SEQUENCE * 256 / 8;
    return has_costly_pairs && !summary.has_literals && !summary.has_long_near_matches
               ? TABLES_TO_KEEP
               : QUICK_TABLES;
}

static void add_every_code(struct histogram *histogram) {
    enum { OFFSET_CODES = 24 };
    _Static_assert(CHUNK_MAX_BYTES + 3 < 1 << OFFSET_CODES, "every offset has a code");
    for (unsigned s = 0; s < OFFSET_CODES; s++)
        histogram->counts[OFFSET][s]++;
    for (unsigned s = 0; s < FSE_SYMBOLS; s++)
        histogram->counts[MATCH_LENGTH][s]++;
}

/* The lengths may drift away from those that the tables were made for. */
static void review_kept_tables(struct sequence_writer *writer) {
    if (!writer->kept_cost)
        writer->kept_cost = writer->last_cost;
    writer->has_kept_tables = writer->last_cost <= writer->kept_cost + writer->kept_cost / 8;
}

static void build_pair_encoders(struct sequence_writer *writer, unsigned near_code) {
    enum { FAR_OFFSET_CODE = 0 };
    struct pair_encoders *pairs = &writer->pair_encoders;
    fse_build_double(&pairs->offsets, &writer->encoder[OFFSET], &writer->distribution[OFFSET],
                     FAR_OFFSET_CODE);
    fse_build_double(&pairs->lengths, &writer->encoder[MATCH_LENGTH],
                     &writer->distribution[MATCH_LENGTH], near_code);
}

/* Number_of_Sequences, in one to three bytes. */
static uint8_t *write_count(uint32_t count, uint8_t *out) {
    if (count >= THREE_BYTE_COUNT_BASE)
        return put_le(out, 255 | (count - THREE_BYTE_COUNT_BASE) << 8, 3);
    if (count >= 128)
        *out++ = (uint8_t)(128 + (count >> 8));
    return put_le(out, count, 1);
}

/* Symbol_Compression_Modes has two bits for each field. */
static uint8_t mode_bits(enum field field, enum mode mode) {
    return (uint8_t)(mode << (6 - 2 * field));
}

/* The modes and the descriptions, as they were written. */
struct written_tables {
    uint8_t *end;
    const uint8_t *last_description; /* NULL if there is none */
};

static struct written_tables write_new_tables(struct sequence_writer *writer,
                                              const struct block_sequences *block,
                                              enum table_style style, uint8_t *modes) {
    struct histogram histogram = {0};
    count_codes(&histogram, block);
    if (style == TABLES_TO_KEEP) {
        add_every_code(&histogram);
        writer->has_kept_tables = true;
        writer->kept_cost = 0;
    }
    struct written_tables written = {modes + 1, NULL};
    *modes = 0;
    for (enum field field = 0; field < FIELDS; field++) {
        struct fse_distribution *distribution = &writer->distribution[field];
        const enum mode mode = choose_table(field, histogram.counts[field], style, distribution);
        fse_build(&writer->encoder[field], distribution);
        *modes |= mode_bits(field, mode);
        if (mode == RLE_MODE) {
            *written.end++ = (uint8_t)fse_commonest(histogram.counts[field]);
        } else if (mode == FSE_COMPRESSED_MODE) {
            written.last_description = written.end;
            written.end = fse_describe(distribution, written.end);
        }
    }
    if (style != BEST_TABLES)
        build_pair_encoders(writer, fse_commonest(histogram.counts[MATCH_LENGTH]));
    return written;
}

/* The decoder still has them, from an earlier block. */
static struct written_tables name_kept_tables(uint8_t *modes) {
    modes[0] = mode_bits(LITERALS_LENGTH, RLE_MODE) | mode_bits(OFFSET, REPEAT_MODE) |
               mode_bits(MATCH_LENGTH, REPEAT_MODE);
    modes[1] = 0; /* no literals */
    return (struct written_tables){modes + 2, NULL};
}

uint8_t *write_sequences_section(struct sequence_writer *writer,
                                 const struct block_sequences *block, uint8_t *out) {
    const struct summary summary = summarise_block(block);
    const enum table_style style = choose_style(writer, block, summary);
    writer->has_kept_tables &= style == TABLES_TO_KEEP;
    uint8_t *const modes = write_count(summary.sequences, out);
    const struct written_tables tables = writer->has_kept_tables
                                             ? name_kept_tables(modes)
                                             : write_new_tables(writer, block, style, modes);

    struct stream_coding coding = {writer->encoder,
                                   .has_long_near_matches = summary.has_long_near_matches};
    if (style != BEST_TABLES)
        coding.pair_encoders = &writer->pair_encoders;
    out = bitstream_write(block, &coding, tables.end);
    writer->last_cost = (uint32_t)(256 * (size_t)(out - modes) / summary.sequences);
    if (writer->has_kept_tables)
        review_kept_tables(writer);
    if (!tables.last_description || out - tables.last_description >= LEAST_TAIL_BYTES)
        return out;

    /* The predefined tables need no description, and so no tail. */
    assert(!writer->has_kept_tables);
    *modes = PREDEFINED_MODE;
    for (enum field field = 0; field < FIELDS; field++)
        fse_build(&writer->encoder[field], &predefined[field]);
    return bitstream_write(block, &coding, modes + 1);
}
