#include "tree/order.h"

/* The end of the kinds that may come next, with so many places to fill. Going back from the last,
 * it leaves as many links as are needed, and moves one further for each unit on the way that is
 * none. */
static uint32_t end_in_chain(const struct tree *tree, const struct order_state *state,
                             unsigned places) {
    if (tree->rules->repeat || !places)
        return tree->kinds;
    const unsigned needed = places > state->loose ? places - state->loose : 1;
    uint32_t end = tree->kinds - needed + 1, required_end = end;
    for (unsigned i = tree->demanded_kinds; i--;) {
        const uint32_t kind = tree->demanded_kind[i];
        if (!is_in_chain(tree, kind) && kind + 1 >= end)
            end--;
        if (is_in_chain(tree, kind) && kind >= state->first)
            required_end = kind + 1;
    }
    return MIN(end, required_end);
}

/* The last place cannot swap, and each of the others makes at most one. */
static void allow_swaps(struct order *order, const struct tree *tree, unsigned depth) {
    struct order_state *state = &order->at[depth];
    const uint32_t kept = depth < tree->kinds ? order->kind_at[depth] : 0;
    state->first = state->swaps ? 0 : kept;
    state->end = state->swaps ? tree->kinds : kept + 1;
    state->barred = state->swaps && depth + state->swaps + 1 == tree->kinds ? kept : NO_KIND;
}

void order_open(struct order *order, const struct tree *tree, const struct section *section) {
    struct order_state *state = order->at;
    *state = (struct order_state){.barred = NO_KIND, .swaps = section->swaps};
    if (tree->rules->order == BY_SWAPS) {
        for (uint16_t kind = 0; kind < tree->kinds; kind++)
            order->kind_at[kind] = order->place_of[kind] = kind;
        allow_swaps(order, tree, 0);
        return;
    }
    for (unsigned i = 0; i < tree->demanded_kinds; i++)
        if (!is_in_chain(tree, tree->demanded_kind[i]))
            state->loose++;
    state->end = end_in_chain(tree, state, section->take);
}

static void swap_places(struct order *order, unsigned a, unsigned b) {
    const uint16_t from_a = order->kind_at[a], from_b = order->kind_at[b];
    order->place_of[order->kind_at[a] = from_b] = (uint16_t)a;
    order->place_of[order->kind_at[b] = from_a] = (uint16_t)b;
}

void order_enter(struct order *order, const struct tree *tree, const struct section *section,
                 unsigned depth, uint32_t kind) {
    struct order_state *state = &order->at[depth + 1];
    *state = order->at[depth];
    if (tree->rules->order == BY_SWAPS) {
        state->taken_from = order->place_of[kind];
        if (state->taken_from != depth)
            state->swaps--;
        swap_places(order, depth, state->taken_from);
        allow_swaps(order, tree, depth + 1);
        return;
    }
    if (is_in_chain(tree, kind))
        state->first = kind + !tree->rules->repeat;
    else
        state->loose--;
    state->end = end_in_chain(tree, state, section->take - depth - 1);
}

void order_leave(struct order *order, const struct tree *tree, unsigned depth) {
    if (tree->rules->order == BY_SWAPS)
        swap_places(order, depth, order->at[depth + 1].taken_from);
}

double order_states(const struct tree *tree, const struct section *section) {
    const double kinds = tree->kinds;
    if (tree->rules->order == IN_ORDER)
        return section->take * (tree->rules->repeat ? kinds : kinds - section->take + 1);
    double states = kinds;
    for (unsigned swaps = 1; swaps <= section->swaps; swaps++)
        states *= kinds * kinds / 2 / swaps;
    return states;
}
