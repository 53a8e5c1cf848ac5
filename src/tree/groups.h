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

#include <stdbool.h>
#include <stdint.h>

/* ---- A sieve finds the next of a pool's spellings that is in any of some groups, without looking
 * at those on the way. It is a binary tree over blocks of spellings, with the groups below each
 * node. */

enum { GROUP_SET_WORDS = 4 };

/* Groups whose numbers are 256 apart share a bit, so a set may seem to hold more than was added. */
struct group_set {
    uint64_t bits[GROUP_SET_WORDS];
};

static inline void group_set_add(struct group_set *set, uint32_t group) {
    set->bits[group / 64 % GROUP_SET_WORDS] |= (uint64_t)1 << group % 64;
}

static inline bool group_set_has(const struct group_set *set, uint32_t group) {
    return set->bits[group / 64 % GROUP_SET_WORDS] >> group % 64 & 1;
}

struct sieve;

/* Borrows `group_of`. NULL if memory ran out. Free it with free(). */
struct sieve *sieve_new(const uint32_t *group_of, uint32_t spellings);

/* The first such spelling from `from` on, or the number of spellings if there is none. */
uint32_t sieve_next(const struct sieve *sieve, const struct group_set *wanted, uint32_t from);

/* ---- Groups */

/* A kind that the path has drawn from is an exception to its class, and each of its spellings is
 * looked at by itself. That must not take long. */
enum { MOST_SPELLINGS_IN_A_CLASS = 64 };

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
    uint32_t line_class; /* equal for classes that differ only in their bytes */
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

/* The tree's `spellings`, if this is the kind's last. */
static inline uint32_t next_spelling(const struct tree *tree, uint32_t spelling) {
    return tree->groups ? tree->groups->next_spelling[spelling] : tree->spellings;
}

/* In an ordered tree, where each kind's are together. The kind may be one past the last. */
static inline uint32_t spellings_before(const struct tree *tree, uint32_t kind) {
    return kind < tree->kinds ? first_spelling(tree, kind) : tree->spellings;
}

/* The first member of the spelling's group. */
static inline uint32_t first_of_group(const struct tree *tree, uint32_t spelling) {
    const struct groups *groups = tree->groups;
    return groups ? groups->member[groups->group[groups->group_of[spelling]].first_member]
                  : spelling;
}

/* Whether the kind is a class by itself whatever the other kinds are. */
static inline bool is_set_apart(const struct tree *tree, uint32_t kind) {
    return tree->role[kind] & (ROLE_DEMANDED | ROLE_MUCH_SPELLED);
}

/* A number of under 48 bits, which is equal for the kinds of one class. */
uint64_t class_key(const struct tree *tree, uint32_t kind);

/* The same, for the kinds that make as many lines. */
uint64_t line_class_key(const struct tree *tree, uint32_t kind);

/* The result may point to `storage`. */
struct tiers tiers_of(const struct tree *tree, uint32_t kind, struct tier *storage);

/* ---- The lengths of a pool's spellings, laid out so that 64 are compared with a limit at once: a
 * number holds the same bit of each of 64 lengths. */

enum { LENGTHS_AT_ONCE = 64 };

struct length_bits;

/* NULL if memory ran out. Free it with free(). */
struct length_bits *length_bits_new(const struct tree *tree);

/* Which of the 64 spellings from `first` on have a length from `least` to `most`, as a bit for
 * each. `first` is a multiple of 64. Bits past the last spelling mean nothing. */
uint64_t length_bits_within(const struct length_bits *bits, uint32_t first, unsigned least,
                            unsigned most);

#endif
