#include "zstd/blocks.h"

#include "zstd/frame.h"

#include <assert.h>
#include <stdlib.h>

/* ---- The open block */

/* NULL if memory ran out. */
static inline void *claim(struct block_writer *writer, struct buffer *buffer, size_t size) {
    if (size > buffer->capacity - buffer->size) {
        void *claimed = buffer_extend(buffer, size);
        writer->out_of_memory |= !claimed;
        return claimed;
    }
    buffer->size += size;
    return buffer->data + buffer->size - size;
}

/* NULL if there is none. */
static inline struct sequence *last_entry(const struct block_writer *writer) {
    const struct buffer *entries = &writer->sequences;
    return entries->size ? (struct sequence *)(entries->data + entries->size) - 1 : NULL;
}

static inline uint32_t room_left(const struct block_writer *writer) {
    return BLOCK_MAX_BYTES - writer->text_bytes;
}

/* Whether matches at `first` and then at `second` would each just swap the two latest offsets. */
static inline bool is_in_step(const struct block_writer *writer, uint32_t first, uint32_t second) {
    return !writer->trailing_literals && writer->repeated_offset[0] == second &&
           writer->repeated_offset[1] == first;
}

/* ---- Starting and closing */

void blocks_start(struct block_writer *writer) {
    writer->out_of_memory = writer->too_large = writer->is_run = writer->has_long_far_matches =
        false;
    writer->last_header = writer->earlier_bytes = 0;
    writer->text_bytes = writer->literals = writer->trailing_literals = 0;
    if (writer->sequence_writer)
        sequence_writer_forget_tables(writer->sequence_writer);
    memset(writer->repeated_offset, 0, sizeof writer->repeated_offset);
    writer->blocks.size = writer->gaps.size = writer->labels.size = writer->sequences.size =
        writer->pairs.size = 0;
}

void blocks_free(struct block_writer *writer) {
    buffer_free(&writer->blocks);
    buffer_free(&writer->gaps);
    buffer_free(&writer->labels);
    buffer_free(&writer->sequences);
    buffer_free(&writer->pairs);
    free(writer->sequence_writer);
}

static void append(struct block_writer *writer, struct buffer *buffer, const void *data,
                   size_t size) {
    writer->out_of_memory |= !buffer_append(buffer, data, size);
}

/* The Literals_Section_Header (section 3.1.1.3.1.1), in the shortest form that holds the size. */
static uint8_t *write_literals_header(enum literals_type type, uint32_t regenerated_size,
                                      uint8_t *out) {
    enum { SIZE_5_BITS = 0 << 2, SIZE_12_BITS = 1 << 2, SIZE_20_BITS = 3 << 2 }; /* Size_Format */
    if (regenerated_size < 1 << 5) /* this Size_Format takes one bit, and the others two */
        return put_le(out, type | SIZE_5_BITS | regenerated_size << 3, 1);
    if (regenerated_size < 1 << 12)
        return put_le(out, type | SIZE_12_BITS | regenerated_size << 4, 2);
    return put_le(out, type | SIZE_20_BITS | regenerated_size << 4, 3);
}

/* The Block_Header (section 3.1.1.2). Bit 0 is Last_Block, which is set later. */
static void write_block_header(enum block_type type, size_t block_size, uint8_t *out) {
    enum { BLOCK_TYPE_SHIFT = 1, BLOCK_SIZE_SHIFT = 3 };
    put_le(out, type << BLOCK_TYPE_SHIFT | block_size << BLOCK_SIZE_SHIFT, BLOCK_HEADER_BYTES);
}

static void write_block(struct block_writer *writer, uint8_t *header) {
    const size_t entries = writer->sequences.size / sizeof(struct sequence);
    uint8_t *const content = header + BLOCK_HEADER_BYTES;
    const enum literals_type stored = writer->is_run ? RLE_LITERALS : RAW_LITERALS;
    uint8_t *out = entries ? write_literals_header(stored, writer->literals, content) : content;

    assert(entries || !writer->is_run || writer->literals == 1);
    const struct gap gap = {(uint32_t)(out - writer->blocks.data),
                            writer->is_run ? 1 : writer->literals};
    if (writer->is_run)
        append(writer, &writer->labels, &writer->run_label, sizeof writer->run_label);
    if (gap.size)
        append(writer, &writer->gaps, &gap, sizeof gap);
    memset(out, 0, gap.size);
    out += gap.size;
    if (entries)
        out = write_sequences_section(
            writer->sequence_writer,
            &(struct block_sequences){(const struct sequence *)writer->sequences.data, entries,
                                      (const struct match_pair *)writer->pairs.data,
                                      writer->pairs.size / sizeof(struct match_pair),
                                      &writer->short_matches, writer->has_long_far_matches},
            out);

    const size_t size = (size_t)(out - content);
    const enum block_type type = entries ? COMPRESSED_BLOCK : RAW_BLOCK;
    writer->too_large |= size > BLOCK_MAX_BYTES;
    write_block_header(type, size, header);
    writer->last_header = (size_t)(header - writer->blocks.data);
    writer->blocks.size = (size_t)(out - writer->blocks.data);
}

/* The last entry has to be a sequence, so the last pair becomes two. */
static void end_with_sequence(struct block_writer *writer) {
    const struct sequence *last = last_entry(writer);
    if (!last || last->cycle != PAIRS_ENTRY)
        return;
    struct sequence *added = claim(writer, &writer->sequences, 2 * sizeof *added);
    if (!added)
        return;
    writer->pairs.size -= sizeof(struct match_pair);
    const struct match_pair *pair =
        (const struct match_pair *)(writer->pairs.data + writer->pairs.size);
    added[-1].repeats--;
    sequence_set_lengths(&added[0], 0, pair->far_length);
    sequence_set_lengths(&added[1], 0, writer->near_length);
    sequence_set_offset(&added[1], pair->near_offset_value);
}

void blocks_close(struct block_writer *writer) {
    end_with_sequence(writer);
    const size_t bound = 2 * (size_t)BLOCK_HEADER_BYTES + writer->literals +
                         SECTION_BOUND((writer->text_bytes - writer->literals) / MIN_MATCH);
    uint8_t *header = buffer_extend(&writer->blocks, bound);
    if (!writer->sequence_writer)
        writer->sequence_writer = calloc(1, sizeof *writer->sequence_writer);
    writer->out_of_memory |= !header || !writer->sequence_writer;
    if (!writer->out_of_memory)
        write_block(writer, header);
    writer->sequences.size = writer->pairs.size = 0;
    writer->is_run = writer->has_long_far_matches = false;
    writer->text_bytes = writer->literals = writer->trailing_literals = 0;
}

/* ---- Literals */

static void count_literals(struct block_writer *writer, uint32_t count) {
    /* Half full of literals, a block still has room for the sequences between them. */
    enum { MOST_LITERALS = BLOCK_MAX_BYTES / 2 };
    while (count) {
        if (!room_left(writer) || writer->literals == MOST_LITERALS)
            blocks_close(writer);
        const uint32_t room = MIN(room_left(writer), MOST_LITERALS - writer->literals);
        const uint32_t part = MIN(count, room);
        writer->text_bytes += part;
        writer->literals += part;
        writer->trailing_literals += part;
        count -= part;
    }
}

void blocks_add_run_literal(struct block_writer *writer, uint32_t label) {
    const bool goes_on = writer->is_run && writer->run_label == label && room_left(writer);
    if (writer->text_bytes && !goes_on)
        blocks_close(writer);
    writer->is_run = true;
    writer->run_label = label;
    count_literals(writer, 1);
}

void blocks_add_literals(struct block_writer *writer, const uint32_t *labels, uint32_t count) {
    blocks_end_run(writer);
    append(writer, &writer->labels, labels, count * sizeof *labels);
    count_literals(writer, count);
}

void blocks_add_label_range(struct block_writer *writer, uint32_t first, uint32_t count) {
    blocks_end_run(writer);
    uint32_t *labels = buffer_extend(&writer->labels, count * sizeof *labels);
    writer->out_of_memory |= !labels;
    for (uint32_t i = 0; labels && i < count; i++)
        labels[i] = first + i;
    count_literals(writer, count);
}

/* ---- Matches */

/* Finds the Offset_Value, and updates the repeated offsets as the decoder will (section
 * 3.1.1.5). */
static inline uint32_t offset_value(uint32_t *repeated, uint32_t offset, bool after_literals) {
    const uint32_t first = repeated[0], second = repeated[1], third = repeated[2];
    if (after_literals && offset == first)
        return 1;
    repeated[0] = offset;
    repeated[1] = first;
    repeated[2] = offset == second ? third : second;
    const uint32_t otherwise = offset == third ? 2U + after_literals : offset + 3;
    return offset == second ? 1U + after_literals : otherwise;
}

static ALWAYS_INLINE void add_sequence(struct block_writer *writer, struct match match) {
    const uint32_t literals = writer->trailing_literals;
    const uint32_t value = offset_value(writer->repeated_offset, match.offset, literals);
    struct sequence *entry = claim(writer, &writer->sequences, sizeof *entry);
    writer->text_bytes += match.length;
    writer->trailing_literals = 0;
    if (!entry)
        return;
    sequence_set_lengths(entry, literals, match.length);
    sequence_set_offset(entry, value);
}

/* The rare cases are kept out of line, so that the usual case makes no calls and has no registers
 * to save. */
static __attribute__((noinline)) void add_any_match(struct block_writer *writer,
                                                    struct match match) {
    while (match.length > room_left(writer)) {
        if (writer->text_bytes) {
            blocks_close(writer);
            continue;
        }
        const uint32_t part = MIN(BLOCK_MAX_BYTES, match.length - MIN_MATCH);
        add_sequence(writer, (struct match){part, match.offset});
        match.length -= part;
    }
    add_sequence(writer, match);
}

void blocks_add_match(struct block_writer *writer, struct match match) {
    assert(match.length >= MIN_MATCH && match.offset);
    const struct buffer *entries = &writer->sequences;
    if (match.length >= LEAST_MATCH_WITH_EXTRA_BITS || match.length > room_left(writer) ||
        writer->trailing_literals || entries->capacity - entries->size < sizeof(struct sequence))
        add_any_match(writer, match);
    else
        add_sequence(writer, match);
}

void blocks_add_matches(struct block_writer *writer, const struct match *match, size_t count) {
    uint32_t bytes = 0, longest = 0;
    for (size_t i = 0; i < count; i++) {
        bytes += match[i].length;
        longest = MAX(longest, match[i].length);
    }
    const bool is_usual = longest < LEAST_MATCH_WITH_EXTRA_BITS && bytes <= room_left(writer) &&
                          !writer->trailing_literals;
    struct sequence *entry =
        is_usual ? claim(writer, &writer->sequences, count * sizeof *entry) : NULL;
    if (!entry) {
        for (size_t i = 0; i < count; i++)
            blocks_add_match(writer, match[i]);
        return;
    }
    uint32_t repeated[3]; /* a copy, which can stay in registers */
    memcpy(repeated, writer->repeated_offset, sizeof repeated);
    for (size_t i = 0; i < count; i++) {
        sequence_set_lengths(&entry[i], 0, match[i].length);
        sequence_set_offset(&entry[i], offset_value(repeated, match[i].offset, false));
    }
    memcpy(writer->repeated_offset, repeated, sizeof repeated);
    writer->text_bytes += bytes;
}

/* Counts more of the last sequence, if it is the match after one literal, at the latest offset. */
static bool repeat_last_sequence(struct block_writer *writer, struct match match, uint32_t times) {
    struct sequence *last = last_entry(writer);
    if (!last || writer->repeated_offset[0] != match.offset)
        return false;
    if (last->code[LITERALS_LENGTH] != 1 || last->extra_bits ||
        last->code[MATCH_LENGTH] != match.length - MIN_MATCH)
        return false;
    last->cycle = 1;
    last->repeats = (uint16_t)(last->repeats + times);
    writer->text_bytes += times * (match.length + 1);
    writer->literals += times;
    return true;
}

void blocks_extend_run(struct block_writer *writer, struct match match, uint32_t times) {
    while (times) {
        const uint32_t step = match.length + 1;
        const uint32_t fitting =
            times * step <= room_left(writer) ? times : room_left(writer) / step;
        if (fitting && repeat_last_sequence(writer, match, fitting)) {
            times -= fitting;
            continue;
        }
        blocks_add_match(writer, match);
        blocks_add_run_literal(writer, writer->run_label);
        times--;
    }
}

void blocks_add_cycles(struct block_writer *writer, const struct match *match, unsigned count,
                       uint32_t times) {
    assert(count && count % 2 == 0 && count < PAIRS_ENTRY && match[0].offset != match[1].offset);
    uint32_t cycle_bytes = 0;
    for (unsigned i = 0; i < count; i++)
        cycle_bytes += match[i].length;
    assert(cycle_bytes);
    while (times) {
        const uint32_t cycles = is_in_step(writer, match[0].offset, match[1].offset)
                                    ? MIN(times, room_left(writer) / cycle_bytes)
                                    : 0;
        struct sequence *entry =
            cycles ? claim(writer, &writer->sequences, count * sizeof *entry) : NULL;
        for (unsigned i = 0; i < count; i++) {
            if (entry)
                sequence_set_lengths(&entry[i], 0, match[i].length);
            else
                blocks_add_match(writer, match[i]);
        }
        if (entry) {
            entry[count - 1].cycle = (uint8_t)count;
            entry[count - 1].repeats = (uint16_t)(cycles - 1);
            writer->text_bytes += cycles * cycle_bytes;
        }
        times -= entry ? cycles : 1;
    }
}

/* ---- Pairs of matches, in bulk */

/* Has the compiler use a conditional move, and not a branch. */
#if __GNUC__ >= 9 || (defined(__clang__) && __clang_major__ >= 11)
#define UNPREDICTABLE(condition) __builtin_expect_with_probability(condition, true, 0.5)
#else
#define UNPREDICTABLE(condition) (condition)
#endif

/* With no literals before it, the first of these offset values means the second most recent offset,
 * and swaps it with the first. Two offsets that take turns therefore cost no bits. */
enum { SWAP_OFFSETS = 1, THIRD_OFFSET = 2 };

enum { BATCH_PAIRS = 16 };

static inline uint32_t size_in(uint32_t number) {
    return number % (1 << PAIR_SIZE_BITS);
}

/* One entry serves for as long as the near length stays the same. */
static void add_pairs_entry(struct block_writer *writer, uint32_t near_length, uint32_t count) {
    struct sequence *entry = last_entry(writer);
    if (!entry || entry->cycle != PAIRS_ENTRY || writer->near_length != near_length) {
        entry = claim(writer, &writer->sequences, sizeof *entry);
        if (!entry)
            return;
        sequence_set_lengths(entry, 0, near_length);
        entry->cycle = PAIRS_ENTRY;
        writer->near_length = near_length;
    }
    entry->repeats = (uint16_t)(entry->repeats + count);
}

/* The far offset stays the second of the three that repeat, and the near ones are the others. */
static inline uint32_t make_pairs(uint32_t *repeated, const struct pair_series *series,
                                  const uint32_t *size, uint32_t count, struct match_pair *pair) {
    const uint32_t base_bytes = series->base_bytes, near_length = series->near_length;
    uint32_t total = series->next_bytes, bytes = 0, latest = repeated[0], third = repeated[2];
    for (uint32_t i = 0; i < count; total = base_bytes + size_in(size[i++])) {
        const uint32_t other = UNPREDICTABLE(total == third) ? THIRD_OFFSET : total + 3;
        const uint32_t value = UNPREDICTABLE(total == latest) ? SWAP_OFFSETS : other;
        pair[i] = (struct match_pair){(uint16_t)(total - near_length), (uint16_t)value};
        third = UNPREDICTABLE(total == latest) ? third : latest;
        latest = total;
        bytes += total;
    }
    repeated[2] = third;
    return bytes;
}

/* The same for whole batches, from the third pair on, so that the compiler can use vectors. */
static uint32_t make_batches(const struct pair_series *series, const uint32_t *restrict size,
                             size_t batches, struct match_pair *restrict pair) {
    const uint32_t base_bytes = series->base_bytes, near_length = series->near_length;
    const ptrdiff_t count = (ptrdiff_t)batches * BATCH_PAIRS;
    uint32_t bytes = 0;
    for (ptrdiff_t i = 0; i < count; i++) {
        const uint32_t last = size_in(size[i - 1]), total = base_bytes + last;
        const uint32_t value = last == size_in(size[i - 2]) ? SWAP_OFFSETS : total + 3;
        pair[i] = (struct match_pair){(uint16_t)(total - near_length), (uint16_t)value};
        bytes += total;
    }
    return bytes;
}

static uint32_t make_pairs_with_line_above(struct block_writer *writer,
                                           const struct pair_series *series, const uint32_t *size,
                                           uint32_t count, struct match_pair *pair) {
    enum { LEAD = 2 };
    const uint32_t batches = (count - MIN(count, (uint32_t)LEAD)) / BATCH_PAIRS,
                   singles = count - batches * BATCH_PAIRS;
    uint32_t bytes = make_pairs(writer->repeated_offset, series, size, singles, pair);
    if (batches) {
        bytes += make_batches(series, size + singles, batches, pair + singles);
        writer->repeated_offset[2] = 0; /* unknown, which is cheaper than keeping track */
    }
    writer->repeated_offset[0] = pair[count - 1].far_length + series->near_length;
    return bytes;
}

static uint32_t make_pairs_at_fixed_offsets(const struct pair_series *series, const uint32_t *size,
                                            uint32_t count, struct match_pair *pair) {
    uint32_t total = series->next_bytes, bytes = 0;
    for (uint32_t i = 0; i < count; total = series->base_bytes + size_in(size[i++])) {
        pair[i] = (struct match_pair){(uint16_t)(total - series->near_length), SWAP_OFFSETS};
        bytes += total;
    }
    return bytes;
}

static uint32_t add_pairs_in_step(struct block_writer *writer, struct pair_series *series,
                                  const uint32_t *size, uint32_t count, struct match_pair *pair) {
    if (!writer->short_matches.is_filled)
        short_matches_fill(&writer->short_matches);
    add_pairs_entry(writer, series->near_length, count);
    const uint32_t bytes = series->near_offset
                               ? make_pairs_at_fixed_offsets(series, size, count, pair)
                               : make_pairs_with_line_above(writer, series, size, count, pair);
    series->next_bytes = series->base_bytes + size_in(size[count - 1]);
    writer->text_bytes += bytes;
    return bytes;
}

uint32_t blocks_add_pairs(struct block_writer *writer, struct pair_series *series,
                          const uint32_t *size, uint32_t count) {
    const uint32_t largest = MAX(series->base_bytes + series->most_size, series->next_bytes);
    uint32_t bytes = 0;
    while (count) {
        uint32_t part = 0;
        const uint32_t latest =
            series->near_offset ? series->near_offset : writer->repeated_offset[0];
        if (largest + 3 < SHORT_MATCHES && is_in_step(writer, series->far_offset, latest))
            part = count * largest <= room_left(writer) ? count : room_left(writer) / largest;
        struct match_pair *pair = part ? claim(writer, &writer->pairs, part * sizeof *pair) : NULL;
        if (pair) {
            writer->has_long_far_matches |=
                largest - series->near_length >= LEAST_MATCH_WITH_EXTRA_BITS;
            bytes += add_pairs_in_step(writer, series, size, part, pair);
        } else {
            const uint32_t total = series->next_bytes;
            blocks_add_match(writer,
                             (struct match){total - series->near_length, series->far_offset});
            blocks_add_match(writer,
                             (struct match){series->near_length,
                                            series->near_offset ? series->near_offset : total});
            series->next_bytes = series->base_bytes + size_in(*size);
            bytes += total;
            part = 1;
        }
        size += part;
        count -= part;
    }
    return bytes;
}

bool blocks_finish(struct block_writer *writer) {
    if (writer->text_bytes)
        blocks_close(writer);
    return !writer->out_of_memory && !writer->too_large;
}
