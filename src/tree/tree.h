/* A word under the job's rules: all that stays the same from one node of its tree to the next.
 *
 * A section's lines are the leaves of a tree. Each level fills one place of the line, and a node's
 * children are the spellings that may go there, in order. Once it is open, a tree does not change,
 * so threads may share it, each with a node of its own (node.h). */
#ifndef TREE_TREE_H
#define TREE_TREE_H

#include "core/stop.h"
#include "tree/line_rules.h"

/* What sets a kind apart, as bits. */
enum role {
    ROLE_DEMANDED = 1 << 0, /* by --require, --place or --anywhere */
    ROLE_REQUIRED = 1 << 1,
    ROLE_SPELLED = 1 << 2,      /* in several ways */
    ROLE_MUCH_SPELLED = 1 << 3, /* in more ways than a kind that shares its class may be */
    ROLE_ANYWHERE = 1 << 4,
};

/* All zeros may be opened or closed. */
struct tree {
    const struct line_rules *rules;
    const struct word *word;
    unsigned kinds, spellings;
    const struct kind *kind;
    const struct spelling *spelling;
    const uint8_t *text;
    uint8_t *role;           /* by kind */
    uint16_t *required_uses; /* by kind; good only for those that are required */

    /* Each kind's first spelling, in order. NULL for a pool that is too large for a plain piece. */
    const uint8_t *plain_text;
    struct groups *groups; /* for a pool; otherwise NULL */

    bool has_repeats;                   /* some kind can be used twice */
    unsigned units;                     /* in a full stock */
    uint64_t total_length, total_bytes; /* of that stock, or of all spellings with --repeat */
    unsigned shortest, longest;         /* the lengths of the spellings, if the rules limit them */
    unsigned narrowest, widest;

    unsigned demanded_kinds, required_kinds;
    uint32_t demanded_kind[MOST_DEMANDS]; /* each once, in order */
    uint32_t kind_of_demand[MOST_DEMANDS];

    /* What the pointers lead to, if the word has no such thing. */
    struct spelling own_spelling[WORD_MAX_UNITS];
    uint8_t own_role[WORD_MAX_UNITS];
    uint16_t own_required_uses[WORD_MAX_UNITS];
    uint8_t own_plain_text[WORD_MAX_BYTES];
};

static inline struct bytes tree_text(const struct tree *tree, uint32_t spelling) {
    return (struct bytes){tree->text + tree->spelling[spelling].start,
                          tree->spelling[spelling].width};
}

/* How many of a kind a full stock has. */
static inline unsigned tree_count(const struct tree *tree, uint32_t kind) {
    return tree->rules->repeat ? WORD_MAX_UNITS : tree->kind[kind].count;
}

static inline bool tree_has_one_spelling_each(const struct tree *tree) {
    return tree->kinds == tree->spellings;
}

/* Whether its lines differ only by swaps. */
static inline bool tree_only_swaps(const struct tree *tree) {
    return tree->rules->order == BY_SWAPS && tree_has_one_spelling_each(tree);
}

#endif
