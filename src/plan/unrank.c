/* A descent goes down with numbers of any size, and moves its node. Most trees soon come to a node
 * whose children have shares in proportion to their weights, and few enough lines for 128 bits. The
 * rest of the line is then spelled from there, without GMP and without moving. */
#include "plan/unrank.h"

#include "tree/children.h"
#include "tree/groups.h"

#include <assert.h>

enum { FEW_KINDS = 64 };

/* How the unit for a free place is found. */
enum method {
    BY_NUMBER,     /* with --repeat, nothing runs out */
    BY_UNITS_LEFT, /* it is looked up in a list of them */
    BY_UNITS_GONE, /* for many kinds and no repeats, a list of the others is shorter */
};

/* What is left of a line, below such a node. Only the ratio of `rank` to `lines` matters. */
struct rest {
    __uint128_t rank, lines;
    unsigned units, gone_units;
    uint32_t unit[WORD_MAX_UNITS]; /* the method's list: each one's kind, in order */
};

static bool may_spell_rest(const struct descent *descent) {
    const struct node *node = descent->node;
    __uint128_t product;
    return descent->is_proportional && descent->lines.size <= 2 &&
           multiply_wide(big_to_wide(&descent->lines), node_weight(node), &product);
}

static void add_gone_unit(struct rest *rest, uint32_t kind) {
    unsigned at = rest->gone_units++;
    for (; at && rest->unit[at - 1] > kind; at--)
        rest->unit[at] = rest->unit[at - 1];
    rest->unit[at] = kind;
}

static enum method list_units(struct rest *rest, const struct node *node) {
    const struct stock *stock = &node->stock;
    rest->units = node_weight(node);
    rest->gone_units = 0;
    if (node->tree->rules->repeat)
        return BY_NUMBER;
    if (!node->tree->has_repeats && stock->kinds > FEW_KINDS) {
        for (unsigned i = 0; i < node->touched_kinds; i++)
            add_gone_unit(rest, node->touched_kind[i]);
        return BY_UNITS_GONE;
    }
    for (uint32_t k = 0, *next = rest->unit; k < stock->kinds; k++)
        for (unsigned i = 0; i < stock->kind[k].count; i++)
            *next++ = k;
    return BY_UNITS_LEFT;
}

/* Which of `units` equal parts of the lines holds the rank. The rank within that part is left
 * multiplied by `units`, so that `lines` need not be divided. */
static uint32_t choose_part(struct rest *rest) {
    assert(rest->rank < rest->lines);
    const __uint128_t scaled = rest->rank * rest->units;
    const uint32_t part = (uint32_t)(scaled / rest->lines);
    rest->rank = scaled - rest->lines * part;
    return part;
}

/* Each unit has one part, so a kind that repeats has several, which are then put together. */
static uint32_t draw_by_units_left(struct rest *rest) {
    const uint32_t part = choose_part(rest);
    const uint32_t kind = rest->unit[part];
    uint32_t first = part, end = part + 1;
    while (first && rest->unit[first - 1] == kind)
        first--;
    while (end < rest->units && rest->unit[end] == kind)
        end++;
    if (end - first > 1) {
        rest->rank = (rest->rank + rest->lines * (part - first)) / rest->units;
        rest->lines = rest->lines * (end - first) / rest->units;
    }
    memmove(rest->unit + end - 1, rest->unit + end, (rest->units - end) * sizeof *rest->unit);
    rest->units--;
    return kind;
}

/* Each unit that is gone puts the later ones a place further on. */
static uint32_t draw_by_units_gone(struct rest *rest) {
    uint32_t kind = choose_part(rest);
    for (unsigned i = 0; i < rest->gone_units; i++)
        kind += rest->unit[i] <= kind;
    add_gone_unit(rest, kind);
    rest->units--;
    return kind;
}

static uint32_t draw_spelling(struct rest *rest, enum method method) {
    if (method == BY_NUMBER)
        return choose_part(rest);
    return method == BY_UNITS_LEFT ? draw_by_units_left(rest) : draw_by_units_gone(rest);
}

/* Returns the end of the line's last unit. */
static uint8_t *spell_rest(const struct descent *descent, const struct big *rank, uint8_t *out) {
    const struct node *node = descent->node;
    const struct tree *tree = node->tree;
    struct rest rest;
    rest.rank = big_to_wide(rank);
    rest.lines = big_to_wide(&descent->lines);
    const enum method method = list_units(&rest, node);
    for (unsigned depth = node->depth; depth < node->section.take; depth++) {
        const uint32_t placed = node->placed[depth];
        const uint32_t spelling =
            placed ? first_spelling(tree, placed - 1) : draw_spelling(&rest, method);
        if (depth > node->depth)
            out = put_bytes(out, tree->rules->join);
        out = put_blocks(out, tree_text(tree, spelling));
    }
    return out;
}

bool unrank(struct descent *descent, const struct big *rank, struct bytes *line,
            struct error *error) {
    struct node *node = descent->node;
    struct big left;
    for (big_copy(&left, rank); !big_is_zero(&left) && !may_spell_rest(descent);)
        if (!descent_step(descent, descent_locate(descent, &left), error))
            return false;
    while (big_is_zero(&left) && !node_is_line(node))
        if (!node_enter_first(node, error))
            return false;
    uint8_t *end = node->text + node->text_bytes; /* there is room after the node's own text */
    if (!node_is_line(node))
        end = spell_rest(descent, &left, end);
    *line = (struct bytes){node->text, (size_t)(put_bytes(end, node_suffix(node)) - node->text)};
    return true;
}
