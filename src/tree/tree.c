#include "tree/tree.h"

#include "tree/groups.h"

#include <stdlib.h>

uint32_t tree_find(const struct tree *tree, struct bytes text, uint32_t from) {
    while (from < tree->spellings && !bytes_equal(tree_text(tree, from), text))
        from++;
    return from;
}

static void take_line(struct tree *tree, const struct word *word) {
    const bool counts_characters = tree->rules->limits_length && !tree->rules->length_is_bytes;
    tree->spellings = word->kinds;
    tree->kind = word->kind;
    tree->spelling = tree->own_spelling;
    tree->text = tree->plain_text = word->text;
    tree->role = tree->own_role;
    for (uint32_t k = 0, start = 0; k < word->kinds; start += word->kind[k++].width) {
        const struct bytes unit = {word->text + start, word->kind[k].width};
        tree->own_spelling[k] = (struct spelling){start, k, word->kind[k].width,
                                                  (uint16_t)text_length(unit, !counts_characters)};
        tree->own_role[k] = 0;
    }
}

static bool take_pool(struct tree *tree, const struct pool *pool) {
    tree->spellings = pool->spellings;
    tree->kind = pool->kind;
    tree->spelling = pool->spelling;
    tree->text = pool->text;
    tree->role = calloc(tree->kinds, 1);
    if (!tree->role)
        return false;

    size_t plain_bytes = 0;
    for (uint32_t s = 0, next_kind = 0; s < pool->spellings; s++) {
        if (pool->spelling[s].kind < next_kind) {
            tree->role[pool->spelling[s].kind] = ROLE_SPELLED;
            continue;
        }
        if (plain_bytes + pool->spelling[s].width <= WORD_MAX_BYTES)
            put_bytes(tree->own_plain_text + plain_bytes, tree_text(tree, s));
        plain_bytes += pool->spelling[s].width;
        next_kind++;
    }
    const bool is_small = tree->kinds <= WORD_MAX_UNITS && plain_bytes <= WORD_MAX_BYTES;
    tree->plain_text = is_small ? tree->own_plain_text : NULL;
    return true;
}

static void add_up(struct tree *tree) {
    const bool repeat = tree->rules->repeat;
    unsigned units = 0, shortest = WORD_MAX_BYTES, longest = 0, narrowest = WORD_MAX_BYTES,
             widest = 0;
    uint64_t length = 0, bytes = 0;
    for (uint32_t s = 0; s < tree->spellings; s++) {
        const struct spelling spelling = tree->spelling[s];
        const unsigned count = repeat ? 1 : tree->kind[spelling.kind].count;
        length += (uint64_t)count * spelling.length;
        bytes += (uint64_t)count * spelling.width;
        shortest = MIN(shortest, spelling.length);
        longest = MAX(longest, spelling.length);
        narrowest = MIN(narrowest, spelling.width);
        widest = MAX(widest, spelling.width);
        units += s < tree->kinds ? tree_count(tree, s) : 0;
    }
    tree->units = units;
    tree->has_repeats = units > tree->kinds;
    tree->total_length = length;
    tree->total_bytes = bytes;
    tree->shortest = shortest;
    tree->longest = longest;
    tree->narrowest = narrowest;
    tree->widest = widest;
}

static void give_role(struct tree *tree, uint32_t kind, const struct demand *demand) {
    uint8_t *role = &tree->role[kind];
    if (!(*role & ROLE_DEMANDED))
        tree->demanded_kind[tree->demanded_kinds++] = kind;
    tree->required_kinds += demand->place == ANYWHERE && !(*role & ROLE_REQUIRED);
    *role |= demand->place == ANYWHERE ? ROLE_DEMANDED | ROLE_REQUIRED : ROLE_DEMANDED;
}

static enum tree_opening meet_demands(struct tree *tree, const struct stop *stop,
                                      struct error *error) {
    const struct line_rules *rules = tree->rules;
    const bool is_pool = tree->word->pool != NULL;
    tree->demanded_kinds = tree->required_kinds = 0;
    for (unsigned i = 0; i < rules->demands; i++) {
        const struct demand *demand = &rules->demand[i];
        const uint32_t found = tree_find(tree, demand->unit, 0);
        if (found == tree->spellings && !is_pool)
            return TREE_LACKS_UNIT;
        if (found == tree->spellings) {
            fail_input(error,
                       "--%s: the pool has no unit '%.*s'; name one of its lines or, with "
                       "--tokens or --separator, one spelling",
                       demand->place == ANYWHERE ? "require" : "place", (int)demand->unit.size,
                       (const char *)demand->unit.data);
            return TREE_FAILED;
        }
        if (is_pool && !stop_check(stop, error))
            return TREE_FAILED;
        tree->kind_of_demand[i] = tree->spelling[found].kind;
        give_role(tree, tree->kind_of_demand[i], demand);
    }
    return TREE_OPENED;
}

enum tree_opening tree_open(struct tree *tree, const struct word *word,
                            const struct line_rules *rules, const struct stop *stop,
                            struct error *error) {
    tree->rules = rules;
    tree->word = word;
    tree->kinds = word->kinds;
    if (!word->pool) {
        take_line(tree, word);
    } else if (!take_pool(tree, word->pool)) {
        fail_memory(error);
        return TREE_FAILED;
    }
    add_up(tree);
    const enum tree_opening opening = meet_demands(tree, stop, error);
    if (opening != TREE_OPENED || !word->pool)
        return opening;
    tree->groups = groups_new(tree, stop, error);
    return tree->groups ? TREE_OPENED : TREE_FAILED;
}

void tree_close(struct tree *tree) {
    if (tree->role != tree->own_role)
        free(tree->role);
    groups_free(tree->groups);
    tree->role = NULL;
    tree->groups = NULL;
}

uint64_t tree_widest_line(const struct tree *tree, unsigned take) {
    uint32_t units_of_width[WORD_MAX_BYTES + 1] = {0};
    for (uint32_t k = 0; k < tree->kinds; k++) {
        unsigned widest = 0;
        for (uint32_t s = first_spelling(tree, k); s < tree->spellings; s = next_spelling(tree, s))
            widest = MAX(widest, tree->spelling[s].width);
        units_of_width[widest] += tree_count(tree, k);
    }
    uint64_t bytes = 0;
    for (unsigned width = tree->widest; width && take; width--) {
        const unsigned taken = MIN(take, units_of_width[width]);
        bytes += (uint64_t)taken * width;
        take -= taken;
    }
    return bytes;
}
