#include "tree/few_left.h"

void few_left_start(struct few_left *few, struct node *node, struct row *row,
                    struct row_consumer consumer, unsigned row_depth) {
    few->node = node;
    few->row = row;
    few->consumer = consumer;
    few->row_depth = row_depth;
}

/* ---- Preparing */

static bool is_placed_ahead(const struct few_left *few, uint32_t kind) {
    const struct node *node = few->node;
    if (!(node->tree->role[kind] & ROLE_DEMANDED))
        return false;
    for (unsigned depth = node->depth; depth <= few->row_depth; depth++)
        if (node->placed[depth] == kind + 1)
            return true;
    return false;
}

/* False if there are too many. */
static bool list_spellings(struct few_left *few) {
    const struct node *node = few->node;
    few->spellings = 0;
    for (uint32_t s = 0; s < node->tree->spellings; s++) {
        const struct spelling spelling = node->tree->spelling[s];
        if (!node->stock.kind[spelling.kind].count && !is_placed_ahead(few, spelling.kind))
            continue;
        if (few->spellings == FEW_SPELLINGS)
            return false;
        few->unit[few->spellings] = row_unit(s, spelling.width);
        few->kind[few->spellings++] = spelling.kind;
    }
    return true;
}

static uint64_t set_of_kind(const struct few_left *few, uint32_t kind) {
    uint64_t set = 0;
    for (unsigned i = 0; i < few->spellings; i++)
        set |= (uint64_t)(few->kind[i] == kind) << i;
    return set;
}

bool few_left_prepare(struct few_left *few) {
    enum { FEW_UNITS = 8 }; /* of a larger tree: so few that their spellings are likely to fit */
    const struct node *node = few->node;
    const struct tree *tree = node->tree;
    if (tree->spellings > ROW_MAX_LINES) /* its rows go in blocks of spellings */
        return false;
    const bool may_fit = tree->spellings <= FEW_SPELLINGS || node->stock.units <= FEW_UNITS;
    if (!may_fit || node_fit(node) != FIT_ALL || !list_spellings(few))
        return false;
    for (unsigned i = 0; i < few->spellings; i++)
        few->of_same_kind[i] = tree->role[few->kind[i]] & ROLE_SPELLED
                                   ? set_of_kind(few, few->kind[i])
                                   : (uint64_t)1 << i;
    for (unsigned depth = node->depth; depth <= few->row_depth; depth++)
        few->of_place[depth] = node->placed[depth] ? set_of_kind(few, node->placed[depth] - 1) : 0;
    return true;
}

/* ---- Walking */

/* Small enough to travel in registers. */
struct stock_sets {
    uint64_t in_stock, missing;
};

/* `spare` is the free places ahead that the missing kinds do not need. */
static uint64_t children_at(const struct few_left *few, unsigned depth, struct stock_sets sets,
                            unsigned spare) {
    return few->of_place[depth] ? few->of_place[depth] : spare ? sets.in_stock : sets.missing;
}

static bool give_row(struct few_left *few, uint64_t set) {
    few->row->unit = few->row_unit;
    few->row->lines = list_in_set(set, few->unit, few->row_unit);
    return few->consumer.take(few->consumer.self, few->row);
}

/* The depth is at most WORD_MAX_UNITS. NOLINTNEXTLINE(misc-no-recursion) */
static bool walk(struct few_left *few, struct stock_sets sets, unsigned spare, uint64_t children) {
    struct node *node = few->node;
    const size_t text_bytes = node->text_bytes;
    const unsigned depth = node->depth++;
    const bool is_free = !few->of_place[depth];
    bool wants_more = true;
    for (; wants_more && children; children &= children - 1) {
        const unsigned i = (unsigned)__builtin_ctzll(children);
        uint16_t *count = &node->stock.kind[few->kind[i]].count;
        struct stock_sets rest = sets;
        if (is_free) {
            rest.in_stock &= --*count ? UINT64_MAX : ~few->of_same_kind[i];
            rest.missing &= ~few->of_same_kind[i];
        }
        /* A free place that supplies no missing kind uses up a spare one. */
        const unsigned still_spare = spare - (is_free && rest.missing == sets.missing);
        const uint64_t next = children_at(few, depth + 1, rest, still_spare);
        node->path[depth] = unit_spelling(few->unit[i]);
        node_spell_next(node, text_bytes, node->path[depth]);
        wants_more =
            depth + 1 == few->row_depth ? give_row(few, next) : walk(few, rest, still_spare, next);
        *count += is_free;
    }
    node->depth = depth;
    node->text_bytes = text_bytes;
    return wants_more;
}

bool few_left_walk(struct few_left *few, struct span span) {
    const struct node *node = few->node;
    const unsigned spare = node->stock.take - node->missing;
    struct stock_sets sets = {0};
    uint64_t in_span = 0;
    for (unsigned i = 0; i < few->spellings; i++) {
        const uint32_t spelling = unit_spelling(few->unit[i]);
        sets.in_stock |= (uint64_t)(node->stock.kind[few->kind[i]].count != 0) << i;
        sets.missing |= (uint64_t)node_misses(node, few->kind[i]) << i;
        in_span |= (uint64_t)(spelling >= span.first && spelling < span.end) << i;
    }
    return walk(few, sets, spare, children_at(few, node->depth, sets, spare) & in_span);
}
