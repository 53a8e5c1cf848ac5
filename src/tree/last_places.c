#include "tree/last_places.h"

#include <assert.h>

static bool has_few_spellings(const struct tree *tree) {
    return tree->spellings <= FEW_SPELLINGS && tree->longest < FEW_LENGTHS &&
           tree_has_one_spelling_each(tree);
}

bool node_has_wide_limits(const struct node *node) {
    const struct tree *tree = node->tree;
    const struct length_limits limits = node_length_limits(node);
    return has_few_spellings(tree) &&
           limits.most - limits.least >= (int64_t)tree->longest - tree->shortest - 1;
}

void last_places_start(struct last_places *last, struct node *node, struct row *row,
                       struct row_consumer consumer) {
    const struct tree *tree = node->tree;
    last->node = node;
    last->row = row;
    last->consumer = consumer;
    row->has_couples = false;
    last->has_sets = node->limits_may_cut && has_few_spellings(tree) && !node->is_ordered;
    if (!last->has_sets)
        return;
    memset(last->shorter_than, 0, sizeof last->shorter_than);
    for (uint32_t s = 0; s < tree->spellings; s++) {
        last->unit_of[s] = row_unit(s, tree->spelling[s].width);
        last->shorter_than[FEW_LENGTHS + tree->spelling[s].length + 1] |= (uint64_t)1 << s;
    }
    for (size_t i = FEW_LENGTHS + 1; i < LENGTH_OF(last->shorter_than); i++)
        last->shorter_than[i] |= last->shorter_than[i - 1];
    for (size_t i = 0; i < LENGTH_OF(last->listed); i++)
        last->listed[i].spellings = 0;
}

/* No unit is still required, and no place is given from here to the rows' own. */
static bool has_no_demands(const struct last_places *last) {
    const struct node *node = last->node;
    return !node->missing && node->depth + node->stock.take == last->row->depth + 1;
}

void last_places_try_couples(struct last_places *last) {
    const struct node *node = last->node;
    if (!last->has_sets || !has_no_demands(last) || node_fit(node) == FIT_ALL ||
        !couples_suit(last->row))
        return;
    last->row->has_couples = true;
    couples_start(&last->couples, node, last->shorter_than + FEW_LENGTHS);
}

/* Within narrow limits, a child may turn out to have no lines. Just above the rows, finding that
 * out costs less than a count. */
bool last_places_suit(const struct last_places *last) {
    const struct node *node = last->node;
    const unsigned places = node->stock.take;
    if (places < 2 || node->placed[node->depth] || node_is_tight(node) || node->is_ordered)
        return false;
    if (node_fit(node) != FIT_ALL)
        return last->has_sets && has_no_demands(last) &&
               (places <= 2U + last->row->has_couples || node_has_wide_limits(node));
    return places <= LISTED_PLACES && tree_has_one_spelling_each(node->tree) &&
           node->tree->spellings <= ROW_MAX_LINES;
}

/* ---- Moving */

static inline void go_down(struct node *node, uint32_t spelling) {
    node_spell_next(node, node->text_bytes, spelling);
    node->path[node->depth++] = spelling;
    node->stock.kind[spelling].count--;
}

static inline void go_up(struct node *node, uint32_t spelling, unsigned depth, size_t text_bytes) {
    node->text_bytes = text_bytes;
    node->depth = depth;
    node->stock.kind[spelling].count++;
}

static inline bool give_row(struct last_places *last, const uint32_t *unit, unsigned lines) {
    last->row->unit = unit;
    last->row->lines = lines;
    return !lines || last->consumer.take(last->consumer.self, last->row);
}

/* ---- Where every length fits. A child's units are its parent's, less the one that it used up.
 * From one child to the next that gap moves along by one, so a row costs the same at any length.
 * Once the required units need all the free places, they are the only ones. */

static inline void pass_given_places(struct node *node) {
    for (uint32_t placed; (placed = node->placed[node->depth]);) {
        node_spell_next(node, node->text_bytes, placed - 1);
        node->path[node->depth++] = placed - 1;
    }
}

/* Returns how many. */
static unsigned list_missing(const struct node *node, uint32_t *unit) {
    unsigned count = 0;
    for (unsigned i = 0; i < node->tree->demanded_kinds; i++) {
        const uint32_t kind = node->tree->demanded_kind[i];
        unit[count] = row_unit(kind, node->stock.kind[kind].width);
        count += node_misses(node, kind) != 0;
    }
    return count;
}

/* The depth is at most LISTED_PLACES. NOLINTNEXTLINE(misc-no-recursion) */
static bool walk_lists(struct last_places *last, const uint32_t *unit, unsigned count,
                       struct span among, unsigned places, unsigned missing) {
    struct node *node = last->node;
    const size_t text_bytes = node->text_bytes;
    const unsigned depth = node->depth;
    uint32_t *others = last->in_stock[places - 2];
    memcpy(others, unit, among.first * sizeof *unit);
    memcpy(others + among.first, unit + among.first + 1, (count - among.first - 1) * sizeof *unit);
    bool wants_more = true;
    for (unsigned i = among.first; wants_more && i < among.end; i++) {
        const uint32_t spelling = unit_spelling(unit[i]);
        const unsigned still_missing = missing - (missing && node_misses(node, spelling));
        go_down(node, spelling);
        pass_given_places(node);
        const bool is_used_up = !node->stock.kind[spelling].count;
        const uint32_t *rest = is_used_up ? others : unit;
        unsigned left = count - is_used_up;
        if (still_missing == places - 1) {
            left = list_missing(node, last->missing_units[places - 2]);
            rest = last->missing_units[places - 2];
        }
        wants_more = places == 2 ? give_row(last, rest, left)
                                 : walk_lists(last, rest, left, (struct span){0, left}, places - 1,
                                              still_missing);
        go_up(node, spelling, depth, text_bytes);
        others[i] = unit[i];
    }
    return wants_more;
}

static bool walk_every_line(struct last_places *last, struct span span) {
    const struct stock *stock = &last->node->stock;
    uint32_t *unit = last->in_stock[stock->take - 1];
    const unsigned first = list_in_stock(stock->kind, (struct span){0, span.first}, unit);
    const unsigned end = first + list_in_stock(stock->kind, span, unit + first);
    const unsigned count =
        end + list_in_stock(stock->kind, (struct span){span.end, stock->kinds}, unit + end);
    return first == end || walk_lists(last, unit, count, (struct span){first, end}, stock->take,
                                      last->node->missing);
}

/* ---- Where lengths are limited. The spellings that may come next are a set of bits, so those that
 * may not are never looked at. */

/* Of the stock's first so many units, going by length from `length` in steps of `step`. */
static inline int64_t length_of_first(const struct last_places *last, unsigned units,
                                      int64_t length, int64_t step) {
    int64_t sum = 0;
    for (; units; length += step) {
        const unsigned part = MIN(units, last->of_length[length]);
        sum += part * length;
        units -= part;
    }
    return sum;
}

/* The spellings that could be next, with so many more units to follow. */
static inline uint64_t of_fitting_length(const struct last_places *last,
                                         struct length_limits limits, unsigned later) {
    const struct tree *tree = last->node->tree;
    const int64_t least = limits.least - length_of_first(last, later, tree->longest, -1);
    const int64_t end = limits.most - length_of_first(last, later, tree->shortest, 1) + 1;
    const uint64_t *shorter_than = last->shorter_than + FEW_LENGTHS;
    return shorter_than[MIN(MAX(end, 0), FEW_LENGTHS)] &
           ~shorter_than[MIN(MAX(least, 0), FEW_LENGTHS)];
}

/* The same few sets come again and again, so their lists are kept. */
static inline const struct listed_set *list_set(struct last_places *last, uint64_t spellings) {
    struct listed_set *set =
        &last->listed[spellings * 0x9E3779B97F4A7C15 >> (64 - LISTED_SET_BITS)];
    if (set->spellings != spellings) {
        set->spellings = spellings;
        set->lines = list_in_set(spellings, last->unit_of, set->unit);
    }
    return set;
}

static inline uint64_t stock_after(const struct node *node, uint64_t in_stock, unsigned spelling) {
    return in_stock & ~((uint64_t)(node->stock.kind[spelling].count == 1) << spelling);
}

/* With two places left. Rows are short here, so all that they share is done once. */
static bool give_sets(struct last_places *last, uint64_t in_stock, uint64_t next,
                      struct length_limits limits) {
    struct node *node = last->node;
    const size_t text_bytes = node->text_bytes;
    const int64_t least = MIN(MAX(limits.least, 0), 2 * FEW_LENGTHS),
                  end = MIN(MAX(limits.most + 1, 0), 2 * FEW_LENGTHS);
    uint32_t *place = &node->path[node->depth++];
    bool wants_more = true;
    for (; wants_more && next; next &= next - 1) {
        const unsigned spelling = (unsigned)__builtin_ctzll(next);
        const uint64_t *shorter_than =
            last->shorter_than + FEW_LENGTHS - node->tree->spelling[spelling].length;
        const uint64_t spellings =
            stock_after(node, in_stock, spelling) & shorter_than[end] & ~shorter_than[least];
        if (!spellings)
            continue;
        *place = spelling;
        node_spell_next(node, text_bytes, spelling);
        const struct listed_set *set = list_set(last, spellings);
        wants_more = give_row(last, set->unit, set->lines);
    }
    node->depth--;
    node->text_bytes = text_bytes;
    return wants_more;
}

/* The depth is at most WORD_MAX_UNITS. NOLINTNEXTLINE(misc-no-recursion) */
static bool walk_sets(struct last_places *last, uint64_t in_stock, uint64_t among,
                      struct length_limits limits, unsigned places) {
    if (places == 2 && last->row->has_couples)
        return give_row(last, last->couples.row,
                        couples_fill_row(&last->couples, in_stock, limits));
    uint64_t next = in_stock & among & of_fitting_length(last, limits, places - 1);
    if (places == 2)
        return give_sets(last, in_stock, next, limits);
    struct node *node = last->node;
    const size_t text_bytes = node->text_bytes;
    bool wants_more = true;
    for (; wants_more && next; next &= next - 1) {
        const unsigned spelling = (unsigned)__builtin_ctzll(next);
        const int64_t length = node->tree->spelling[spelling].length;
        const struct length_limits left = {limits.least - length, limits.most - length};
        const uint64_t rest = stock_after(node, in_stock, spelling);
        go_down(node, spelling);
        last->of_length[length]--;
        wants_more = walk_sets(last, rest, UINT64_MAX, left, places - 1);
        last->of_length[length]++;
        go_up(node, spelling, node->depth - 1, text_bytes);
    }
    return wants_more;
}

static bool walk_fitting_lines(struct last_places *last, struct span span) {
    const struct node *node = last->node;
    const struct stock *stock = &node->stock;
    assert(span.first < span.end && span.end && span.end <= FEW_SPELLINGS);
    uint64_t in_stock = 0;
    memset(last->of_length, 0, sizeof last->of_length);
    for (unsigned k = 0; k < stock->kinds; k++) {
        in_stock |= (uint64_t)(stock->kind[k].count != 0) << k;
        last->of_length[node->tree->spelling[k].length] += stock->kind[k].count;
    }
    const uint64_t in_span =
        (UINT64_MAX >> (FEW_SPELLINGS - span.end)) & (UINT64_MAX << span.first);
    return walk_sets(last, in_stock, in_span, node_length_limits(node), stock->take);
}

/* A piece that has couples keeps them, even below a node whose lines all fit. */
bool last_places_walk(struct last_places *last, struct span span) {
    return node_fit(last->node) == FIT_ALL && !last->row->has_couples
               ? walk_every_line(last, span)
               : walk_fitting_lines(last, span);
}
