/* A place in a tree that can be moved down and up: the start of a line, and what is left to end it.
 *
 * A unit that --place puts somewhere is taken out of the stock as the section opens, and the stock
 * fills the other places, the free ones. A given place whose unit has several spellings is a
 * choice. The open places are the free ones and the choices: those whose text is not known.
 *
 * count.h says how many lines are below a node, children.h which children have any, and pieces.h
 * how a worker is told of it. */
#ifndef TREE_NODE_H
#define TREE_NODE_H

#include "core/stock.h"
#include "tree/open_tree.h"
#include "tree/order.h"

enum { FREE_PLACE = 0 };

/* Consecutive children of a node, as the spellings from `first` up to `end`. */
struct span {
    uint32_t first, end;
};

struct length_limits {
    int64_t least, most;
};

/* For one thread. It is large: allocate it, and call node_init(). count.h has
 * node_destroy(). */
struct node { /* NOLINT(clang-analyzer-optin.performance.Padding): in groups that belong together */
    const struct tree *tree;
    uint64_t loads; /* of trees so far: what is kept about one is good until this changes */
    struct section section;
    struct bytes join;   /* the section's */
    unsigned root_depth; /* where the section's lines start: after the units of --starts-with */
    unsigned last_take;  /* of the word's sections, so that counting can prepare for them; or 0 */
    bool has_places;     /* the rules may give some */
    bool is_ordered;     /* the order given matters (order.h) */
    bool limits_may_cut; /* the limits on length may cut some of the section's lines */

    unsigned depth;
    struct stock stock; /* its `take` is the free places that are left */
    unsigned missing;   /* uses that are required, and neither placed nor drawn yet */
    struct length_limits missing_length; /* that those take, at the least and the most */
    unsigned choices; /* places ahead whose unit is given, and has several spellings */
    int64_t stock_length, stock_bytes; /* if each kind has one spelling, and can run out */

    /* Of all that is the same in every line below: all but the free places and the choices. The
     * length leaves out the newline. */
    int64_t known_length, known_bytes;
    size_t text_bytes;
    unsigned touched_kinds;

    /* Counting takes time and memory, so it can fail. All counts are 0 from then on. */
    const struct stop *stop;
    bool has_failed;
    struct counts *counts;   /* made when it is first needed */
    struct kind *many_kinds; /* the stock's, if there are more than fit the array below */

    uint32_t placed[WORD_MAX_UNITS];       /* by depth: 1 more than the kind, or FREE_PLACE */
    uint32_t path[WORD_MAX_UNITS];         /* the spellings so far */
    uint16_t count_before[WORD_MAX_UNITS]; /* of the kind, as each of them was drawn */
    uint32_t touched_kind[WORD_MAX_UNITS]; /* those with fewer left than a full stock has */
    struct kind few_kinds[WORD_MAX_UNITS];
    struct order order;
    struct error failure;
    /* The prefix and the path, with joins. A child may be entered just to find it too long. */
    uint8_t text[LINE_MAX_BYTES + WORD_MAX_BYTES + VECTOR_SLACK];
};

void node_init(struct node *node, const struct stop *stop);

/* Turns to another tree, or to the same one opened anew. False if memory ran out. */
bool node_load(struct node *node, const struct tree *tree);

/* Why a section has no lines, as bits, in the order in which they are checked. */
enum cut {
    CUT_NONE = 0,
    CUT_BY_PLACE_OUTSIDE = 1 << 0,
    CUT_BY_SHARED_PLACE = 1 << 1,
    CUT_BY_UNIT_PLACED_TOO_OFTEN = 1 << 2,
    CUT_BY_UNIT_REQUIRED_TOO_OFTEN = 1 << 3,
    CUT_BY_REQUIRE = 1 << 4,
    CUT_BY_LENGTH = 1 << 5,
    CUT_BY_START = 1 << 6,
};

/* Goes to the root of a section, whose take the stock must have enough units for. If nothing is
 * said to cut it, only the limits on length can still leave it with no lines. */
enum cut node_open(struct node *node, const struct section *section);

/* Whether the counts so far are good. */
static inline bool node_check(const struct node *node, struct error *error) {
    return !node->has_failed || fail_with(error, &node->failure);
}

/* Returns false. */
static inline bool node_run_out_of_memory(struct node *node) {
    node->has_failed = true;
    return fail_memory(&node->failure);
}

static inline bool node_is_line(const struct node *node) {
    return node->depth == node->section.take;
}

/* The places ahead whose text is not known yet. */
static inline unsigned node_open_places(const struct node *node) {
    return node->stock.take + node->choices;
}

static inline struct bytes node_ending(const struct node *node) {
    return node->tree->rules->suffixes.each[node->section.suffix].text;
}

static inline bool node_has_touched(const struct node *node, uint32_t kind) {
    return node->stock.kind[kind].count < tree_count(node->tree, kind);
}

/* How many more uses of the kind are required. */
static inline unsigned node_misses(const struct node *node, uint32_t kind) {
    const struct tree *tree = node->tree;
    if (!(tree->role[kind] & ROLE_REQUIRED))
        return 0;
    const unsigned used = tree_count(tree, kind) - node->stock.kind[kind].count;
    return tree->required_uses[kind] - MIN(used, tree->required_uses[kind]);
}

/* For a node that is ordered. */
static inline const struct order_state *node_order(const struct node *node) {
    return &node->order.at[node->depth];
}

/* Whether the required kinds need all the free places that are left. */
static inline bool node_is_tight(const struct node *node) {
    return node->missing == node->stock.take;
}

/* Whether a place has its unit given, and that has one spelling. */
static inline bool node_has_only_child(const struct node *node, unsigned depth) {
    return node->placed[depth] && !(node->tree->role[node->placed[depth] - 1] & ROLE_SPELLED);
}

/* The depth, from `least` on, after which every line goes on in the same way. */
static inline unsigned node_end_of_open_places(const struct node *node, unsigned least) {
    unsigned end = node->section.take;
    while (end > least && node_has_only_child(node, end - 1))
        end--;
    return end;
}

/* Writes how every line goes on after its first `depth` units: such places, each after a join
 * unless the node's text has that already, and then the section's ending. Returns the end. */
uint8_t *node_spell_ending(const struct node *node, unsigned depth, uint8_t *out);

/* Whether the next place can take the spelling, though that may leave no way to end the line. */
static inline bool node_may_enter(const struct node *node, uint32_t spelling) {
    const uint32_t kind = node->tree->spelling[spelling].kind, placed = node->placed[node->depth];
    if (placed)
        return kind == placed - 1;
    return node->stock.kind[kind].count &&
           (!node->is_ordered || order_allows(node_order(node), node->tree, kind));
}

/* In an ordered tree, the first spelling from `from` on, or else one past the last, whose kind is
 * left: to stand anywhere, or among those that may come next up to `end`. */
uint32_t node_next_left(const struct node *node, uint32_t from, uint32_t end);

void node_enter(struct node *node, uint32_t spelling);

/* For walks that keep little else: ends the text, after so many bytes, with a unit and a join. */
static inline void node_spell_next(struct node *node, size_t text_bytes, uint32_t spelling) {
    uint8_t *end = put_blocks(node->text + text_bytes, tree_text(node->tree, spelling));
    const struct bytes join = node->join;
    if (join.size == 1)
        *end++ = *join.data;
    else if (join.size)
        end = put_bytes(end, join);
    node->text_bytes = (size_t)(end - node->text);
}

/* Goes up one level, and returns the spelling that was last entered. */
uint32_t node_leave(struct node *node);

static inline void node_rewind(struct node *node, unsigned depth) {
    while (node->depth > depth)
        node_leave(node);
}

/* The lengths that the open places together may have. */
static inline struct length_limits node_length_limits(const struct node *node) {
    const struct line_rules *rules = node->tree->rules;
    return (struct length_limits){rules->min_length - node->known_length,
                                  rules->max_length - node->known_length};
}

/* Which of the lines below have a length within the limits, as far as simple bounds can tell. */
enum fit { FIT_NONE, FIT_UNKNOWN, FIT_ALL };

enum fit node_fit_of_lengths(const struct node *node);

static inline enum fit node_fit(const struct node *node) {
    return node->limits_may_cut ? node_fit_of_lengths(node) : FIT_ALL;
}

/* If so, it has no lines. If not, it has some, unless its fit is unknown. */
static inline bool node_is_dead_end(const struct node *node) {
    return node->has_failed || node->missing > node->stock.take || node_fit(node) == FIT_NONE;
}

/* Whether every way to fill the open places is a line, here and at every node below. */
static inline bool node_is_unfiltered(const struct node *node) {
    return (!node->missing || node->stock.take == node->stock.units) && !node->is_ordered &&
           node_fit(node) == FIT_ALL;
}

/* ---- Nodes of one tree that are alike. What is below a node depends only on the places that are
 * left, the lengths that they may have, how its stock differs from a full one, and its order. */

enum likeness {
    SAME_LINES, /* as many lines; and, unless they are ordered, so have children of one class */
    SAME_BYTES, /* and as many bytes in their open places */
    SAME_TAILS, /* the same units in those places, in the same order */
};

struct node_key {
    uint32_t tag; /* starts as the likeness; a caller may add what else matters to it */
    int32_t least, most;
    uint16_t free_places, places, take; /* `take` tells which places are given */
    uint16_t lists_stock;
    uint32_t order; /* how far along the chain it is, or its swaps */
    uint64_t stock[WORD_MAX_UNITS];
};

/* Writes a key that is equal only for nodes that are alike, and returns the part in use. The node
 * is no dead end. */
struct bytes node_key(const struct node *node, enum likeness likeness, struct node_key *key);

#endif
