#include "lint_frames.h"

enum { FULL_BLOCK = 128 << 10 };

static uint64_t peek(const uint8_t *bytes, size_t first_bit, unsigned bits) {
    uint64_t value = 0;
    for (unsigned i = 0; i < bits; i++)
        value |= (uint64_t)(bytes[(first_bit + i) / 8] >> (first_bit + i) % 8 & 1) << i;
    return value;
}

/* Sets `regenerated`, and returns the size of the literals section. */
static size_t measure_literals(const uint8_t *block, size_t *regenerated) {
    const unsigned type = block[0] & 3, format = block[0] >> 2 & 3;
    if (type < 2) {
        const unsigned header = format == 1 ? 2 : format == 3 ? 3 : 1;
        *regenerated = header == 1 ? peek(block, 3, 5) : peek(block, 4, 8 * header - 4);
        return header + (type == 0 ? *regenerated : 1);
    }
    const unsigned bits = format < 2 ? 10 : format == 2 ? 14 : 18;
    *regenerated = peek(block, 4, bits);
    return (4 + 2 * bits) / 8 + peek(block, 4 + bits, bits);
}

static size_t measure_table(const uint8_t *table) {
    size_t at = 4;
    for (int64_t left = 32 << peek(table, 0, 4); left > 0;) {
        unsigned bits = 1;
        while ((left + 1) >> bits)
            bits++;
        const int64_t short_values = (1 << bits) - 2 - left;
        int64_t value = (int64_t)peek(table, at, bits - 1);
        at += bits - 1;
        if (value >= short_values && peek(table, at++, 1))
            value += (1 << (bits - 1)) - short_values;
        left -= value == 0 ? 1 : value - 1;
        for (bool more = value == 1; more; at += 2)
            more = peek(table, at, 2) == 3;
    }
    return (at + 7) / 8;
}

static const char *lint_compressed_block(const uint8_t *block, size_t size,
                                         struct frame_facts *facts) {
    const uint8_t *const end = block + size;
    size_t literals;
    const uint8_t *at = block + measure_literals(block, &literals);
    const unsigned count_bytes = *at < 128 ? 1 : *at < 255 ? 2 : 3;
    const size_t sequences = count_bytes == 1   ? *at
                             : count_bytes == 2 ? (size_t)(*at - 128) * 256 + at[1]
                                                : 0x7F00 + peek(at + 1, 0, 16);
    at += count_bytes;
    facts->rle_literal_blocks += (block[0] & 3) == 1;
    facts->sequences += sequences;
    if (sequences > facts->most_sequences)
        facts->most_sequences = sequences;
    if (size >= FULL_BLOCK)
        return "a compressed block of 128 KiB";
    if (!sequences)
        return count_bytes > 1 ? "zero sequences in the 2-byte form"
               : !literals     ? "a compressed block with nothing in it"
                               : NULL;
    if (end - at < 4)
        return "under 4 bytes after the sequence count";
    const unsigned modes = *at++;
    for (int shift = 6; shift >= 2; shift -= 2) {
        const unsigned mode = modes >> shift & 3;
        if (mode == 2 && end - at < 4)
            return "an FSE table that starts under 4 bytes from the end";
        facts->repeated_tables += mode == 3;
        at += mode == 2 ? measure_table(at) : mode == 1;
    }
    return NULL;
}

const char *lint_frame(const uint8_t *frame, struct frame_facts *facts) {
    *facts = (struct frame_facts){0};
    if ((frame[4] & ~4) != 0x80 || frame[5] != 13 << 3)
        return "a header with no size, or a window other than 8 MiB, which a block could outgrow";
    const uint8_t *at = frame + 10;
    for (bool last = false; !last; facts->blocks++) {
        const size_t type = peek(at, 1, 2), size = peek(at, 3, 21);
        const char *fault = type == 2 ? lint_compressed_block(at + 3, size, facts) : NULL;
        if (fault)
            return fault;
        if (type == 1 && size == FULL_BLOCK && !facts->blocks)
            return "a first block that is 128 KiB of RLE";
        facts->block_exceeds_text |= size > peek(frame + 6, 0, 32);
        last = *at & 1;
        at += 3 + (type == 1 ? 1 : size);
    }
    return NULL;
}
