#include "tree/groups.h"

#include "core/bounds.h"
#include "core/table.h"

#include <stdlib.h>

enum { BLOCK_SPELLINGS = 32 };

struct sieve {
    const uint32_t *group_of;
    uint32_t spellings;
    uint32_t blocks; /* a power of two */
    /* The root is at 1, the children of i at 2i and 2i + 1, and so block b at `blocks` + b. */
    struct group_set below[];
};

struct sieve *sieve_new(const uint32_t *group_of, uint32_t spellings) {
    uint32_t blocks = 1;
    while (blocks * BLOCK_SPELLINGS < spellings)
        blocks *= 2;
    struct sieve *sieve = calloc(1, sizeof *sieve + 2 * sizeof *sieve->below * blocks);
    if (!sieve)
        return NULL;
    sieve->group_of = group_of;
    sieve->spellings = spellings;
    sieve->blocks = blocks;
    for (uint32_t s = 0; s < spellings; s++)
        group_set_add(&sieve->below[blocks + s / BLOCK_SPELLINGS], group_of[s]);
    for (uint32_t i = 2 * blocks; --i > 1;)
        for (size_t word = 0; word < GROUP_SET_WORDS; word++)
            sieve->below[i / 2].bits[word] |= sieve->below[i].bits[word];
    return sieve;
}

static bool overlap(const struct group_set *a, const struct group_set *b) {
    uint64_t shared = 0;
    for (size_t word = 0; word < GROUP_SET_WORDS; word++)
        shared |= a->bits[word] & b->bits[word];
    return shared != 0;
}

/* The first block after `block` that has a wanted spelling, or `blocks`. */
static uint32_t next_block(const struct sieve *sieve, const struct group_set *wanted,
                           uint32_t block) {
    uint32_t at = sieve->blocks + block;
    while (at > 1 && (at % 2 || !overlap(&sieve->below[at + 1], wanted)))
        at /= 2;
    if (at == 1)
        return sieve->blocks;
    for (at++; at < sieve->blocks;) {
        at *= 2;
        at += !overlap(&sieve->below[at], wanted);
    }
    return at - sieve->blocks;
}

uint32_t sieve_next(const struct sieve *sieve, const struct group_set *wanted, uint32_t from) {
    while (from < sieve->spellings) {
        const uint32_t block = from / BLOCK_SPELLINGS;
        const uint32_t end = MIN((block + 1) * BLOCK_SPELLINGS, sieve->spellings);
        for (; from < end; from++)
            if (group_set_has(wanted, sieve->group_of[from]))
                return from;
        from = next_block(sieve, wanted, block) * BLOCK_SPELLINGS;
    }
    return sieve->spellings;
}

enum { ITEMS_A_CHECK = 1 << 14 };

/* The key of a class. It ends after the tiers in use. */
struct signature {
    uint32_t count;
    uint32_t own_kind; /* from 1, if the kind is to be a class by itself */
    struct tier tier[WORD_MAX_BYTES];
};

struct sorter {
    const struct tree *tree;
    struct groups *groups;
    struct table numbers; /* by key: of classes, and later of groups, from 1 */
    struct buffer classes, tiers, group_list;
    const struct stop *stop;
    struct error *error;
    struct signature signature;
};

static void link_spellings(const struct tree *tree, struct groups *groups) {
    for (uint32_t k = 0; k < tree->kinds; k++)
        groups->first_spelling[k] = tree->spellings;
    for (uint32_t s = tree->spellings; s--;) {
        uint32_t *first = &groups->first_spelling[tree->spelling[s].kind];
        groups->next_spelling[s] = *first;
        *first = s;
    }
}

/* Returns the number of tiers. */
static uint32_t write_signature(struct sorter *sorter, uint32_t kind) {
    const struct tree *tree = sorter->tree;
    const struct groups *groups = sorter->groups;
    struct tier *const tier = sorter->signature.tier;
    uint32_t tiers = 0, spellings = 0;
    for (uint32_t s = groups->first_spelling[kind]; s < tree->spellings;
         s = groups->next_spelling[s], spellings++) {
        const uint32_t length = tree->rules->limits_length ? tree->spelling[s].length : 0;
        uint32_t at = 0;
        while (at < tiers && tier[at].length < length)
            at++;
        if (at == tiers || tier[at].length != length) {
            memmove(tier + at + 1, tier + at, (tiers++ - at) * sizeof *tier);
            tier[at] = (struct tier){.length = length};
        }
        tier[at].spellings++;
        tier[at].bytes += tree->spelling[s].width;
    }
    if (spellings > MOST_SPELLINGS_IN_A_CLASS)
        tree->role[kind] |= ROLE_MUCH_SPELLED;
    sorter->signature.count = tree_count(tree, kind);
    sorter->signature.own_kind = is_set_apart(tree, kind) ? kind + 1 : 0;
    return tiers;
}

static struct bytes signature_key(const struct sorter *sorter, uint32_t tiers) {
    return (struct bytes){(const uint8_t *)&sorter->signature,
                          offsetof(struct signature, tier) + tiers * sizeof(struct tier)};
}

/* Numbers the keys from 0, in the order in which they first come. */
static bool number_key(struct sorter *sorter, struct bytes key, size_t item, uint32_t *number) {
    if (item % ITEMS_A_CHECK == 0 && !stop_check(sorter->stop, sorter->error))
        return false;
    if (table_bytes(&sorter->numbers) > sorter->tree->rules->counting_bytes)
        return fail_input(
            sorter->error,
            "the pool's spellings are of too many different sizes to count; use fewer "
            "spellings, or raise --memory");
    uint64_t *value = table_at(&sorter->numbers, key);
    if (!value)
        return fail_memory(sorter->error);
    if (!*value)
        *value = sorter->numbers.index.count;
    *number = (uint32_t)*value - 1;
    return true;
}

static bool find_classes(struct sorter *sorter) {
    struct groups *groups = sorter->groups;
    for (uint32_t k = 0; k < sorter->tree->kinds; k++) {
        const uint32_t tiers = write_signature(sorter, k);
        const size_t tier_bytes = tiers * sizeof(struct tier);
        if (!number_key(sorter, signature_key(sorter, tiers), k, &groups->class_of[k]))
            return false;
        if (groups->class_of[k] == groups->class_count) {
            const struct unit_class class = {
                0, k, tiers, (uint32_t)(sorter->tiers.size / sizeof(struct tier)), 0};
            if (!buffer_append(&sorter->classes, &class, sizeof class) ||
                !buffer_append(&sorter->tiers, sorter->signature.tier, tier_bytes))
                return fail_memory(sorter->error);
            groups->class_count++;
        }
        ((struct unit_class *)sorter->classes.data)[groups->class_of[k]].kinds++;
    }
    return true;
}

static bool find_line_classes(struct sorter *sorter) {
    struct unit_class *class = (struct unit_class *)sorter->classes.data;
    table_clear(&sorter->numbers);
    for (uint32_t i = 0; i < sorter->groups->class_count; i++) {
        const uint32_t tiers = write_signature(sorter, class[i].first_kind);
        for (uint32_t t = 0; t < tiers; t++)
            sorter->signature.tier[t].bytes = 0;
        if (!number_key(sorter, signature_key(sorter, tiers), i, &class[i].line_class))
            return false;
    }
    return true;
}

static bool find_groups(struct sorter *sorter) {
    struct groups *groups = sorter->groups;
    table_clear(&sorter->numbers);
    for (uint32_t s = 0; s < sorter->tree->spellings; s++) {
        const struct spelling spelling = sorter->tree->spelling[s];
        const uint32_t key[] = {groups->class_of[spelling.kind], spelling.width,
                                sorter->tree->rules->limits_length ? spelling.length : 0};
        if (!number_key(sorter, (struct bytes){(const uint8_t *)key, sizeof key}, s,
                        &groups->group_of[s]))
            return false;
        if (groups->group_of[s] == groups->group_count) {
            if (!buffer_append(&sorter->group_list, &(struct group){0}, sizeof(struct group)))
                return fail_memory(sorter->error);
            groups->group_count++;
        }
        ((struct group *)sorter->group_list.data)[groups->group_of[s]].members++;
    }
    return true;
}

static void list_members(const struct tree *tree, struct groups *groups) {
    for (uint32_t g = 0, end = 0; g < groups->group_count; g++)
        groups->group[g].first_member = end += groups->group[g].members;
    for (uint32_t s = tree->spellings; s--;)
        groups->member[--groups->group[groups->group_of[s]].first_member] = s;
}

static bool sort_pool(struct sorter *sorter) {
    const struct tree *tree = sorter->tree;
    struct groups *groups = sorter->groups;
    groups->member = (uint32_t *)(groups + 1);
    groups->group_of = groups->member + tree->spellings;
    groups->next_spelling = groups->group_of + tree->spellings;
    groups->class_of = groups->next_spelling + tree->spellings;
    groups->first_spelling = groups->class_of + tree->kinds;
    link_spellings(tree, groups);

    const bool found = find_classes(sorter) && find_line_classes(sorter) && find_groups(sorter);
    table_free(&sorter->numbers);
    groups->class = (struct unit_class *)sorter->classes.data;
    groups->tier = (struct tier *)sorter->tiers.data;
    groups->group = (struct group *)sorter->group_list.data;
    if (!found)
        return false;
    list_members(tree, groups);
    groups->sieve = sieve_new(groups->group_of, tree->spellings);
    if (!groups->sieve)
        return fail_memory(sorter->error);
    if (!tree->rules->limits_length)
        return true;
    groups->length_bits = length_bits_new(tree);
    return groups->length_bits || fail_memory(sorter->error);
}

struct groups *groups_new(const struct tree *tree, const struct stop *stop, struct error *error) {
    const size_t numbers = 3 * (size_t)tree->spellings + 2 * (size_t)tree->kinds;
    struct groups *groups = calloc(1, sizeof *groups + numbers * sizeof(uint32_t));
    struct sorter *sorter = malloc(sizeof *sorter);
    if (groups && sorter) {
        memset(sorter, 0, offsetof(struct sorter, signature));
        sorter->tree = tree;
        sorter->groups = groups;
        sorter->stop = stop;
        sorter->error = error;
    }
    const bool sorted = groups && sorter ? sort_pool(sorter) : fail_memory(error);
    free(sorter);
    if (sorted)
        return groups;
    groups_free(groups);
    return NULL;
}

void groups_free(struct groups *groups) {
    if (!groups)
        return;
    free(groups->class);
    free(groups->tier);
    free(groups->group);
    free(groups->sieve);
    free(groups->length_bits);
    free(groups);
}

size_t groups_memory(size_t spellings) {
    enum { ROLE_BYTES = 1, SIEVE_BYTES = 4, LENGTH_BYTES = 2 };
    return spellings * (5 * sizeof(uint32_t) + ROLE_BYTES + SIEVE_BYTES + LENGTH_BYTES);
}

uint32_t group_members_before(const struct groups *groups, struct group group, uint32_t spelling) {
    const uint32_t *member = groups->member + group.first_member;
    uint32_t low = 0;
    for (uint32_t high = group.members; low < high;) {
        const uint32_t middle = low + (high - low) / 2;
        if (member[middle] < spelling)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint64_t class_key(const struct tree *tree, uint32_t kind) {
    if (tree->groups)
        return tree->groups->class_of[kind];
    if (tree->role[kind] & ROLE_DEMANDED)
        return kind; /* the other keys are larger, since no count is 0 */
    const struct spelling only = tree->spelling[kind];
    return (uint64_t)tree_count(tree, kind) << 32 | (uint32_t)only.length << 16 | only.width;
}

uint64_t line_class_key(const struct tree *tree, uint32_t kind) {
    if (tree->groups)
        return tree->groups->class[tree->groups->class_of[kind]].line_class;
    if (tree->role[kind] & ROLE_DEMANDED)
        return kind;
    return (uint64_t)tree_count(tree, kind) << 32 |
           (tree->rules->limits_length ? tree->spelling[kind].length : 0U);
}

struct tiers tiers_of(const struct tree *tree, uint32_t kind, struct tier *storage) {
    const struct groups *groups = tree->groups;
    if (groups) {
        const struct unit_class *class = &groups->class[groups->class_of[kind]];
        return (struct tiers){groups->tier + class->first_tier, class->tiers};
    }
    *storage = (struct tier){tree->spelling[kind].length, 1, tree->spelling[kind].width};
    return (struct tiers){storage, 1};
}

struct length_bits {
    unsigned digits; /* in base 2: enough for a number above every length */
    /* For each 64 spellings, and each digit from the lowest: those that have a 1 there. */
    uint64_t ones[];
};

struct length_bits *length_bits_new(const struct tree *tree) {
    const unsigned digits = floor_log2(tree->longest + 1) + 1;
    const size_t sets = (size_t)(tree->spellings / LENGTHS_AT_ONCE + 1) * digits;
    struct length_bits *bits = calloc(1, sizeof *bits + sets * sizeof *bits->ones);
    if (!bits)
        return NULL;
    bits->digits = digits;
    for (uint32_t s = 0; s < tree->spellings; s++) {
        uint64_t *ones = bits->ones + (size_t)(s / LENGTHS_AT_ONCE) * digits;
        for (unsigned digit = 0; digit < digits; digit++)
            ones[digit] |= (uint64_t)(tree->spelling[s].length >> digit & 1) << s % LENGTHS_AT_ONCE;
    }
    return bits;
}

/* One digit of subtracting a limit from 64 lengths. What borrows at the last one is shorter. */
static uint64_t borrows(uint64_t ones, unsigned limit_digit, uint64_t borrowed) {
    const uint64_t subtracted = -(uint64_t)limit_digit;
    return (~ones & subtracted) | (borrowed & (~ones | subtracted));
}

uint64_t length_bits_within(const struct length_bits *bits, uint32_t first, unsigned least,
                            unsigned most) {
    const uint64_t *ones = bits->ones + (size_t)(first / LENGTHS_AT_ONCE) * bits->digits;
    const unsigned beyond = (1U << bits->digits) - 1;
    const unsigned start = MIN(least, beyond), end = MIN(most + 1, beyond);
    uint64_t before_start = 0, before_end = 0;
    for (unsigned digit = 0; digit < bits->digits; digit++) {
        before_start = borrows(ones[digit], start >> digit & 1, before_start);
        before_end = borrows(ones[digit], end >> digit & 1, before_end);
    }
    return before_end & ~before_start;
}
