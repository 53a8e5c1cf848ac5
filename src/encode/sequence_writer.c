#include "encode/sequence_writer.h"

#include "core/bounds.h"

enum mode { PREDEFINED_MODE, RLE_MODE, FSE_COMPRESSED_MODE };

/* libzstd up to 1.4 refuses a block that ends under this many bytes after its last table starts. */
enum { LEAST_TAIL_BYTES = 4 };

enum { MANY_LINES = 500, MANY_SEQUENCES = 1000, QUICK_ACCURACY_LOG = 8 };

static const unsigned max_accuracy_log[FIELDS] = {9, 8, 9};

static const struct fse_distribution predefined[FIELDS] = {
    {6, {4, 3, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 1, 1,  1,  2,  2,
         2, 2, 2, 2, 2, 2, 2, 3, 2, 1, 1, 1, 1, 1, -1, -1, -1, -1}},
    {5,
     {1, 1, 1, 1, 1, 1, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1}},
    {6, {1, 4, 3, 2, 2, 2, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,  1,  1,  1,  1,  1,  1, 1,
         1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1, -1, -1}},
};

struct histogram {
    uint32_t sequences;
    bool has_long_windows;
    uint32_t counts[FIELDS][FSE_SYMBOLS];
};

static inline void count_sequence(struct histogram *histogram, const struct sequence *sequence,
                                  uint32_t times) {
#pragma GCC unroll 3
    for (enum field field = 0; field < FIELDS; field++)
        histogram->counts[field][sequence->code[field]] += times;
}

/* All but the codes that differ from one line to the next. */
static void count_entries(struct histogram *histogram, const struct block_sequences *block) {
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
    histogram->counts[LITERALS_LENGTH][0] += 2 * lines;
    histogram->counts[OFFSET][0] += lines;
    histogram->sequences = sequences;
}

static void count_lines(struct histogram *histogram, const struct block_sequences *block) {
    const struct short_matches *matches = block->short_matches;
#pragma GCC unroll 4
    for (const struct line_pair *line = block->line; line < block->line + block->lines; line++) {
        histogram->counts[MATCH_LENGTH][matches->of[line->far_length].code]++;
        histogram->counts[OFFSET][matches->offset_code[line->near_offset_value]]++;
    }
}

/* Picks the cheapest way to code one field, its description included. */
static enum mode choose_table(enum field field, const uint32_t *counts, bool is_quick,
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
    if (is_quick) {
        fse_normalise_roughly(best, counts, QUICK_ACCURACY_LOG);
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

/* Room for every code costs half a bit a line, which is too much for lines of a few bits. */
static bool suits_kept_tables(const struct sequence_writer *writer,
                              const struct block_sequences *block,
                              const struct histogram *histogram) {
    enum { LEAST_LINES_AN_ENTRY = 16, LEAST_BITS_A_SEQUENCE = 4 };
    return block->lines >= MAX(LEAST_LINES_AN_ENTRY * block->entries, (size_t)MANY_LINES) &&
           writer->last_cost >= LEAST_BITS_A_SEQUENCE * 256 / 8 &&
           histogram->counts[LITERALS_LENGTH][0] == histogram->sequences &&
           !histogram->has_long_windows;
}

static void keep_tables(struct sequence_writer *writer, struct histogram *histogram) {
    static const unsigned codes[FIELDS] = {[OFFSET] = 24, [MATCH_LENGTH] = FSE_SYMBOLS};
    _Static_assert(CHUNK_MAX_BYTES + 3 < 1 << 24, "every offset has a code");
    for (enum field field = OFFSET; field < FIELDS; field++) {
        for (unsigned s = 0; s < codes[field]; s++)
            histogram->counts[field][s]++;
        fse_normalise_roughly(&writer->distribution[field], histogram->counts[field],
                              max_accuracy_log[field]);
        fse_build(&writer->encoder[field], &writer->distribution[field]);
    }
    if (++writer->memory.tables == 0)
        writer->memory = (struct batch_memory){.tables = 1};
    writer->has_kept_tables = true;
    writer->kept_cost = 0;
}

/* The widths may drift away from those that the tables were made for. */
static void review_kept_tables(struct sequence_writer *writer) {
    if (!writer->kept_cost)
        writer->kept_cost = writer->last_cost;
    writer->has_kept_tables = writer->last_cost <= writer->kept_cost + writer->kept_cost / 8;
}

static const struct line_encoders *build_line_encoders(struct sequence_writer *writer,
                                                       unsigned near_code) {
    enum { FAR_OFFSET_CODE = 0 };
    struct line_encoders *lines = &writer->line_encoders;
    fse_build_pairs(&lines->offsets, &writer->encoder[OFFSET], &writer->distribution[OFFSET],
                    FAR_OFFSET_CODE);
    fse_build_pairs(&lines->lengths, &writer->encoder[MATCH_LENGTH],
                    &writer->distribution[MATCH_LENGTH], near_code);
    return lines;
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

/* Repeat mode is never used, so that a block can follow any other. */
uint8_t *write_sequences_section(struct sequence_writer *writer,
                                 const struct block_sequences *block, uint8_t *out) {
    /* A block of many ragged lines may never be reused, and finding the best tables would double
     * its time. */
    const bool is_quick = block->lines >= MANY_LINES;
    struct histogram histogram = {0};
    count_entries(&histogram, block);
    const bool keeps_tables = suits_kept_tables(writer, block, &histogram);
    writer->has_kept_tables &= keeps_tables;
    if (!writer->has_kept_tables)
        count_lines(&histogram, block);
    if (keeps_tables && !writer->has_kept_tables)
        keep_tables(writer, &histogram);

    uint8_t *const modes = write_count(histogram.sequences, out), *last_table = NULL;
    *modes = 0;
    out = modes + 1;
    for (enum field field = 0; field < FIELDS; field++) {
        enum mode mode = FSE_COMPRESSED_MODE;
        if (!keeps_tables || field == LITERALS_LENGTH) {
            mode = choose_table(field, histogram.counts[field], is_quick,
                                &writer->distribution[field]);
            fse_build(&writer->encoder[field], &writer->distribution[field]);
        }
        *modes |= (uint8_t)(mode << (6 - 2 * field)); /* Symbol_Compression_Modes: 2 bits each */
        if (mode == RLE_MODE) {
            *out++ = (uint8_t)fse_commonest(histogram.counts[field]);
        } else if (mode == FSE_COMPRESSED_MODE) {
            last_table = out;
            out = fse_describe(&writer->distribution[field], out);
        }
    }
    struct stream_coding coding = {writer->encoder, .has_long_windows = histogram.has_long_windows};
    if (keeps_tables)
        coding.memory = &writer->memory;
    else if (is_quick && !needs_general_coding(&coding))
        coding.line_encoders =
            build_line_encoders(writer, fse_commonest(histogram.counts[MATCH_LENGTH]));
    out = stream_write(block, &coding, out);
    writer->last_cost = (uint32_t)(256 * (size_t)(out - modes) / histogram.sequences);
    if (keeps_tables)
        review_kept_tables(writer);
    if (!last_table || out - last_table >= LEAST_TAIL_BYTES)
        return out;

    /* The predefined tables need no description, and so no tail. */
    *modes = PREDEFINED_MODE;
    for (enum field field = 0; field < FIELDS; field++)
        fse_build(&writer->encoder[field], &predefined[field]);
    return stream_write(block, &coding, modes + 1);
}
