/* A shape's compressed blocks, from which each piece of that shape is stamped. */
#ifndef ENCODE_SHAPE_H
#define ENCODE_SHAPE_H

#include "encode/parse.h"

/* One allocation, to be freed with free(). It never changes, so threads may share it. */
struct shape {
    size_t memory;
    bool hopeless; /* the parse would be slow and poor, so there are no blocks */
    uint32_t block_bytes, last_header, gap_count;
    const struct gap *gaps;
    uint32_t *labels;
    uint8_t *blocks;
};

/* The scratch space for building shapes, for one thread. All zeros is ready for use. */
struct shape_builder {
    struct parser *parser;
    struct block_writer writer;
    bool patient; /* never calls a shape hopeless for the effort it takes */
};

/* NULL if memory ran out. The piece must not be ragged. */
struct shape *shape_build(struct shape_builder *builder, const struct piece *piece);

void shape_builder_free(struct shape_builder *builder);

/* Writes the piece's blocks: `block_bytes` of them. */
void shape_stamp(const struct shape *shape, const struct piece *piece, uint8_t *out);

#endif
