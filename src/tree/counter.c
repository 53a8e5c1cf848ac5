#include "tree/counter.h"

#include "tree/chain_sums.h"
#include "tree/groups.h"

#include <stdlib.h>

/* In products of limbs: a second or two. The manual states it. */
#define MOST_WORK ((uint64_t)2000000000)

/* The series that a counter keeps: of the whole stock, after the path but for its last draw, after
 * that one too, and of the demanded kinds. */
enum { WHOLE, PARENT, CHILD, DEMANDED, SERIES_KEPT };

enum { MOST_DEMAND_STATE = MOST_DEMANDS + WORD_MAX_UNITS };

struct counter {
    bool limits_may_cut;
    struct series_space space;
    struct series series[SERIES_KEPT];
    struct buffer memory;
    const struct tree *tree;
    struct chain_sums chain; /* for an ordered tree; it keeps WHOLE */

    /* How far each series is good. With no columns, it is not good at all. */
    struct series_size whole_size, parent_size, demanded_size;

    const struct series *parent; /* WHOLE, until a draw has changed something */
    unsigned parent_depth;
    uint32_t parent_path[WORD_MAX_UNITS]; /* as kinds */

    size_t demand_state_size;
    uint32_t demand_state[MOST_DEMAND_STATE]; /* that DEMANDED was made for */
};

struct counter *counter_new(bool limits_may_cut, bool with_bytes) {
    struct counter *counter = malloc(sizeof *counter);
    if (!counter)
        return NULL;
    memset(counter, 0, offsetof(struct counter, parent_path));
    counter->limits_may_cut = limits_may_cut;
    counter->space.with_bytes = with_bytes;
    return counter;
}

void counter_free(struct counter *counter) {
    if (!counter)
        return;
    buffer_free(&counter->memory);
    buffer_free(&counter->chain.memory);
    free(counter);
}

void counter_forget(struct counter *counter) {
    counter->whole_size = counter->parent_size = counter->demanded_size = (struct series_size){0};
}

/* ---- Sizes. A column is a length, less that of as many of the shortest spelling. */

static bool covers(struct series_size have, struct series_size need) {
    return have.places >= need.places && have.columns >= need.columns;
}

/* A coefficient is at most spellings^places lines. log2(spellings) is taken as a third of the bits
 * of its cube, which rounds up by less. */
static size_t stride_for(const struct tree *tree, unsigned places) {
    enum {
        LINE_BITS = 22,  /* for bytes: a line has at most 2^10 units of 2^12 */
        SCALE_BITS = 11, /* series_add_kinds() multiplies before it divides by up to 2^10 */
    };
    const uint64_t spellings = tree->spellings;
    const size_t cube_bits = 64 - (size_t)__builtin_clzll(spellings * spellings * spellings);
    return (places * cube_bits / 3 + 1 + LINE_BITS + SCALE_BITS) / 64 + 1;
}

static size_t all_columns(const struct tree *tree, unsigned places) {
    return (size_t)places * (tree->longest - tree->shortest) + 1;
}

/* What any node of so many open places needs. Each swap has a term, which counts all units. */
static struct series_size full_size(const struct tree *tree, unsigned places, bool has_lengths) {
    const struct line_rules *rules = tree->rules;
    const bool has_swaps = rules->order == BY_SWAPS;
    const unsigned units = has_swaps ? tree->kinds : places;
    return (struct series_size){
        MAX(has_swaps ? MIN(rules->max_swaps, units) : places, 1),
        has_lengths ? MIN(all_columns(tree, units), (size_t)rules->max_length + 1) : 1,
        stride_for(tree, units)};
}

size_t counter_memory(const struct tree *tree, unsigned places) {
    return series_memory(full_size(tree, places, tree->rules->limits_length), false, SERIES_KEPT);
}

/* The columns of the node's lines. Some line must be short enough. */
static struct length_limits columns_of(const struct node *node) {
    const struct length_limits limits = node_length_limits(node);
    const int64_t shortest = (int64_t)node_open_places(node) * node->tree->shortest;
    return (struct length_limits){MAX(limits.least - shortest, 0), limits.most - shortest};
}

/* What `places` terms need, for the node and for its siblings, which may be shorter so far. */
static struct series_size size_for(const struct counter *counter, const struct node *node,
                                   unsigned places) {
    const struct tree *tree = node->tree;
    struct series_size size = {MAX(places, 1), 1, 0};
    if (counter->limits_may_cut) {
        const unsigned own =
            node->depth ? tree->spelling[node->path[node->depth - 1]].length : tree->shortest;
        const size_t last = (size_t)columns_of(node).most + own - tree->shortest;
        size.columns = MIN(all_columns(tree, places), last + 1);
    }
    return size;
}

/* A section's root prepares for the word's later sections too, as far as they need this counter. */
static unsigned places_to_prepare(const struct counter *counter, const struct node *node) {
    const struct tree *tree = node->tree;
    const struct line_rules *rules = tree->rules;
    unsigned last_take = node->depth > node->root_depth ? 0 : node->last_take;
    if (counter->limits_may_cut && rules->max_length == LENGTH_UNLIMITED)
        last_take = (unsigned)MIN(last_take, rules->min_length / tree->shortest);
    return node_open_places(node) + last_take - MIN(last_take, node->section.take);
}

/* ---- Series */

static void add_spellings(struct counter *counter, const struct tree *tree, uint32_t kind,
                          uint64_t times) {
    struct tier storage;
    const struct tiers tiers = tiers_of(tree, kind, &storage);
    for (size_t i = 0; i < tiers.count; i++) {
        const struct tier tier = tiers.tier[i];
        series_add_spellings(&counter->space,
                             counter->limits_may_cut ? tier.length - tree->shortest : 0,
                             tier.spellings * times, tier.bytes * times);
    }
}

static void set_spellings(struct counter *counter, const struct tree *tree, uint32_t kind) {
    series_clear_spellings(&counter->space);
    add_spellings(counter, tree, kind, 1);
}

static void work_at(struct counter *counter, struct series_size size) {
    counter->space.size.places = size.places;
    counter->space.size.columns = size.columns;
}

/* The kinds of a word that is no pool are few, and are added one at a time. */
static struct unit_class class_at(const struct tree *tree, uint32_t index) {
    const struct unit_class one_kind = {.kinds = 1, .first_kind = index};
    return tree->groups ? tree->groups->class[index] : one_kind;
}

static void count_whole_stock(struct counter *counter, const struct tree *tree) {
    struct series_space *space = &counter->space;
    const uint32_t classes = tree->groups ? tree->groups->class_count : tree->kinds;
    /* Kinds that cannot run out count as one, which has all their spellings. */
    series_clear_spellings(space);
    for (uint32_t i = 0; i < classes; i++) {
        const struct unit_class class = class_at(tree, i);
        if (!(tree->role[class.first_kind] & ROLE_DEMANDED) &&
            tree_count(tree, class.first_kind) >= space->size.places)
            add_spellings(counter, tree, class.first_kind, class.kinds);
    }
    if (space->powers.term[1].lines.size)
        series_set_endless(space, &counter->series[WHOLE]);
    else
        series_set_empty(&counter->series[WHOLE]);

    for (uint32_t i = 0; i < classes && !space->is_halted; i++) {
        const struct unit_class class = class_at(tree, i);
        const unsigned count = tree_count(tree, class.first_kind);
        if (tree->role[class.first_kind] & ROLE_DEMANDED || count >= space->size.places)
            continue;
        set_spellings(counter, tree, class.first_kind);
        series_add_kinds(space, &counter->series[WHOLE], class.kinds, count,
                         &counter->series[PARENT]);
    }
}

/* For swaps, a link is a place, which has a way to swap for each later one. In a chain, a kind that
 * is demanded is counted elsewhere. */
static void load_link(void *self, uint32_t link) {
    struct counter *counter = self;
    const struct tree *tree = counter->tree;
    series_clear_spellings(&counter->space);
    if (tree->rules->order == BY_SWAPS)
        series_add_spellings(&counter->space, 0, tree->kinds - 1 - link, 0);
    else if (!(tree->role[link] & ROLE_DEMANDED))
        add_spellings(counter, tree, link, 1);
}

static const char *way_out(const struct counter *counter, const struct node *node) {
    if (node->tree->rules->order == BY_SWAPS)
        return counter->limits_may_cut
                   ? "lower --max-swaps, or do without --min-length and --max-length"
                   : "lower --max-swaps";
    return counter->limits_may_cut ? "lower --take, or do without --min-length and --max-length"
           : node->tree->required_kinds ? "lower --take, or use fewer of --require"
                                        : "lower --take";
}

/* Words without filters or spellings take seconds at the worst, and are never refused. */
static bool is_limited(const struct node *node) {
    const struct tree *tree = node->tree;
    return node->depth <= node->root_depth && (tree->groups || rules_filter(tree->rules));
}

static bool need_whole_stock(struct counter *counter, const struct node *node,
                             struct series_size size, struct error *error) {
    const struct tree *tree = node->tree;
    struct series_space *space = &counter->space;
    if (covers(counter->whole_size, size))
        return true;
    size.places = MAX(size.places, counter->whole_size.places);
    size.columns = MAX(size.columns, counter->whole_size.columns);
    size.stride = full_size(tree, size.places, false).stride;
    /* Allow for two counters, with bytes and without, since one call may need both. */
    const size_t needed =
        series_memory(size, true, SERIES_KEPT) + series_memory(size, false, SERIES_KEPT);
    if (is_limited(node) && needed > tree->rules->counting_bytes)
        return fail_input(error, "counting the lines would need --memory=%zuM; %s",
                          needed * COUNTING_MEMORY_PARTS / MIB + 1, way_out(counter, node));

    counter_forget(counter);
    counter->memory.size = 0;
    void *memory =
        buffer_extend(&counter->memory, series_memory(size, space->with_bytes, SERIES_KEPT));
    if (!memory)
        return fail_memory(error);
    space->size = counter->whole_size = size;
    series_lay_out(space, memory, counter->series, SERIES_KEPT);
    counter->tree = tree;
    if (node->is_ordered)
        return chain_sums_start(
                   &counter->chain, space, &counter->series[WHOLE],
                   (struct links){tree->kinds, tree->rules->repeat, load_link, counter}) ||
               fail_memory(error);
    count_whole_stock(counter, tree);
    return true;
}

static uint32_t kind_at(const struct node *node, unsigned depth) {
    return node->tree->spelling[node->path[depth]].kind;
}

/* Takes in the draw at `depth`, and returns whichever of the two series has the result. */
static const struct series *after_draw(struct counter *counter, const struct node *node,
                                       unsigned depth, const struct series *series,
                                       struct series *out, unsigned first) {
    const unsigned count = node->count_before[depth];
    if (node->tree->role[kind_at(node, depth)] & ROLE_DEMANDED ||
        count > counter->space.size.places)
        return series;
    set_spellings(counter, node->tree, kind_at(node, depth));
    series_draw(&counter->space, out, series, count, first);
    return out;
}

static bool parent_leads_to(const struct counter *counter, const struct node *node) {
    for (unsigned depth = 0; depth < counter->parent_depth; depth++)
        if (depth + 1 >= node->depth || counter->parent_path[depth] != kind_at(node, depth))
            return false;
    return true;
}

static void move_to_parent(struct counter *counter, const struct node *node,
                           struct series_size size) {
    if (!covers(counter->parent_size, size) || !parent_leads_to(counter, node)) {
        counter->parent = &counter->series[WHOLE];
        counter->parent_size = counter->whole_size;
        counter->parent_depth = 0;
    }
    work_at(counter, size);
    for (unsigned depth; (depth = counter->parent_depth) + 1 < node->depth;
         counter->parent_depth++) {
        counter->parent =
            after_draw(counter, node, depth, counter->parent, &counter->series[PARENT], 0);
        counter->parent_path[depth] = kind_at(node, depth);
        counter->parent_size = size;
    }
}

/* The kinds that every line goes on to use once, in places that the terms do not count: the choices
 * ahead, those that a chain requires, or all that swaps move. Returns the end. */
static uint32_t *list_choices(const struct node *node, uint32_t *out) {
    const struct tree *tree = node->tree;
    for (unsigned depth = node->depth; node->choices && depth < node->section.take; depth++)
        if (node->placed[depth] && !node_has_only_child(node, depth))
            *out++ = node->placed[depth] - 1;
    for (unsigned i = 0; i < tree->demanded_kinds; i++)
        if (is_in_chain(tree, tree->demanded_kind[i]) && node_misses(node, tree->demanded_kind[i]))
            *out++ = tree->demanded_kind[i];
    if (tree->rules->order == BY_SWAPS && !tree_has_one_spelling_each(tree))
        for (unsigned depth = node->depth; depth < node->section.take; depth++)
            *out++ = node->order.kind_at[depth];
    return out;
}

/* Keeps the count of each demanded kind, and then those choices. True if that is what was there. */
static bool note_demand_state(struct counter *counter, const struct node *node) {
    const struct tree *tree = node->tree;
    uint32_t state[MOST_DEMAND_STATE];
    for (unsigned i = 0; i < tree->demanded_kinds; i++)
        state[i] = node->stock.kind[tree->demanded_kind[i]].count;
    const size_t size = (size_t)(list_choices(node, state + tree->demanded_kinds) - state);
    const bool is_same = counter->demanded_size.columns && counter->demand_state_size == size &&
                         memcmp(counter->demand_state, state, size * sizeof *state) == 0;
    memcpy(counter->demand_state, state, size * sizeof *state);
    counter->demand_state_size = size;
    return is_same;
}

static void need_demanded(struct counter *counter, const struct node *node,
                          struct series_size size) {
    const struct tree *tree = node->tree;
    struct series *demanded = &counter->series[DEMANDED];
    if (note_demand_state(counter, node) && covers(counter->demanded_size, size))
        return;
    counter->demanded_size = size;
    work_at(counter, size);
    series_set_empty(demanded);
    for (size_t i = tree->demanded_kinds; i < counter->demand_state_size; i++) {
        set_spellings(counter, tree, counter->demand_state[i]);
        series_add_choice(&counter->space, demanded);
    }
    for (unsigned i = 0; i < tree->demanded_kinds; i++) {
        const uint32_t kind = tree->demanded_kind[i];
        if (is_in_chain(tree, kind))
            continue;
        set_spellings(counter, tree, kind);
        series_add_kind(&counter->space, demanded, node->stock.kind[kind].count,
                        node_misses(node, kind));
    }
}

static void read_amount(const struct counter *counter, const struct node *node,
                        const struct term *term, struct amount *amount) {
    const struct series_size size = counter->space.size;
    const struct length_limits columns =
        counter->limits_may_cut ? columns_of(node) : (struct length_limits){0, 0};
    const size_t first = (size_t)columns.least, end = MIN((size_t)columns.most + 1, size.columns);
    polynomial_sum(term->lines, size.stride, first, end, &amount->lines);
    polynomial_sum(term->bytes, size.stride, first, end, &amount->bytes);
}

/* Has the space work at so many places. Returns the first term of the others that the demanded
 * kinds can make up to that. */
static unsigned work_for_places(struct counter *counter, unsigned places, size_t columns) {
    work_at(counter, (struct series_size){places, columns, 0});
    return places - MIN(places, counter->series[DEMANDED].last);
}

/* These three give the series of the kinds that are not demanded, as far as it is needed. */
static const struct series *rest_of_stock(struct counter *counter, const struct node *node,
                                          struct series_size size) {
    move_to_parent(counter, node, size);
    const unsigned first = work_for_places(counter, node->stock.take, size.columns);
    return node->depth ? after_draw(counter, node, node->depth - 1, counter->parent,
                                    &counter->series[CHILD], first)
                       : counter->parent;
}

/* The chain's required kinds fill some of its places, and are counted among the choices. If the
 * next place is the chain's too, only the others can mix with the units that stand anywhere. */
static const struct series *rest_of_chain(struct counter *counter, const struct node *node,
                                          uint32_t first_link, struct series_size size) {
    const int next_place = first_link == NO_KIND ? 0 : 1;
    const int required = (int)(counter->demand_state_size - node->tree->demanded_kinds);
    work_at(counter, counter->whole_size);
    const struct series *rest =
        chain_sums_from(&counter->chain, next_place ? first_link : node_order(node)->first);
    const unsigned first =
        work_for_places(counter, node->stock.take - (unsigned)next_place, size.columns);
    series_shift(&counter->space, &counter->series[CHILD], rest, required - next_place, first);
    return &counter->series[CHILD];
}

/* All the units are among the choices, so one term is left: the ways to make the swaps. */
static const struct series *rest_of_swaps(struct counter *counter, const struct node *node,
                                          struct series_size size) {
    work_at(counter, counter->whole_size);
    const struct series *rest = chain_sums_from(&counter->chain, node->depth);
    work_for_places(counter, 0, size.columns);
    series_shift(&counter->space, &counter->series[CHILD], rest, -node_order(node)->swaps, 0);
    return &counter->series[CHILD];
}

bool counter_count(struct counter *counter, const struct node *node, uint32_t first_link,
                   struct amount *amount, struct error *error) {
    struct series_space *space = &counter->space;
    const unsigned places = places_to_prepare(counter, node);
    /* A chain is too long to go over again for a few more columns. */
    const struct series_size prepared = node->is_ordered
                                            ? full_size(node->tree, places, counter->limits_may_cut)
                                            : size_for(counter, node, places);
    const struct series_size size = size_for(counter, node, node_open_places(node));
    space->stop = node->stop;
    space->work_limit = is_limited(node) ? space->work + MOST_WORK : UINT64_MAX;
    if (!need_whole_stock(counter, node, prepared, error))
        return false;
    need_demanded(counter, node, prepared);
    const enum order_rule order = node->tree->rules->order;
    const struct series *others = order == IN_ORDER ? rest_of_chain(counter, node, first_link, size)
                                  : order == BY_SWAPS ? rest_of_swaps(counter, node, size)
                                                      : rest_of_stock(counter, node, size);
    const struct term *term = series_combine(space, &counter->series[DEMANDED], others);
    if (space->is_halted)
        return space->work > space->work_limit
                   ? fail_input(error, "counting the lines would take over 2e9 multiplications; %s",
                                way_out(counter, node))
                   : stop_explain(node->stop, error);
    read_amount(counter, node, term, amount);
    return true;
}
