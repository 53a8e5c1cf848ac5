/* A stamp's compressed blocks, from which each piece of that stamp is stamped. */
#ifndef ENCODE_STAMP_H
#define ENCODE_STAMP_H

#include "encode/parse.h"

/* One allocation, to be freed with free(). It never changes, so threads may share it. */
struct stamp {
    size_t memory;
    bool is_unusable; /* the parse would be slow and poor, so there are no blocks */
    uint32_t block_bytes, last_header, gap_count;
    const struct gap *gaps;
    uint32_t *labels;
    uint8_t *blocks;
};

/* The scratch space for building stamps, for one thread. All zeros is ready for use. */
struct stamp_builder {
    struct parser *parser;
    struct block_writer writer;
    bool never_gives_up; /* never calls a stamp hopeless for the effort it takes */
};

/* NULL if memory ran out. The piece must not be ragged. */
struct stamp *stamp_build(struct stamp_builder *builder, const struct piece *piece);

void stamp_builder_free(struct stamp_builder *builder);

/* Writes the piece's blocks: `block_bytes` of them. */
void stamp_apply(const struct stamp *stamp, const struct piece *piece, uint8_t *out);

#endif
