#include "encode/blocks.h"

#include "core/bounds.h"

#include <assert.h>

enum block_type { RAW_BLOCK, RLE_BLOCK, COMPRESSED_BLOCK };

/* With no literals before it, this offset value means the second most recent offset, and swaps it
 * with the first. Two offsets that take turns therefore cost no bits. */
enum { SWAP_OFFSETS = 1 };

void blocks_start(struct block_writer *writer) {
    *writer = (struct block_writer){.blocks = writer->blocks,
                                    .gaps = writer->gaps,
                                    .labels = writer->labels,
                                    .sequences = writer->sequences};
    writer->blocks.size = writer->gaps.size = writer->labels.size = writer->sequences.size = 0;
}

void blocks_free(struct block_writer *writer) {
    buffer_free(&writer->blocks);
    buffer_free(&writer->gaps);
    buffer_free(&writer->labels);
    buffer_free(&writer->sequences);
}

static void append(struct block_writer *writer, struct buffer *buffer, const void *data,
                   size_t size) {
    writer->out_of_memory |= !buffer_append(buffer, data, size);
}

/* The Literals_Section_Header (section 3.1.1.3.1.1), in the shortest form that holds the size. */
static uint8_t *write_raw_literals_header(uint32_t regenerated_size, uint8_t *out) {
    enum { RAW_LITERALS_BLOCK = 0 }; /* Literals_Block_Type, in bits 0 and 1 */
    enum { SIZE_5_BITS = 0 << 2, SIZE_12_BITS = 1 << 2, SIZE_20_BITS = 3 << 2 }; /* Size_Format */
    if (regenerated_size < 1 << 5) /* this Size_Format takes one bit, and the others two */
        return put_le(out, RAW_LITERALS_BLOCK | SIZE_5_BITS | regenerated_size << 3, 1);
    if (regenerated_size < 1 << 12)
        return put_le(out, RAW_LITERALS_BLOCK | SIZE_12_BITS | regenerated_size << 4, 2);
    return put_le(out, RAW_LITERALS_BLOCK | SIZE_20_BITS | regenerated_size << 4, 3);
}

/* The Block_Header (section 3.1.1.2). Bit 0 is Last_Block, which is set later. */
static void write_block_header(enum block_type type, size_t block_size, uint8_t *out) {
    enum { BLOCK_TYPE_SHIFT = 1, BLOCK_SIZE_SHIFT = 3 };
    put_le(out, type << BLOCK_TYPE_SHIFT | block_size << BLOCK_SIZE_SHIFT, BLOCK_HEADER_BYTES);
}

static void write_block(struct block_writer *writer, uint8_t *header) {
    const size_t entries = writer->sequences.size / sizeof(struct sequence);
    uint8_t *const content = header + BLOCK_HEADER_BYTES;
    uint8_t *out = entries ? write_raw_literals_header(writer->literals, content) : content;

    const struct gap gap = {(uint32_t)(out - writer->blocks.data), writer->literals};
    if (gap.size)
        append(writer, &writer->gaps, &gap, sizeof gap);
    memset(out, 0, gap.size);
    out += gap.size;
    if (entries)
        out = sequences_write((const struct sequence *)writer->sequences.data, entries, out);

    const size_t size = (size_t)(out - content);
    const enum block_type type = entries ? COMPRESSED_BLOCK : RAW_BLOCK;
    writer->too_large |= size > BLOCK_MAX_BYTES;
    write_block_header(type, size, header);
    writer->last_header = (size_t)(header - writer->blocks.data);
    writer->blocks.size = (size_t)(out - writer->blocks.data);
}

static void close_block(struct block_writer *writer) {
    const size_t bound = 2 * (size_t)BLOCK_HEADER_BYTES + writer->literals +
                         SEQUENCES_BOUND((writer->text_bytes - writer->literals) / MIN_MATCH);
    uint8_t *header = buffer_extend(&writer->blocks, bound);
    writer->out_of_memory |= !header;
    if (!writer->out_of_memory)
        write_block(writer, header);
    writer->sequences.size = 0;
    writer->text_bytes = writer->literals = writer->trailing_literals = 0;
}

static uint32_t room_left(const struct block_writer *writer) {
    return BLOCK_MAX_BYTES - writer->text_bytes;
}

void blocks_add_literals(struct block_writer *writer, const uint32_t *labels, uint32_t count) {
    append(writer, &writer->labels, labels, count * sizeof *labels);
    /* Half full of literals, a block still has room for the sequences between them. */
    enum { MOST_LITERALS = BLOCK_MAX_BYTES / 2 };
    while (count) {
        if (!room_left(writer) || writer->literals == MOST_LITERALS)
            close_block(writer);
        const uint32_t room = MIN(room_left(writer), MOST_LITERALS - writer->literals);
        const uint32_t part = MIN(count, room);
        writer->text_bytes += part;
        writer->literals += part;
        writer->trailing_literals += part;
        count -= part;
    }
}

/* Finds the Offset_Value, and updates the repeated offsets as the decoder will (section
 * 3.1.1.5). */
static uint32_t offset_value(uint32_t *repeated, uint32_t offset, bool after_literals) {
    unsigned index = after_literals ? 0 : 1;
    while (index < 3 && repeated[index] != offset)
        index++;
    for (unsigned i = MIN(index, 2); i > 0; i--)
        repeated[i] = repeated[i - 1];
    repeated[0] = offset;
    return index < 3 ? index + after_literals : offset + 3;
}

static void add_sequence(struct block_writer *writer, struct match match) {
    const struct sequence sequence = {
        .literals_length = writer->trailing_literals,
        .match_length = match.length,
        .offset_value =
            offset_value(writer->repeated_offset, match.offset, writer->trailing_literals),
    };
    append(writer, &writer->sequences, &sequence, sizeof sequence);
    writer->text_bytes += match.length;
    writer->trailing_literals = 0;
}

void blocks_add_match(struct block_writer *writer, struct match match) {
    assert(match.length >= MIN_MATCH && match.offset);
    while (match.length > room_left(writer)) {
        if (writer->text_bytes) {
            close_block(writer);
            continue;
        }
        const uint32_t part = MIN(BLOCK_MAX_BYTES, match.length - MIN_MATCH);
        add_sequence(writer, (struct match){part, match.offset});
        match.length -= part;
    }
    add_sequence(writer, match);
}

void blocks_add_pairs(struct block_writer *writer, struct match first, struct match second,
                      uint32_t times) {
    assert(first.offset != second.offset);
    const uint32_t pair_bytes = first.length + second.length;
    while (times) {
        const bool in_step = !writer->trailing_literals &&
                             writer->repeated_offset[0] == second.offset &&
                             writer->repeated_offset[1] == first.offset;
        const uint32_t pairs = in_step ? MIN(times, room_left(writer) / pair_bytes) : 0;
        if (pairs) {
            const struct sequence pair[] = {{0, first.length, SWAP_OFFSETS, 0},
                                            {0, second.length, SWAP_OFFSETS, pairs - 1}};
            append(writer, &writer->sequences, pair, sizeof pair);
            writer->text_bytes += pairs * pair_bytes;
        } else {
            blocks_add_match(writer, first);
            blocks_add_match(writer, second);
        }
        times -= MAX(pairs, 1);
    }
}

bool blocks_finish(struct block_writer *writer) {
    if (writer->text_bytes)
        close_block(writer);
    return !writer->out_of_memory && !writer->too_large;
}
