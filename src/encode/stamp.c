#include "encode/stamp.h"

#include <stdlib.h>

/* Enough for a band on every line, and for any small piece. This bounds a stamp's memory too. */
static uint64_t reasonable_effort(const struct piece *piece) {
    return 16 * KIB + piece->label_count + MIN(2 * (uint64_t)piece->lines, 512 * KIB);
}

static struct stamp *pack(const struct block_writer *writer) {
    const size_t memory =
        sizeof(struct stamp) + writer->gaps.size + writer->labels.size + writer->blocks.size;
    struct stamp *stamp = malloc(memory);
    if (!stamp)
        return NULL;
    uint8_t *const gaps = (uint8_t *)(stamp + 1);
    uint8_t *const labels = put_bytes(gaps, (struct bytes){writer->gaps.data, writer->gaps.size});
    uint8_t *const blocks =
        put_bytes(labels, (struct bytes){writer->labels.data, writer->labels.size});
    put_bytes(blocks, (struct bytes){writer->blocks.data, writer->blocks.size});
    *stamp = (struct stamp){
        .memory = memory,
        .is_unusable = !writer->blocks.size,
        .block_bytes = (uint32_t)writer->blocks.size,
        .last_header = (uint32_t)writer->last_header,
        .gap_count = (uint32_t)(writer->gaps.size / sizeof(struct gap)),
        .gaps = (const struct gap *)gaps,
        .labels = (uint32_t *)labels,
        .blocks = blocks,
    };
    return stamp;
}

struct stamp *stamp_build(struct stamp_builder *builder, const struct piece *piece) {
    if (!builder->parser)
        builder->parser = parser_new();
    if (!builder->parser)
        return NULL;
    struct block_writer *writer = &builder->writer;
    const uint64_t effort = builder->never_gives_up ? UINT64_MAX : reasonable_effort(piece);
    blocks_start(writer);
    const bool built = parse_piece(builder->parser, piece, effort, writer) && blocks_finish(writer);
    if (writer->out_of_memory)
        return NULL;
    if (!built)
        blocks_start(writer);
    return pack(writer);
}

void stamp_builder_free(struct stamp_builder *builder) {
    free(builder->parser);
    blocks_free(&builder->writer);
}

void stamp_apply(const struct stamp *stamp, const struct piece *piece, uint8_t *out) {
    const uint8_t *letters = piece_labels(piece);
    const uint32_t *label = stamp->labels;
    memcpy(out, stamp->blocks, stamp->block_bytes);
    for (uint32_t i = 0; i < stamp->gap_count; i++) {
        uint8_t *literal = out + stamp->gaps[i].offset;
        for (const uint8_t *end = literal + stamp->gaps[i].size; literal < end; literal++)
            *literal = letters[*label++];
    }
}
