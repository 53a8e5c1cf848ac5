#include "tree/last_swap.h"

static void spell_rest(struct last_swap *last) {
    const struct node *node = last->node;
    uint8_t *end = last->rest;
    for (unsigned place = node->depth; place < node->section.take; place++) {
        if (place > node->depth)
            end = put_bytes(end, node->join);
        last->start[place] = (uint16_t)(end - last->rest);
        end = put_blocks(end, tree_text(node->tree, node->order.kind_at[place]));
    }
    last->size = (uint32_t)(put_bytes(end, last->row->ending) - last->rest);
}

static bool give_lines(struct last_swap *last) {
    struct tails *tails = &last->draft.tails;
    struct row *row = last->row;
    tails->text.size = (size_t)tails->lines * last->size;
    row_set_tails(row, tails);
    const bool wants_more = !tails->lines || last->consumer.take(last->consumer.self, row);
    row->tails = NULL;
    tails->lines = 0;
    return wants_more;
}

/* Adds the lines that swap the unit at `place` for a later one among these kinds. */
static bool add_swaps(struct last_swap *last, unsigned place, uint32_t first, uint32_t end) {
    const struct order *order = &last->node->order;
    const struct spelling *spelling = last->node->tree->spelling;
    struct tails *tails = &last->draft.tails;
    const uint8_t *const rest = last->rest;
    const size_t size = last->size;
    const struct bytes early = {rest + last->start[place], spelling[order->kind_at[place]].width};
    for (uint32_t kind = first; kind < end; kind++) {
        if (order->place_of[kind] <= place)
            continue;
        if ((tails->lines == ROW_MAX_LINES || (tails->lines + 1) * size > TAILS_MAX_BYTES) &&
            !give_lines(last))
            return false;
        const struct bytes late = {rest + last->start[order->place_of[kind]], spelling[kind].width};
        const uint8_t *between = early.data + early.size, *after = late.data + late.size;
        uint8_t *out = last->draft.text + tails->lines * size;
        out = put_blocks(out, (struct bytes){rest, (size_t)(early.data - rest)});
        out = put_blocks(out, late);
        out = put_blocks(out, (struct bytes){between, (size_t)(late.data - between)});
        out = put_blocks(out, early);
        put_blocks(out, (struct bytes){after, (size_t)(rest + size - after)});
        last->draft.unit[tails->lines++] = row_unit(0, tails->widest);
    }
    return true;
}

/* The lines that keep a place's unit come between those that swap it for a lower kind and those
 * that swap it for a higher one. */
bool last_swap_walk(struct last_swap *last, struct row *row, struct row_consumer consumer) {
    const struct node *node = last->node = row->node;
    const uint16_t *kind_at = node->order.kind_at;
    last->row = row;
    last->consumer = consumer;
    spell_rest(last);
    last->draft.tails = (struct tails){.widest = last->size - (uint32_t)row->ending.size,
                                       .unit = last->draft.unit,
                                       .text.data = last->draft.text};
    uint32_t lowest[WORD_MAX_UNITS + 1]; /* by place: of the kinds from there on */
    unsigned place = node->section.take;
    for (lowest[place] = NO_KIND; place > node->depth; place--)
        lowest[place - 1] = MIN(lowest[place], kind_at[place - 1]);
    for (; place < node->section.take; place++)
        if (!add_swaps(last, place, lowest[place], kind_at[place]))
            return false;
    while (place-- > node->depth)
        if (!add_swaps(last, place, MAX(kind_at[place] + 1U, lowest[place + 1]), node->tree->kinds))
            return false;
    return give_lines(last);
}
