#include "tree/walker.h"

#include "tree/children.h"
#include "tree/groups.h"
#include "tree/last_places.h"
#include "tree/last_swap.h"
#include "tree/piece_reader.h"
#include "tree/tails.h"

#include <assert.h>
#include <stdlib.h>

/* ---- The spellings whose lengths lie within some limits. From row to row the same few limits come
 * again and again, so their lists are kept, and a row looks only at the spellings that fit. */

/* A list's slot follows from the sum of its limits. That moves in steps of 2, so this is odd. */
enum { LENGTH_LISTS = 31 };

struct length_list {
    unsigned least_length, most_length, units;
    uint32_t unit[ROW_MAX_LINES];
};

/* For a tree of at most ROW_MAX_LINES spellings. */
struct length_lists {
    uint32_t filled; /* a bit for each list */
    struct length_list list[LENGTH_LISTS];
};

/* Before the first use, and whenever the tree changes. */
static inline void length_lists_forget(struct length_lists *lists) {
    lists->filled = 0;
}

static const struct length_list *list_for(struct length_lists *lists, const struct tree *tree,
                                          unsigned least, unsigned most) {
    _Static_assert(LENGTH_LISTS <= 8 * sizeof lists->filled, "each list has a bit");
    const unsigned slot = (least + most) % LENGTH_LISTS;
    struct length_list *list = &lists->list[slot];
    if (lists->filled >> slot & 1 && list->least_length == least && list->most_length == most)
        return list;
    unsigned units = 0;
    for (uint32_t s = 0; s < tree->spellings; s++) {
        const struct spelling spelling = tree->spelling[s];
        list->unit[units] = row_unit(s, spelling.width);
        units += (spelling.length >= least) & (spelling.length <= most);
    }
    list->least_length = least;
    list->most_length = most;
    list->units = units;
    lists->filled |= 1U << slot;
    return list;
}

/* Lists the spellings that are in stock and of a fitting length, and returns how many. The place
 * must be free, and not be needed for a required kind. */
static unsigned length_lists_row(struct length_lists *lists, const struct children *children,
                                 uint32_t *unit) {
    const struct tree *tree = children->node->tree;
    assert(tree->spellings <= ROW_MAX_LINES);
    const struct kind *kind = children->node->stock.kind;
    const struct length_list *list =
        list_for(lists, tree, MAX(children->least_length, tree->shortest),
                 MIN(children->most_length, tree->longest));
    unsigned lines = 0;
    for (const uint32_t *next = list->unit, *end = next + list->units; next < end; next++) {
        unit[lines] = *next;
        lines += kind[tree->spelling[unit_spelling(*next)].kind].count != 0;
    }
    return lines;
}

/* ---- The walker */

struct row_walker {
    struct kept_tails tails;
    struct piece_reader *reader;
    struct node *node;
    struct row_consumer consumer;
    bool has_short_rows;
    struct row row;
    uint32_t unit[ROW_MAX_LINES];
    struct last_places last_places;
    struct last_swap last_swap;
    struct length_lists length_lists;
    uint8_t ending[LINE_MAX_BYTES + VECTOR_SLACK];
};

struct row_walker *row_walker_new(const struct stop *stop) {
    struct row_walker *walker = aligned_alloc(_Alignof(struct row_walker), sizeof *walker);
    if (!walker)
        return NULL;
    kept_tails_init(&walker->tails);
    walker->reader = piece_reader_new(stop);
    if (walker->reader)
        return walker;
    free(walker);
    return NULL;
}

void row_walker_free(struct row_walker *walker) {
    if (!walker)
        return;
    piece_reader_free(walker->reader);
    shelf_free(&walker->tails.shelf);
    free(walker);
}

/* ---- Listing a row */

static unsigned list_by_length(const struct children *children, struct span span, uint32_t *unit) {
    const struct kind *kind = children->node->stock.kind;
    const struct spelling *spelling = children->node->tree->spelling;
    const unsigned least = children->least_length, spread = children->most_length - least;
    unsigned lines = 0;
    for (uint32_t s = span.first; s < span.end; s++) {
        unit[lines] = row_unit(s, spelling[s].width);
        lines += (kind[spelling[s].kind].count != 0) & (spelling[s].length - least <= spread);
    }
    return children->least_length <= children->most_length ? lines : 0;
}

/* Few of a large pool may fit, and the others are not looked at. */
static unsigned list_by_length_bits(const struct children *children, struct span span,
                                    uint32_t *unit) {
    const struct tree *tree = children->node->tree;
    const struct kind *kind = children->node->stock.kind;
    unsigned lines = 0;
    for (uint32_t first = span.first - span.first % LENGTHS_AT_ONCE; first < span.end;
         first += LENGTHS_AT_ONCE) {
        uint64_t fitting = length_bits_within(tree->groups->length_bits, first,
                                              children->least_length, children->most_length);
        fitting &= UINT64_MAX << (MAX(span.first, first) - first);
        fitting &=
            UINT64_MAX >> (LENGTHS_AT_ONCE - MIN(span.end - first, (uint32_t)LENGTHS_AT_ONCE));
        for (; fitting; fitting &= fitting - 1) {
            const uint32_t s = first + (uint32_t)__builtin_ctzll(fitting);
            unit[lines] = row_unit(s, tree->spelling[s].width);
            lines += kind[tree->spelling[s].kind].count != 0;
        }
    }
    return lines;
}

/* The one kind that the place is given, or that the line still lacks. */
static uint32_t only_kind(const struct node *node) {
    if (node->placed[node->depth])
        return node->placed[node->depth] - 1;
    const uint32_t *kind = node->tree->demanded_kind;
    while (!node_misses(node, *kind))
        kind++;
    return *kind;
}

/* In a large pool the span starts at a child, so that a kind's spellings are passed only once. */
static unsigned list_only_kind(const struct children *children, struct span span, uint32_t *unit) {
    const struct tree *tree = children->node->tree;
    const uint32_t first = tree->spellings > ROW_MAX_LINES
                               ? span.first
                               : first_spelling(tree, only_kind(children->node));
    unsigned lines = 0;
    for (uint32_t s = first; s < span.end; s = next_spelling(tree, s))
        if (s >= span.first && children_may_include(children, s))
            unit[lines++] = row_unit(s, tree->spelling[s].width);
    return lines;
}

static unsigned list_all(const struct spelling *spelling, struct span span, uint32_t *unit) {
#pragma GCC unroll 4
    for (uint32_t s = span.first; s < span.end; s++)
        *unit++ = row_unit(s, spelling[s].width);
    return span.end - span.first;
}

static unsigned list_in_order(const struct children *children, struct span span, uint32_t *unit) {
    const struct node *node = children->node;
    const struct order_state *state = node_order(node);
    /* Then no kind ahead can have been used. */
    const bool is_all_chain = node->tree->rules->order == IN_ORDER && !node->tree->demanded_kinds;
    unsigned lines = 0;
    while ((span.first = node_next_left(node, span.first, state->end)) < span.end) {
        const uint32_t kind = node->tree->spelling[span.first].kind;
        const uint32_t end_kind = kind >= state->first ? MAX(state->end, kind + 1) : kind + 1;
        const struct span run = {span.first, MIN(spellings_before(node->tree, end_kind), span.end)};
        if (!children->limits_length &&
            (is_all_chain || node->tree->spelling[run.end - 1].kind == kind))
            lines += list_all(node->tree->spelling, run, unit + lines);
        else if (children->limits_length && node->tree->groups)
            lines += list_by_length_bits(children, run, unit + lines);
        else
            lines += list_by_length(children, run, unit + lines);
        span.first = run.end;
    }
    return lines;
}

static unsigned list_row(struct row_walker *walker, struct children *children, struct span span) {
    uint32_t *unit = walker->unit;
    const struct tree *tree = children->node->tree;
    if (children_are_demanded(children))
        return list_only_kind(children, span, unit);
    if (children->node->is_ordered)
        return list_in_order(children, span, unit);
    if (tree_has_one_spelling_each(tree) && !children->limits_length)
        return list_in_stock(children->node->stock.kind, span, unit);
    if (children->limits_length && tree->spellings > ROW_MAX_LINES)
        return list_by_length_bits(children, span, unit);
    if (children->limits_length && span.first == 0 && span.end == tree->spellings)
        return length_lists_row(&walker->length_lists, children, unit);
    return list_by_length(children, span, unit);
}

/* A search for the next child costs more than listing a block, but may pass thousands of them. */
static bool give_rows(struct row_walker *walker, struct children *children, struct span span) {
    struct row *row = &walker->row;
    for (bool was_empty = false; span.first < span.end; was_empty = !row->lines) {
        if (children->end > ROW_MAX_LINES && (was_empty || children_are_demanded(children)))
            span.first = children_next(children, span.first);
        const uint32_t end =
            MIN(span.first / ROW_MAX_LINES * ROW_MAX_LINES + ROW_MAX_LINES, span.end);
        row->unit = walker->unit;
        row->lines = list_row(walker, children, (struct span){span.first, end});
        if (row->lines && !walker->consumer.take(walker->consumer.self, row))
            return false;
        span.first = end;
    }
    return true;
}

/* ---- Tails */

bool walker_fill_row_with_tails(struct row_walker *walker) {
    const struct tails *tails = tails_of(&walker->tails, walker->node, &walker->row);
    if (tails)
        row_set_tails(&walker->row, tails);
    return tails != NULL;
}

static bool give_tails(struct row_walker *walker, const struct tails *tails) {
    row_set_tails(&walker->row, tails);
    walker->tails.lines_used += tails->lines;
    const bool wants_more =
        !tails->lines || walker->consumer.take(walker->consumer.self, &walker->row);
    walker->row.tails = NULL;
    return wants_more;
}

/* Children often have a few sets of tails between them, one for each length: the spellings of one
 * kind do. So do all that are not required, if the rest of the line is. Gives such children from
 * `span->first` on, and stops at one that is not, or that has to be walked. */
static bool give_alike_children(struct row_walker *walker, struct children *children,
                                struct span *span) {
    struct node *node = walker->node;
    const struct tree *tree = node->tree;
    const size_t text_bytes = node->text_bytes;
    const uint32_t first_kind = tree->spelling[span->first].kind;
    const struct tails *of_length[FEW_LENGTHS] = {0};
    bool wants_more = true;
    const bool needs_counting = children->needs_counting;
    children->needs_counting = false;
    for (uint32_t s; wants_more && (s = span->first) < span->end;
         span->first = children_next(children, s + 1)) {
        const uint32_t kind = tree->spelling[s].kind;
        const unsigned length = node->limits_may_cut ? tree->spelling[s].length : 0;
        if ((node->is_ordered ? kind != first_kind : tree->role[kind] & ROLE_REQUIRED) ||
            length >= FEW_LENGTHS)
            break;
        if (!of_length[length]) {
            const size_t clearings = walker->tails.shelf.clearings;
            node_enter(node, s);
            const struct tails *tails = tails_of(&walker->tails, node, &walker->row);
            node_leave(node);
            if (walker->tails.shelf.clearings != clearings)
                memset(of_length, 0, sizeof of_length);
            if (!(of_length[length] = tails))
                break;
        }
        node_spell_next(node, text_bytes, s);
        wants_more = give_tails(walker, of_length[length]);
        node->text_bytes = text_bytes;
    }
    children->needs_counting = needs_counting;
    return wants_more;
}

/* ---- Walking */

static bool offers_nodes(const struct row_walker *walker) {
    return walker->has_short_rows && walker->consumer.take_node &&
           walker->row.depth - walker->row.piece_depth < TAILS_MAX_PLACES;
}

static bool takes_tails(const struct row_walker *walker) {
    return walker->consumer.accepts_tails && !offers_nodes(walker) &&
           tails_pay(&walker->tails, walker->node);
}

static bool walk(struct row_walker *walker, struct span span);

/* NOLINTNEXTLINE(misc-no-recursion) */
static bool walk_child(struct row_walker *walker) {
    struct node *node = walker->node;
    if (walker->consumer.accepts_tails && tree_only_swaps(node->tree)) {
        if (last_swap_suits(node))
            return last_swap_walk(&walker->last_swap, &walker->row, walker->consumer);
    } else if (node->depth < walker->row.depth && offers_nodes(walker)) {
        const bool is_taken = node_is_dead_end(node) ||
                              walker->consumer.take_node(walker->consumer.self, &walker->row);
        walker->row.tails = NULL;
        if (is_taken)
            return true;
    } else if (node->depth < walker->row.depth && takes_tails(walker) &&
               (walker->has_short_rows || node_is_tight(node))) {
        const struct tails *tails = tails_of(&walker->tails, node, &walker->row);
        if (tails)
            return give_tails(walker, tails);
    }
    return node_is_dead_end(node) || walk(walker, (struct span){0, node->tree->spellings});
}

/* The depth is at most WORD_MAX_UNITS. NOLINTNEXTLINE(misc-no-recursion) */
static bool walk(struct row_walker *walker, struct span span) {
    struct node *node = walker->node;
    if (!offers_nodes(walker) && last_places_suit(&walker->last_places))
        return last_places_walk(&walker->last_places, span);
    struct children children;
    children_start(&children, node);
    if (node->depth == walker->row.depth)
        return give_rows(walker, &children, span);
    const bool has_tails = takes_tails(walker);
    const bool has_one_spare_place = has_tails && !node->is_ordered && !node->placed[node->depth] &&
                                     node->missing + 1 == node->stock.take;
    if (walker->has_short_rows)
        children_allow_dead_ends(&children);
    children.needs_counting &= !has_one_spare_place;
    for (span.first = children_next(&children, span.first); span.first < span.end;
         span.first = children_next(&children, span.first + 1)) {
        const bool has_alike_children =
            has_one_spare_place ||
            (has_tails && node->is_ordered &&
             node->tree->role[node->tree->spelling[span.first].kind] & ROLE_SPELLED);
        if (has_alike_children && !give_alike_children(walker, &children, &span))
            return false;
        if (span.first >= span.end)
            break;
        node_enter(node, span.first);
        if (!walk_child(walker) || node->has_failed)
            return false;
        node_leave(node);
    }
    return true;
}

bool walker_has_short_rows(const struct row_walker *walker) {
    return walker->has_short_rows;
}

bool row_walk(struct row_walker *walker, const struct piece *piece, const uint8_t *labels,
              struct row_consumer consumer, struct error *error) {
    struct span span;
    struct node *node = piece_reader_open(walker->reader, piece, labels, &span, error);
    if (!node)
        return false;
    const unsigned depth = node_end_of_open_places(node, node->depth + 1) - 1;
    const uint8_t *end = node_spell_ending(node, depth + 1, walker->ending);

    walker->node = node;
    walker->consumer = consumer;
    walker->row = (struct row){node, node->depth, depth,
                               .ending = {walker->ending, (size_t)(end - walker->ending)}};
    walker->has_short_rows = !piece_is_plain(piece) &&
                             (consumer.accepts_tails || consumer.take_node) &&
                             node_spellings_left(node).has_short_rows;
    last_places_start(&walker->last_places, node, &walker->row, consumer);
    length_lists_forget(&walker->length_lists);
    if (consumer.accepts_couples)
        last_places_try_couples(&walker->last_places);
    walk(walker, span);
    return node_check(node, error);
}
