#include "tree/rows.h"

#include "tree/children.h"
#include "tree/pieces.h"

#include <assert.h>
#include <stdlib.h>

/* So few spellings fit the bits of one number. */
enum { FEW_SPELLINGS = 64, FEW_LENGTHS = 64 };

struct row_walker {
    struct piece_reader *reader;
    struct node *node;
    struct row_consumer consumer;
    unsigned row_depth;
    bool has_few_spellings;
    uint64_t shorter_than[FEW_LENGTHS + 1]; /* by length: those of few spellings that are */
    uint32_t unit_of[FEW_SPELLINGS];
    struct row row;
    uint8_t ending[LINE_MAX_BYTES + VECTOR_SLACK];
};

struct row_walker *row_walker_new(const struct stop *stop) {
    struct row_walker *walker = malloc(sizeof *walker);
    if (!walker)
        return NULL;
    walker->reader = piece_reader_new(stop);
    if (walker->reader)
        return walker;
    free(walker);
    return NULL;
}

void row_walker_free(struct row_walker *walker) {
    if (walker)
        piece_reader_free(walker->reader);
    free(walker);
}

/* ---- Listing a row. Whether a spelling belongs cannot be predicted, so there is no branch on it.
 */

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

static unsigned list_in_stock(const struct kind *kind, struct span span, uint32_t *unit) {
    unsigned lines = 0;
#pragma GCC unroll 4
    for (uint32_t k = span.first; k < span.end; k++) {
        unit[lines] = row_unit(k, kind[k].width);
        lines += kind[k].count != 0;
    }
    return lines;
}

static unsigned list_one_by_one(struct children *children, struct span span, uint32_t *unit) {
    unsigned lines = 0;
    for (uint32_t s = span.first; s < span.end; s = children_next(children, s + 1))
        if (s > span.first || children_may_include(children, s))
            unit[lines++] = row_unit(s, children->node->tree->spelling[s].width);
    return lines;
}

static unsigned list_row(struct children *children, struct span span, uint32_t *unit) {
    const struct node *node = children->node;
    const struct tree *tree = node->tree;
    if (node->placed[node->depth] || children->needs_missing_kind)
        return list_one_by_one(children, span, unit);
    if (tree_has_one_spelling_each(tree) && !children->limits_length)
        return list_in_stock(node->stock.kind, span, unit);
    /* Few of a large pool may fit, and then most must not be looked at. */
    return tree->spellings <= ROW_MAX_LINES ? list_by_length(children, span, unit)
                                            : list_one_by_one(children, span, unit);
}

static bool give_rows(struct row_walker *walker, struct children *children, struct span span) {
    struct row *row = &walker->row;
    while (span.first < span.end) {
        if (children->end > ROW_MAX_LINES)
            span.first = children_next(children, span.first);
        const uint32_t end =
            MIN(span.first / ROW_MAX_LINES * ROW_MAX_LINES + ROW_MAX_LINES, span.end);
        row->lines = list_row(children, (struct span){span.first, end}, row->unit);
        if (row->lines && !walker->consumer.take(walker->consumer.self, row))
            return false;
        span.first = end;
    }
    return true;
}

/* ---- The last two places of a small tree, where nearly all of the time goes. The spellings that
 * may come next are a set of bits there, so those that may not are never looked at. */

static bool has_few_spellings(const struct tree *tree) {
    return tree->spellings <= FEW_SPELLINGS && tree->longest < FEW_LENGTHS &&
           tree_has_one_spelling_each(tree);
}

static void list_few_spellings(struct row_walker *walker, const struct tree *tree) {
    for (uint32_t s = 0; s < tree->spellings; s++)
        walker->unit_of[s] = row_unit(s, tree->spelling[s].width);
    if (!tree->rules->limits_length)
        return;
    memset(walker->shorter_than, 0, sizeof walker->shorter_than);
    for (uint32_t s = 0; s < tree->spellings; s++)
        walker->shorter_than[tree->spelling[s].length + 1] |= (uint64_t)1 << s;
    for (size_t length = 1; length <= FEW_LENGTHS; length++)
        walker->shorter_than[length] |= walker->shorter_than[length - 1];
}

/* Those that could be next, with so many more to follow. */
static uint64_t of_fitting_length(const struct row_walker *walker, int64_t later_places) {
    const struct node *node = walker->node;
    if (!node->is_windowed)
        return UINT64_MAX;
    const struct window window = node_window(node);
    const int64_t least = window.least - later_places * node->tree->longest;
    const int64_t end = window.most - later_places * node->tree->shortest + 1;
    return walker->shorter_than[MIN(MAX(end, 0), FEW_LENGTHS)] &
           ~walker->shorter_than[MIN(MAX(least, 0), FEW_LENGTHS)];
}

/* Both places are free, and no unit is missing. A row that turns out empty costs less than a count.
 */
static bool walk_last_two(struct row_walker *walker, struct span span) {
    struct node *node = walker->node;
    const struct kind *kind = node->stock.kind;
    struct row *row = &walker->row;
    assert(span.first < span.end && span.end && span.end <= FEW_SPELLINGS);
    uint64_t in_stock = 0;
    for (unsigned k = 0; k < node->stock.kinds; k++)
        in_stock |= (uint64_t)(kind[k].count != 0) << k;
    const uint64_t in_span =
        (UINT64_MAX >> (FEW_SPELLINGS - span.end)) & (UINT64_MAX << span.first);
    for (uint64_t firsts = in_stock & in_span & of_fitting_length(walker, 1); firsts;
         firsts &= firsts - 1) {
        const unsigned first = (unsigned)__builtin_ctzll(firsts);
        node_enter(node, first);
        uint64_t lasts =
            in_stock & ~((uint64_t)!kind[first].count << first) & of_fitting_length(walker, 0);
        unsigned lines = 0;
        for (; lasts; lasts &= lasts - 1)
            row->unit[lines++] = walker->unit_of[__builtin_ctzll(lasts)];
        row->lines = lines;
        if (lines && !walker->consumer.take(walker->consumer.self, row))
            return false;
        node_leave(node);
    }
    return true;
}

/* ---- Walking */

/* The depth is at most WORD_MAX_UNITS. NOLINTNEXTLINE(misc-no-recursion) */
static bool walk(struct row_walker *walker, struct span span) {
    struct node *node = walker->node;
    if (node->depth + 1 == walker->row_depth && walker->has_few_spellings && !node->missing &&
        node->stock.take == 2)
        return walk_last_two(walker, span);
    struct children children;
    children_start(&children, node);
    if (node->depth == walker->row_depth)
        return give_rows(walker, &children, span);
    for (uint32_t s = children_next(&children, span.first); s < span.end;
         s = children_next(&children, s + 1)) {
        node_enter(node, s);
        if (!walk(walker, (struct span){0, children.end}) || node->has_failed)
            return false;
        node_leave(node);
    }
    return true;
}

bool row_walk(struct row_walker *walker, const struct piece *piece, const uint8_t *labels,
              struct row_consumer consumer, struct error *error) {
    struct span span;
    struct node *node = piece_reader_open(walker->reader, piece, labels, &span, error);
    if (!node)
        return false;
    unsigned depth = node->section.take - 1;
    while (depth > node->depth && node_has_only_child(node, depth))
        depth--;
    uint8_t *end = node_spell_ending(node, depth + 1, walker->ending);
    *end++ = piece->is_ruled ? '\n' : labels[piece->label_count - 1];

    walker->has_few_spellings = has_few_spellings(node->tree);
    if (walker->has_few_spellings)
        list_few_spellings(walker, node->tree);
    walker->node = node;
    walker->consumer = consumer;
    walker->row_depth = depth;
    walker->row.node = node;
    walker->row.piece_depth = node->depth;
    walker->row.ending = (struct bytes){walker->ending, (size_t)(end - walker->ending)};
    walk(walker, span);
    return node_check(node, error);
}
