/* A stamp is a shape's compressed blocks, with the literals left blank. Each piece of that shape
 * gets a copy, with its own labels filled in. */
#ifndef ENCODE_STAMP_H
#define ENCODE_STAMP_H

#include "encode/bands.h"
#include "encode/row_parse.h"
#include "encode/variant.h"

/* One allocation, to be freed with free(). It never changes, so threads may share it. */
struct stamp {
    size_t memory;        /* the size of the allocation */
    uint32_t block_bytes; /* 0 if the parse gave up, since it would be slow and poor */
    uint32_t last_header; /* the offset of the last block's header */
    uint32_t gap_count;
    const struct gap *gaps; /* where the literals go */
    uint32_t *labels;       /* for each literal, which of the piece's labels it is */
    uint8_t *blocks;
};

/* One thread's space for building stamps. Set `stop`, and leave the rest as zeros. */
struct stamp_builder {
    const struct stop *stop;
    struct band_parser *band_parser;
    struct row_walker *walker;
    struct row_parser *row_parser;
    struct block_writer writer;
    bool never_gives_up; /* however long a parse takes; for tests */
};

/* What a piece takes from earlier ones of its chunk. With its shape, this settles its stamp. */
struct reuse {
    struct variant variant;
    uint32_t copied_bytes; /* of its prefix, which the stamp leaves out; 0 for a variant */
};

/* A span's stamp has its literals in it, and serves for that piece alone. NULL on failure. */
struct stamp *stamp_build(struct stamp_builder *builder, const struct piece *piece,
                          struct reuse reuse, struct error *error);
void stamp_builder_free(struct stamp_builder *builder);

/* Writes the piece's blocks: `block_bytes` of them. */
void stamp_apply(const struct stamp *stamp, const struct piece *piece, uint8_t *out);

#endif
