/* Writes a node as a piece, for a worker. piece_reader.h reads it back.
 *
 * Where the lines are every arrangement of a stock, the piece is plain, as core/piece.h draws it. A
 * ruled piece is a small pool with rules of its own, which are part of its shape. Its labels have
 * each spelling's bytes, and a kind's width is that of its narrowest. The same lines follow it as a
 * span:
 *
 *     struct piece | struct kind[kinds] | the rules | prefix | spellings | join | ending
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
#include "tree/tails.h"

#include <assert.h>

/* ---- What the records hold */

struct ruled_spelling {
    uint16_t kind, width, length; /* the length is 1 unless limits may cut */
};

struct ruled_demand {
    uint16_t place, kind, times; /* a place is counted from the start */
};

/* The spellings and then the demands follow this. */
struct rules {
    uint16_t least_length, most_length; /* of the units; both 0 if no limit cuts */
    uint16_t spellings, demands;
    bool is_in_order, may_repeat; /* the second only with the first */
};

enum { RULED_MAX_DEMANDS = 2 * TAILS_MAX_PLACES };

static_assert(sizeof(struct rules) + WORD_MAX_UNITS * sizeof(struct ruled_spelling) +
                      RULED_MAX_DEMANDS * sizeof(struct ruled_demand) + sizeof(uint32_t) <=
                  RULES_MAX_BYTES,
              "a shape has room for its rules");

struct span_place {
    const struct line_rules *rules;
    const struct tree *pool_tree; /* or NULL */
    struct span span;
    struct section section;
    uint16_t depth, unused[2]; /* no padding, since records are compared */
};

static_assert(sizeof(struct span_place) + WORD_MAX_UNITS * sizeof(uint32_t) + WORD_MAX_BYTES <=
                  LINE_MAX_BYTES,
              "a span is no larger than a plain piece can be");

/* ---- Writing */

/* Given the node's lines. If they are COUNT_HUGE, it may be wrong. */
bool node_is_plain(const struct node *node, uint64_t lines);

/* Those that the lines below a node may use. None are counted if they are too many, or the node is
 * too deep. */
struct spellings_left {
    unsigned count, bytes;
    bool has_short_rows; /* spellings, demands or an order may leave few for the last place */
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

#endif
