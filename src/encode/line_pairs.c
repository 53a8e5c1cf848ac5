#include "encode/line_pairs.h"

#include "encode/open_block.h"
#include "tree/rows.h"

/* Has the compiler use a conditional move, and not a branch. */
#if __GNUC__ >= 9 || (defined(__clang__) && __clang_major__ >= 11)
#define UNPREDICTABLE(condition) __builtin_expect_with_probability(condition, true, 0.5)
#else
#define UNPREDICTABLE(condition) (condition)
#endif

/* With no literals before it, this offset value means the second most recent offset, and swaps it
 * with the first. Two offsets that take turns therefore cost no bits. */
enum { SWAP_OFFSETS = 1, THIRD_OFFSET = 2 };

enum { BATCH_PAIRS = 16 };

/* One entry serves for as long as the window stays the same. */
static void add_lines_entry(struct block_writer *writer, uint32_t window, uint32_t count) {
    struct sequence *entry = last_entry(writer);
    if (!entry || entry->cycle != LINES_ENTRY || writer->window != window) {
        entry = claim(writer, &writer->sequences, sizeof *entry);
        if (!entry)
            return;
        sequence_set_lengths(entry, 0, window);
        entry->cycle = LINES_ENTRY;
        writer->window = window;
    }
    entry->repeats = (uint16_t)(entry->repeats + count);
}

/* The far offset stays the second of the three that repeat, and the near ones are the others. */
static inline uint32_t pair_lines(uint32_t *repeated, const struct ragged_lines *lines,
                                  const uint32_t *unit, uint32_t count, struct line_pair *line) {
    const uint32_t fixed_bytes = lines->fixed_bytes, window = lines->window;
    uint32_t width = lines->width_before, bytes = 0, latest = repeated[0], third = repeated[2];
    for (uint32_t i = 0; i < count; width = fixed_bytes + unit_width(unit[i++])) {
        const uint32_t other = UNPREDICTABLE(width == third) ? THIRD_OFFSET : width + 3;
        const uint32_t value = UNPREDICTABLE(width == latest) ? SWAP_OFFSETS : other;
        line[i] = (struct line_pair){(uint16_t)(width - window), (uint16_t)value};
        third = UNPREDICTABLE(width == latest) ? third : latest;
        latest = width;
        bytes += width;
    }
    repeated[2] = third;
    return bytes;
}

/* The same for whole batches, from two units into a row, so that the compiler can use vectors. */
static uint32_t pair_batches(const struct ragged_lines *lines, const uint32_t *restrict unit,
                             size_t batches, struct line_pair *restrict line) {
    const uint32_t fixed_bytes = lines->fixed_bytes, window = lines->window;
    const ptrdiff_t count = (ptrdiff_t)batches * BATCH_PAIRS;
    uint32_t bytes = 0;
    for (ptrdiff_t i = 0; i < count; i++) {
        const uint32_t last = unit_width(unit[i - 1]), width = fixed_bytes + last;
        const uint32_t value = last == unit_width(unit[i - 2]) ? SWAP_OFFSETS : width + 3;
        line[i] = (struct line_pair){(uint16_t)(width - window), (uint16_t)value};
        bytes += width;
    }
    return bytes;
}

static uint32_t add_lines_in_step(struct block_writer *writer, struct ragged_lines *lines,
                                  const uint32_t *unit, uint32_t count, struct line_pair *line) {
    enum { LEAD = 2 };
    if (!writer->short_matches.is_filled)
        short_matches_fill(&writer->short_matches);
    add_lines_entry(writer, lines->window, count);
    const uint32_t batches = (count - MIN(count, (uint32_t)LEAD)) / BATCH_PAIRS,
                   singles = count - batches * BATCH_PAIRS;
    uint32_t bytes = pair_lines(writer->repeated_offset, lines, unit, singles, line);
    if (batches) {
        bytes += pair_batches(lines, unit + singles, batches, line + singles);
        writer->repeated_offset[2] = 0; /* unknown, which is cheaper than keeping track */
    }
    writer->repeated_offset[0] = line[count - 1].far_length + lines->window;
    lines->width_before = lines->fixed_bytes + unit_width(unit[count - 1]);
    writer->text_bytes += bytes;
    return bytes;
}

uint32_t blocks_add_ragged_lines(struct block_writer *writer, struct ragged_lines *lines,
                                 const uint32_t *unit, uint32_t count) {
    const uint32_t widest = MAX(lines->fixed_bytes + lines->widest_unit, lines->width_before);
    uint32_t bytes = 0;
    while (count) {
        uint32_t part = 0;
        if (widest + 3 < SHORT_MATCHES &&
            is_in_step(writer, lines->far_offset, writer->repeated_offset[0]))
            part = count * widest <= room_left(writer) ? count : room_left(writer) / widest;
        struct line_pair *line = part ? claim(writer, &writer->lines, part * sizeof *line) : NULL;
        if (line) {
            writer->has_long_far_matches |= widest - lines->window >= LEAST_MATCH_WITH_EXTRA_BITS;
            bytes += add_lines_in_step(writer, lines, unit, part, line);
        } else {
            const uint32_t width = lines->width_before;
            blocks_add_match(writer, (struct match){width - lines->window, lines->far_offset});
            blocks_add_match(writer, (struct match){lines->window, width});
            lines->width_before = lines->fixed_bytes + unit_width(*unit);
            bytes += width;
            part = 1;
        }
        unit += part;
        count -= part;
    }
    return bytes;
}
