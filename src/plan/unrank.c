/* A descent goes down with numbers of any size, and moves its node. Most trees soon come to a node
 * from which the rest of the line can be spelled in proportion. */
#include "plan/unrank.h"

#include "plan/proportional.h"
#include "tree/children.h"

static bool may_spell_rest(const struct descent *descent) {
    return descent->is_proportional && may_spell_in_proportion(descent->node, &descent->lines);
}

static bool step_to_rank(struct descent *descent, struct big *rank, struct error *error) {
    if (!suits_group_shares(descent->node, &descent->lines))
        return descent_step(descent, descent_locate(descent, rank), error);
    uint64_t rest = big_clamp(rank), lines;
    if (!enter_by_group_shares(&descent->group_shares, descent->node, &rest, &lines, error))
        return false;
    struct big below;
    big_set(&below, lines);
    big_set(rank, rest);
    descent_start(descent, &below);
    return true;
}

/* `left` is the rank within the node, all the way. */
static bool go_down(struct descent *descent, struct big *left, struct error *error) {
    while (!big_is_zero(left) && !may_spell_rest(descent))
        if (!step_to_rank(descent, left, error))
            return false;
    while (big_is_zero(left) && !node_is_line(descent->node))
        if (!node_enter_first(descent->node, error))
            return false;
    return true;
}

static uint8_t *spell_rest(const struct descent *descent, __uint128_t rank, uint8_t *out) {
    struct proportion proportion;
    proportion_start(&proportion, descent->node, big_to_wide(&descent->lines));
    proportion_find(&proportion, &rank, 1);
    return proportion_spell(&proportion, 0, out);
}

bool unrank(struct descent *descent, const struct big *rank, struct bytes *line,
            struct error *error) {
    struct node *node = descent->node;
    struct big left;
    big_copy(&left, rank);
    if (!go_down(descent, &left, error))
        return false;
    uint8_t *end = node->text + node->text_bytes; /* there is room after the node's own text */
    end = node_is_line(node) ? put_bytes(end, node_suffix(node))
                             : spell_rest(descent, big_to_wide(&left), end);
    *line = (struct bytes){node->text, (size_t)(end - node->text)};
    return true;
}
