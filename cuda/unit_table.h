/* Writes the unit tables and forms of lines of kernels.h. */
#ifndef CUDA_UNIT_TABLE_H
#define CUDA_UNIT_TABLE_H

#include "cuda/batch.h"
#include "tree/node.h"

/* A plain piece's kinds. */
size_t piece_table_bytes(const struct piece *piece);
void write_piece_table(const struct piece *piece, uint8_t *out);

/* Puts the piece's prefix, join and ending into a batch that has room. Leaves `units` unset. */
struct line_form put_line_form(struct batch *batch, const struct piece *piece,
                               const uint8_t *labels);

/* A node's spellings: all its tree's, or those that its stock still has. */
struct node_units {
    const struct node *node;
    bool only_in_stock;
    uint32_t count;
    struct bytes text; /* of all the spellings */
};

struct node_units node_units(const struct node *node, bool only_in_stock);

static inline size_t node_table_bytes(struct node_units units) {
    return units.count * sizeof(struct table_unit) + units.text.size;
}

/* For a tree that fits a piece. */
void write_node_table(struct node_units units, uint8_t *out);

/* Queues it for `address`, a slice at a time, since a pool's may be many megabytes. */
bool send_node_table(struct node_units units, struct batch *batch, uint64_t address,
                     struct error *error);

#endif
