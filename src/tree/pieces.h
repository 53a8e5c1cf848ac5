/* Writes a node as a piece, for a worker, and reads it back.
 *
 * Where no rule can cut anything, the piece is plain, as core/piece.h draws it. A trimmed piece is
 * a plain one with limits on the size of a line. Any other is ruled: it says where some of a node's
 * children are in the tree, and the worker walks them.
 *
 *     struct piece | struct kind[kinds] | each kind's bytes | struct ruling | the path
 *                   `--- the word, unless it is a pool ---'
 *
 * A pool is too large to copy, so its pieces point to its tree, which outlasts them. */
#ifndef TREE_PIECES_H
#define TREE_PIECES_H

#include "core/piece.h"
#include "tree/node.h"

struct ruling {
    const struct line_rules *rules;
    const struct tree *pool_tree; /* or NULL */
    struct span span;
    struct section section;
    unsigned depth;
};

/* Given the node's lines. If they are COUNT_HUGE, it may be wrong. */
bool node_is_plain(const struct node *node, uint64_t lines);

/* For a node that is not plain: whether it would be, but for limits on length that its shape can
 * hold. Then node_to_trimmed_piece() can write it. */
bool node_may_be_trimmed(const struct node *node);

/* Whether a worker could walk the node and its siblings within PIECE_READER_BYTES. */
bool node_may_be_ruled(const struct node *node);

/* For each, `piece` must have room for PIECE_MAX_BYTES. The node ends where it began. */
void node_to_plain_piece(struct node *node, struct extent extent, struct piece *piece);
void node_to_trimmed_piece(struct node *node, struct extent extent, struct piece *piece);
void node_to_ruled_piece(const struct node *node, struct span span, struct extent extent,
                         struct piece *piece);

/* About the most that a piece_reader touches, apart from its copy of a pool's counts. */
enum { PIECE_READER_BYTES = 3 << 20 };

/* ---- A piece_reader takes a worker's own node to a piece, so that it can walk the lines. */

/* For one thread, and the pieces of one pass. */
struct piece_reader;

/* NULL if memory ran out. */
struct piece_reader *piece_reader_new(const struct stop *stop);

/* Accepts NULL. */
void piece_reader_free(struct piece_reader *reader);

/* The node whose children in `span` are the piece. It lasts until the next call. A plain piece is
 * spelled with `labels`. NULL on failure. */
struct node *piece_reader_open(struct piece_reader *reader, const struct piece *piece,
                               const uint8_t *labels, struct span *span, struct error *error);

#endif
