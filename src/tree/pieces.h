/* Writes a node as a piece, for a worker, and reads it back.
 *
 * Where the lines are every arrangement of a stock, the piece is plain, as core/piece.h draws it. A
 * ruled piece is a small pool with rules of its own, which are part of its shape. Its labels have
 * each spelling's bytes, and a kind's width is that of its narrowest. The same lines follow it as a
 * span:
 *
 *     struct piece | struct kind[kinds] | the rules | prefix | spellings | join | suffix | '\n'
 *
 * Any other is a span, which has no shape. It says where some of a node's children are in the tree:
 *
 *     struct piece | struct kind[kinds] | each kind's bytes | its place | the path
 *                   `--- the word, unless it is a pool ---'
 *
 * A pool may be too large to copy, so its spans point to its tree, which outlasts them. */
#ifndef TREE_PIECES_H
#define TREE_PIECES_H

#include "core/piece.h"
#include "tree/node.h"

/* Given the node's lines. If they are COUNT_HUGE, it may be wrong. */
bool node_is_plain(const struct node *node, uint64_t lines);

/* Those that the lines below a node may use. None are counted if they are too many, or the node is
 * too deep. */
struct spellings_left {
    unsigned count, bytes;
    bool has_short_rows; /* spellings, demands or an order may leave few of them for the last place
                          */
};

struct spellings_left node_spellings_left(const struct node *node);

bool node_may_be_ruled(const struct node *node, struct spellings_left left);

/* Whether a worker could walk the node and its siblings within PIECE_READER_BYTES. */
bool node_may_be_in_span(const struct node *node);

/* For each, `piece` must have room for PIECE_MAX_BYTES. The node ends where it began. */
void node_to_plain_piece(struct node *node, struct extent extent, struct piece *piece);
void node_to_ruled_piece(struct node *node, struct extent extent, struct piece *piece);
void node_to_span(const struct node *node, struct span span, struct extent extent,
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

/* The node whose children in `span` are the piece. It lasts until the next call. One with a shape
 * is spelled with `labels`. NULL on failure. */
struct node *piece_reader_open(struct piece_reader *reader, const struct piece *piece,
                               const uint8_t *labels, struct span *span, struct error *error);

#endif
