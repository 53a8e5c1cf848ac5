#include "plan/cutter.h"

#include "tree/children.h"
#include "tree/pieces.h"
#include "tree/row.h"

enum {
    /* A span keeps its chunk from the GPU's hasher, and may send it to libzstd. So plain
     * text of at least the chunk size divided by this is kept apart from other pieces. */
    PLAIN_CHUNK_PARTS = 8,
};

static bool is_at_root(const struct node *node) {
    return node->depth == node->root_depth;
}

/* The size of the node's text. If it has over `most_lines`, it is just said to be huge. */
static struct extent measure(const struct cutter *cutter, uint64_t most_lines) {
    struct node *node = &cutter->sections->node;
    const uint64_t lines = is_at_root(node) ? cutter->sections->lines : node_lines(node);
    return (struct extent){lines, !lines                ? 0
                                  : lines <= most_lines ? node_text_bytes(node, lines)
                                                        : COUNT_HUGE};
}

void cutter_widen(const struct cutter *cutter) {
    struct node *node = &cutter->sections->node;
    while (!is_at_root(node)) {
        const uint32_t child = node_leave(node);
        if (measure(cutter, cutter->chunk_size).text_bytes > cutter->chunk_size) {
            node_enter(node, child);
            return;
        }
    }
}

bool cutter_step(const struct cutter *cutter) {
    struct node *node = &cutter->sections->node;
    while (!is_at_root(node)) {
        const uint32_t last = node_leave(node);
        struct children children;
        children_start(&children, node);
        const uint32_t sibling = children_next(&children, last + 1);
        if (sibling < children.end) {
            node_enter(node, sibling);
            return true;
        }
    }
    return false;
}

/* ---- Choosing a piece */

/* Whether going down leads first to a plain piece that is worth having. */
static bool leads_to_plain(const struct cutter *cutter, uint64_t lines) {
    struct node *node = &cutter->sections->node;
    const unsigned depth = node->depth;
    const uint64_t least_lines =
        MIN(is_at_root(node) ? lines : UINT64_MAX, (uint64_t)LEAST_PLAIN_LINES);
    while (lines >= least_lines && !node_is_plain(node, lines) &&
           node_enter_first(node, cutter->error))
        lines = node_lines(node);
    node_rewind(node, depth);
    return lines >= least_lines;
}

/* Whether a plain node is too small to be a piece: it is ragged, and has few lines for the units
 * that it would have to copy; or it is short, and has siblings that may not be plain. */
static bool is_better_in_span(const struct cutter *cutter, uint64_t lines) {
    struct node *node = &cutter->sections->node;
    if (is_at_root(node) || !node_may_be_in_span(node))
        return false;
    if (lines < (uint64_t)LEAST_LINES_A_KIND * node->stock.kinds && stock_is_ragged(&node->stock))
        return true;
    if (lines >= LEAST_PLAIN_LINES)
        return false;
    const uint32_t child = node_leave(node);
    const bool parent_is_plain = node_is_plain(node, node_lines(node));
    node_enter(node, child);
    return !parent_is_plain;
}

/* For a node that is not plain. Unlike a span, a ruled piece shares its stamp with others. */
static bool is_better_ruled(const struct node *node, uint64_t lines) {
    if (lines < LEAST_PLAIN_LINES || node_open_places(node) < 2) /* one has a line a spelling */
        return false;
    const struct spellings_left left = node_spellings_left(node);
    return lines >= (uint64_t)LEAST_LINES_A_KIND * left.count && node_may_be_ruled(node, left);
}

/* A row has at most a line for each kind that is left for the last place. Those of a ruled piece
 * may be shorter, and it may then have more rows than this finds. */
static bool has_too_many_rows(const struct stock *stock, uint64_t lines) {
    if (lines <= RAGGED_PIECE_ROWS || !stock_is_ragged(stock))
        return false;
    unsigned kinds_left = 0;
    for (unsigned k = 0; k < stock->kinds; k++)
        kinds_left += stock->kind[k].count != 0;
    return lines > (uint64_t)RAGGED_PIECE_ROWS * MIN(kinds_left, stock->units - stock->take + 1);
}

bool cutter_narrow(const struct cutter *cutter, struct planned_piece *planned) {
    struct node *node = &cutter->sections->node;
    do {
        planned->extent = measure(cutter, cutter->most_lines);
        const uint64_t lines = planned->extent.lines;
        if (planned->extent.text_bytes > cutter->chunk_size && lines > 1)
            continue; /* too large, so on down to its first child */
        bool is_piece;
        if (node_is_plain(node, lines)) {
            planned->form = is_better_in_span(cutter, lines) ? SPAN_PIECE : PLAIN_PIECE;
            is_piece = !has_too_many_rows(&node->stock, lines);
        } else if (is_better_ruled(node, lines)) {
            planned->form = RULED_PIECE;
            is_piece = node_spellings_left(node).has_short_rows
                           ? !leads_to_plain(cutter, lines)
                           : !has_too_many_rows(&node->stock, lines);
        } else {
            planned->form = SPAN_PIECE;
            is_piece = node_may_be_in_span(node) && !leads_to_plain(cutter, lines);
        }
        if (is_piece)
            return node_check(node, cutter->error);
    } while (node_enter_first(node, cutter->error));
    return false;
}

static bool is_large_and_plain(const struct cutter *cutter, struct extent extent) {
    return extent.text_bytes >= cutter->chunk_size / PLAIN_CHUNK_PARTS &&
           node_is_plain(&cutter->sections->node, extent.lines) &&
           node_line_bytes(&cutter->sections->node);
}

bool cutter_has_room(const struct cutter *cutter, struct planned_piece planned) {
    const struct chunk *draft = cutter->draft;
    if (!draft->pieces)
        return true;
    if (draft->text_bytes + planned.extent.text_bytes > cutter->room ||
        draft->plan_bytes > chunk_plan_limit(cutter->chunk_size))
        return false;
    if (planned.form == SPAN_PIECE)
        return draft->ragged || draft->text_bytes < cutter->chunk_size / PLAIN_CHUNK_PARTS;
    return !draft->has_spans || !is_large_and_plain(cutter, planned.extent);
}

/* ---- Writing it */

/* As measure(), for a child. One that is to be a piece by itself is said to be huge too. */
static struct extent measure_child(const struct cutter *cutter, uint32_t child) {
    struct node *node = &cutter->sections->node;
    const uint64_t most_lines = cutter->most_lines;
    node_enter(node, child);
    struct extent extent = measure(cutter, most_lines);
    if (extent.lines <= most_lines && extent.lines >= LEAST_PLAIN_LINES &&
        (is_large_and_plain(cutter, extent) || is_better_ruled(node, extent.lines)))
        extent.text_bytes = COUNT_HUGE;
    node_leave(node);
    return extent;
}

/* The children of one group have one size, unless the path has drawn from their kind. */
struct group_extent {
    uint32_t group; /* from 1 */
    uint32_t kind;  /* in an ordered tree, where that matters too */
    struct extent extent;
};

enum { GROUP_EXTENTS = 64 };

static struct extent measure_child_once(const struct cutter *cutter, uint32_t child,
                                        struct group_extent known[GROUP_EXTENTS]) {
    const struct node *node = &cutter->sections->node;
    const struct tree *tree = node->tree;
    if (!tree->groups || node_has_exception(node, tree->spelling[child].kind))
        return measure_child(cutter, child);
    const uint32_t group = tree->groups->group_of[child];
    struct group_extent *slot = &known[group % GROUP_EXTENTS];
    const uint32_t kind = node->is_ordered ? tree->spelling[child].kind : 0;
    if (slot->group != group + 1 || slot->kind != kind)
        *slot = (struct group_extent){group + 1, kind, measure_child(cutter, child)};
    return slot->extent;
}

/* Adds later children to a span, as far as there is room. Returns the last. */
static uint32_t add_children(const struct cutter *cutter, struct children *children, uint32_t last,
                             struct extent *extent) {
    struct group_extent known[GROUP_EXTENTS] = {0};
    for (uint32_t next = last; (next = children_next(children, next + 1)) < children->end;) {
        const struct extent more = measure_child_once(cutter, next, known);
        if (extent->lines + more.lines > cutter->most_lines ||
            cutter->draft->text_bytes + extent->text_bytes + more.text_bytes > cutter->chunk_size)
            break;
        *extent = (struct extent){extent->lines + more.lines, extent->text_bytes + more.text_bytes};
        last = more.lines ? next : last;
    }
    return last;
}

static void write_span(const struct cutter *cutter, struct extent extent, struct piece *piece) {
    struct node *node = &cutter->sections->node;
    if (is_at_root(node)) {
        node_to_span(node, (struct span){0, node->tree->spellings}, extent, piece);
        return;
    }
    const uint32_t first = node_leave(node);
    struct children children;
    children_start(&children, node);
    children.needs_counting = false;
    const uint32_t last = add_children(cutter, &children, first, &extent);
    node_to_span(node, (struct span){first, last + 1}, extent, piece);
    node_enter(node, last);
}

void cutter_write(const struct cutter *cutter, struct planned_piece planned, struct piece *piece) {
    struct node *node = &cutter->sections->node;
    if (planned.form == SPAN_PIECE)
        write_span(cutter, planned.extent, piece);
    else if (planned.form == RULED_PIECE)
        node_to_ruled_piece(node, planned.extent, piece);
    else
        node_to_plain_piece(node, planned.extent, piece);
}
