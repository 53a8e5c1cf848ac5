#include "tree/tails.h"

#include "tree/children.h"

enum { TOO_MANY = UINT32_MAX }; /* as the lines of a record on the shelf */

/* Adds the tails of a child, each after `start`. False if the draft has no room for them. */
static bool add_after(struct tails_draft *draft, struct bytes start, const struct tails *below,
                      size_t ending_bytes) {
    struct tails *tails = &draft->tails;
    if (!below || tails->lines + below->lines > ROW_MAX_LINES ||
        tails->text.size + below->lines * start.size + below->text.size > TAILS_MAX_BYTES ||
        start.size + below->widest > WORD_MAX_BYTES)
        return false;
    uint8_t *out = draft->text + tails->text.size;
    const uint8_t *in = below->text.data;
    for (uint32_t i = 0; i < below->lines; i++) {
        const size_t size = unit_width(below->unit[i]) + ending_bytes;
        out = put_blocks(put_blocks(out, start), (struct bytes){in, size});
        in += size;
        draft->unit[tails->lines + i] = below->unit[i] + (uint32_t)start.size;
    }
    tails->lines += below->lines;
    tails->text.size = (size_t)(out - draft->text);
    tails->widest = MAX(tails->widest, (uint32_t)start.size + below->widest);
    return true;
}

/* The same for a child in the rows' own place. */
static bool add_last_unit(struct tails_draft *draft, const struct row *row, uint32_t spelling) {
    struct tails *tails = &draft->tails;
    const struct bytes unit = tree_text(row->node->tree, spelling);
    if (tails->lines == ROW_MAX_LINES ||
        tails->text.size + unit.size + row->ending.size > TAILS_MAX_BYTES)
        return false;
    put_blocks(put_blocks(draft->text + tails->text.size, unit), row->ending);
    draft->unit[tails->lines++] = row_unit(spelling, (unsigned)unit.size);
    tails->text.size += unit.size + row->ending.size;
    tails->widest = MAX(tails->widest, (uint32_t)unit.size);
    return true;
}

/* NOLINTNEXTLINE(misc-no-recursion): at most TAILS_MAX_PLACES deep */
static bool fill_draft(struct kept_tails *kept, struct node *node, const struct row *row,
                       struct tails_draft *draft) {
    const size_t text_bytes = node->text_bytes;
    struct children children;
    children_start(&children, node);
    children_allow_dead_ends(&children);
    draft->tails = (struct tails){0};
    bool fits = true;
    for (uint32_t s = children_next(&children, 0); fits && s < children.end;
         s = children_next(&children, s + 1)) {
        if (node->depth == row->depth) {
            fits = add_last_unit(draft, row, s);
            continue;
        }
        node_enter(node, s);
        const struct bytes start = {node->text + text_bytes, node->text_bytes - text_bytes};
        fits = add_after(draft, start, tails_of(kept, node, row), row->ending.size);
        node_leave(node);
    }
    return fits;
}

static struct bytes key_of(struct kept_tails *kept, const struct node *node) {
    const struct bytes key = node_key(node, SAME_TAILS, &kept->key);
    kept->key.tag = (uint32_t)node->section.join << 16 | node->section.suffix;
    return key;
}

/* On the shelf, the units and then the text follow the struct. NULL if memory ran out. */
static const struct tails *keep(struct kept_tails *kept, const struct node *node,
                                const struct tails_draft *draft) {
    const size_t unit_bytes = draft ? draft->tails.lines * sizeof *draft->unit : 0;
    const size_t text_bytes = draft ? draft->tails.text.size : 0;
    struct tails *tails =
        shelf_make_room(&kept->shelf, key_of(kept, node), sizeof *tails + unit_bytes + text_bytes);
    if (!tails)
        return NULL;
    *tails = draft ? draft->tails : (struct tails){.lines = TOO_MANY};
    if (draft) {
        tails->number = ++kept->made;
        tails->unit = memcpy(tails + 1, draft->unit, unit_bytes);
        tails->text.data = memcpy((uint8_t *)(tails + 1) + unit_bytes, draft->text, text_bytes);
    }
    return tails;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
const struct tails *tails_of(struct kept_tails *kept, struct node *node, const struct row *row) {
    static const struct tails none;
    if (node_is_dead_end(node))
        return &none;
    if (row->depth - node->depth >= TAILS_MAX_PLACES)
        return NULL;
    if (kept->loads != node->loads) {
        shelf_clear(&kept->shelf);
        kept->lines_made = kept->lines_used = 0;
    }
    kept->loads = node->loads;
    const struct tails *tails = shelf_find(&kept->shelf, key_of(kept, node));
    if (!tails) {
        struct tails_draft *draft = &kept->draft[row->depth - node->depth];
        tails = keep(kept, node, fill_draft(kept, node, row, draft) ? draft : NULL);
        kept->lines_made += draft->tails.lines;
    }
    if (!tails)
        node_run_out_of_memory(node);
    return tails && tails->lines != TOO_MANY ? tails : NULL;
}
