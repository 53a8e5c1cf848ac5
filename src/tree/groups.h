/* A pool, sorted into what counts alike, so that no work on a node grows with the pool.
 *
 * Kinds form a class if they have one count, and the same tiers (see below). A class's spellings
 * of one size form a group: children from one group have equal numbers of lines and bytes, unless
 * the path has drawn from their kind. The 2,048 words of a mnemonic list are 6 classes and 6
 * groups.
 *
 * A kind that is demanded, or that has many spellings, is a class by itself. */
#ifndef TREE_GROUPS_H
#define TREE_GROUPS_H

#include "tree/tree.h"

/* A kind's spellings of one length. If the rules limit no length, that is all of them. */
struct tier {
    uint32_t length, spellings;
    uint64_t bytes; /* of them all */
};

struct tiers {
    const struct tier *tier;
    size_t count;
};

struct unit_class {
    uint32_t kinds, first_kind;
    uint32_t tiers, first_tier;
};

struct group {
    uint32_t members, first_member; /* in the array `member` */
};

struct groups {
    uint32_t class_count, group_count;
    struct unit_class *class;
    struct tier *tier;
    struct group *group;
    uint32_t *member; /* spellings, group by group, and in order within each */

    uint32_t *class_of, *first_spelling; /* by kind */
    uint32_t *group_of, *next_spelling;  /* by spelling; the next is of the same kind */

    struct sieve *sieve;
    struct length_bits *length_bits; /* NULL if the rules limit no length */
};

/* NULL on failure. */
struct groups *groups_new(const struct tree *tree, const struct stop *stop, struct error *error);

/* Accepts NULL. */
void groups_free(struct groups *groups);

/* About the most memory that a pool's tree takes, apart from the rules' `counting_bytes`. */
size_t groups_memory(size_t spellings);

/* How many of the group's members come before a spelling. */
uint32_t group_members_before(const struct groups *groups, struct group group, uint32_t spelling);

/* Whether no other kind is in this one's class. */
static inline bool is_class_by_itself(const struct groups *groups, uint32_t kind) {
    return groups->class[groups->class_of[kind]].kinds == 1;
}

/* ---- For any tree. A word that is no pool has one spelling for each kind, and needs no tables. */

static inline uint32_t first_spelling(const struct tree *tree, uint32_t kind) {
    return tree->groups ? tree->groups->first_spelling[kind] : kind;
}

/* `spellings` after the kind's last. */
static inline uint32_t next_spelling(const struct tree *tree, uint32_t spelling) {
    return tree->groups ? tree->groups->next_spelling[spelling] : tree->spellings;
}

/* A number of under 48 bits, which is equal for the kinds of one class. */
uint64_t class_key(const struct tree *tree, uint32_t kind);

/* The result may point to `storage`. */
struct tiers tiers_of(const struct tree *tree, uint32_t kind, struct tier *storage);

#endif
