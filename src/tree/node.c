#include "tree/node.h"

#include "tree/groups.h"

#include <stdlib.h>

void node_init(struct node *node, const struct stop *stop) {
    memset(node, 0, offsetof(struct node, path));
    node->stop = stop;
    error_clear(&node->failure);
}

static bool load_stock(struct node *node, const struct tree *tree) {
    struct kind *kind = node->few_kinds;
    if (tree->kinds > WORD_MAX_UNITS) {
        free(node->many_kinds);
        kind = node->many_kinds = malloc(tree->kinds * sizeof *kind);
        if (!kind)
            return false;
    }
    for (uint32_t k = 0; k < tree->kinds; k++)
        kind[k] = (struct kind){(uint16_t)tree_count(tree, k), tree->kind[k].width};
    node->stock = (struct stock){kind, tree->kinds, tree->units, 0};
    return true;
}

/* Counts uses of a required kind as missing, or with -1 one as missing no longer. */
static void add_missing(struct node *node, uint32_t kind, int times) {
    struct tier storage;
    const struct tiers tiers = tiers_of(node->tree, kind, &storage);
    node->missing += (unsigned)times;
    node->missing_length.least += times * (int64_t)tiers.tier[0].length;
    node->missing_length.most += times * (int64_t)tiers.tier[tiers.count - 1].length;
}

bool node_load(struct node *node, const struct tree *tree) {
    if (node->has_places)
        memset(node->placed, 0, node->section.take * sizeof *node->placed);
    node->loads++;
    node->tree = tree;
    node->has_places = tree->rules->demands;
    node->is_ordered = tree->rules->order != ANY_ORDER;
    node->section.take = 0;
    node->depth = node->touched_kinds = 0;
    node->missing = 0;
    node->missing_length = (struct length_limits){0};
    for (unsigned i = 0; i < tree->demanded_kinds; i++)
        if (tree->role[tree->demanded_kind[i]] & ROLE_REQUIRED)
            add_missing(node, tree->demanded_kind[i], tree->required_uses[tree->demanded_kind[i]]);
    node->stock_length = (int64_t)tree->total_length;
    node->stock_bytes = (int64_t)tree->total_bytes;
    return load_stock(node, tree);
}

/* ---- The stock */

static inline void draw(struct node *node, struct spelling spelling) {
    if (node->missing && node_misses(node, spelling.kind))
        add_missing(node, spelling.kind, -1);
    if (!node_has_touched(node, spelling.kind))
        node->touched_kind[node->touched_kinds++] = spelling.kind;
    stock_draw(&node->stock, spelling.kind);
    node->stock_length -= spelling.length;
    node->stock_bytes -= spelling.width;
}

/* Undoes the last draw. */
static inline void put_back(struct node *node, struct spelling spelling) {
    stock_put_back(&node->stock, spelling.kind);
    node->stock_length += spelling.length;
    node->stock_bytes += spelling.width;
    if (node_misses(node, spelling.kind))
        add_missing(node, spelling.kind, 1);
    node->touched_kinds -= !node_has_touched(node, spelling.kind);
}

/* ---- Opening a section */

static struct spelling placed_spelling(const struct node *node, unsigned depth) {
    return node->tree->spelling[first_spelling(node->tree, node->placed[depth] - 1)];
}

static bool is_choice(const struct node *node, unsigned depth) {
    return node->tree->role[node->placed[depth] - 1] & ROLE_SPELLED;
}

static void clear_places(struct node *node) {
    for (unsigned depth = node->section.take; depth--;) {
        if (node->placed[depth])
            put_back(node, placed_spelling(node, depth));
        node->placed[depth] = FREE_PLACE;
    }
}

/* Even if it cuts the section, the places that it leaves filled have been drawn from the stock. */
static enum cut fill_places(struct node *node) {
    const struct tree *tree = node->tree;
    const int take = (int)node->section.take;
    enum cut cut = CUT_NONE;
    for (unsigned i = 0; i < tree->rules->demands; i++) {
        const int place = tree->rules->demand[i].place,
                  depth = place > 0 ? place - 1 : take + place;
        const uint32_t placed = tree->kind_of_demand[i] + 1;
        if (!demand_has_place(&tree->rules->demand[i]))
            continue;
        if (depth < 0 || depth >= take)
            cut = CUT_BY_PLACE_OUTSIDE;
        else if (node->placed[depth] && node->placed[depth] != placed)
            cut = cut ? cut : CUT_BY_SHARED_PLACE;
        else
            node->placed[depth] = placed;
    }
    for (unsigned depth = 0; depth < node->section.take; depth++) {
        if (node->placed[depth] && !node->stock.kind[node->placed[depth] - 1].count) {
            node->placed[depth] = FREE_PLACE;
            cut = cut ? cut : CUT_BY_UNIT_PLACED_TOO_OFTEN;
        }
        if (!node->placed[depth])
            continue;
        const struct spelling spelling = placed_spelling(node, depth);
        draw(node, spelling);
        node->choices += is_choice(node, depth);
        node->known_length += is_choice(node, depth) ? 0 : spelling.length;
        node->known_bytes += is_choice(node, depth) ? 0 : spelling.width;
    }
    return cut;
}

static bool has_required_units(const struct tree *tree) {
    for (const uint32_t *kind = tree->demanded_kind;
         kind < tree->demanded_kind + tree->demanded_kinds; kind++)
        if (tree->required_uses[*kind] > tree_count(tree, *kind))
            return false;
    return true;
}

enum cut node_open(struct node *node, const struct section *section) {
    const struct line_rules *rules = node->tree->rules;
    const struct affix prefix = rules->prefixes.each[section->prefix];
    const struct affix join = rules->joins.each[section->join];
    const struct affix suffix = rules->suffixes.each[section->suffix];
    const unsigned joins = section->take - 1U;
    node_rewind(node, 0);
    if (rules->demands)
        clear_places(node);

    node->section = *section;
    node->join = join.text;
    node->stock.take = section->take;
    node->choices = 0;
    node->text_bytes = (size_t)(put_bytes(node->text, prefix.text) - node->text);
    node->known_bytes = (int64_t)(prefix.text.size + joins * join.text.size + suffix.text.size);
    node->known_length = prefix.length + joins * join.length + suffix.length;
    const enum cut cut = rules->demands ? fill_places(node) : CUT_NONE;
    if (cut)
        return cut;
    if (!has_required_units(node->tree))
        return CUT_BY_UNIT_REQUIRED_TOO_OFTEN;
    if (node->missing > node->stock.take)
        return CUT_BY_REQUIRE;
    if (node->is_ordered)
        order_open(&node->order, node->tree, section);
    const enum fit fit = rules->limits_length ? node_fit_of_lengths(node) : FIT_ALL;
    node->limits_may_cut = fit != FIT_ALL;
    return fit == FIT_NONE ? CUT_BY_LENGTH : CUT_NONE;
}

/* ---- Moving */

void node_enter(struct node *node, uint32_t spelling) {
    const struct spelling entered = node->tree->spelling[spelling];
    const unsigned depth = node->depth++;
    const bool is_free = !node->placed[depth];
    node->path[depth] = spelling;
    node->count_before[depth] = node->stock.kind[entered.kind].count;
    if (is_free)
        draw(node, entered);
    if (node->is_ordered)
        order_enter(&node->order, node->tree, &node->section, depth, entered.kind);
    if (is_free || is_choice(node, depth)) {
        node->choices -= !is_free;
        node->known_length += entered.length;
        node->known_bytes += entered.width;
    }
    uint8_t *end = put_blocks(node->text + node->text_bytes, tree_text(node->tree, spelling));
    if (!node_is_line(node))
        end = put_bytes(end, node->join);
    node->text_bytes = (size_t)(end - node->text);
}

uint32_t node_leave(struct node *node) {
    const size_t join_bytes = node_is_line(node) ? 0 : node->join.size;
    const unsigned depth = --node->depth;
    const struct spelling left = node->tree->spelling[node->path[depth]];
    const bool is_free = !node->placed[depth];
    node->text_bytes -= left.width + join_bytes;
    if (is_free)
        put_back(node, left);
    if (node->is_ordered)
        order_leave(&node->order, node->tree, depth);
    if (is_free || is_choice(node, depth)) {
        node->choices += !is_free;
        node->known_length -= left.length;
        node->known_bytes -= left.width;
    }
    return node->path[depth];
}

/* ---- What is left */

uint32_t node_next_left(const struct node *node, uint32_t from, uint32_t end) {
    const struct tree *tree = node->tree;
    const struct order_state *state = node_order(node);
    if (from >= tree->spellings)
        return tree->spellings;
    const uint32_t least = tree->spelling[from].kind;
    uint32_t kind = MAX(least, state->first);
    while (kind < end && !node->stock.kind[kind].count)
        kind++;
    kind = kind < end ? kind : tree->kinds;
    for (unsigned i = 0; state->loose && i < tree->demanded_kinds; i++) {
        const uint32_t loose = tree->demanded_kind[i];
        if (loose >= least && !is_in_chain(tree, loose) && node->stock.kind[loose].count)
            kind = MIN(kind, loose);
    }
    return kind == least ? from : spellings_before(tree, kind);
}

uint8_t *node_spell_ending(const struct node *node, unsigned depth, uint8_t *out) {
    const struct tree *tree = node->tree;
    for (; depth < node->section.take; depth++) {
        if (depth > node->depth)
            out = put_bytes(out, node->join);
        out = put_bytes(out, tree_text(tree, first_spelling(tree, node->placed[depth] - 1)));
    }
    return put_bytes(out, node_ending(node));
}

enum fit node_fit_of_lengths(const struct node *node) {
    const struct tree *tree = node->tree;
    const int64_t places = (int64_t)node_open_places(node) - node->missing;
    int64_t least = node->missing_length.least + places * tree->shortest;
    int64_t most = node->missing_length.most + places * tree->longest;
    if (tree_has_one_spelling_each(tree) && !tree->rules->repeat) {
        /* A line that leaves few units over has about the length of the whole stock. */
        const int64_t left_over = node->stock.units - node->stock.take;
        least = MAX(least, node->stock_length - left_over * tree->longest);
        most = MIN(most, node->stock_length - left_over * tree->shortest);
    }
    const struct length_limits limits = node_length_limits(node);
    if (least > limits.most || most < limits.least)
        return FIT_NONE;
    return least >= limits.least && most <= limits.most ? FIT_ALL : FIT_UNKNOWN;
}

/* Returns the end of the entries, which are sorted. */
static uint64_t *describe_stock(const struct node *node, enum likeness likeness, uint64_t *out) {
    const bool is_tight = node_is_tight(node);
    size_t entries = 0;
    for (unsigned i = 0; i < node->touched_kinds; i++) {
        const uint32_t kind = node->touched_kind[i];
        const unsigned count = MIN(node->stock.kind[kind].count, node->stock.take);
        /* A kind that cannot run out, or be used at all, is as good as untouched. */
        if ((count == node->stock.take || is_tight) && !(node->tree->role[kind] & ROLE_REQUIRED))
            continue;
        if (node->is_ordered && is_in_chain(node->tree, kind))
            continue;
        /* Those of a required kind are under POOL_MAX_SPELLINGS, and a word's others far above. */
        const uint64_t class = likeness == SAME_TAILS   ? kind
                               : likeness == SAME_BYTES ? class_key(node->tree, kind)
                                                        : line_class_key(node->tree, kind);
        const uint64_t name = class + (uint64_t)node_misses(node, kind) * POOL_MAX_SPELLINGS;
        size_t at = entries++;
        for (; at && out[at - 1] > (name << 16 | count); at--)
            out[at] = out[at - 1];
        out[at] = name << 16 | count;
    }
    return out + entries;
}

/* The same by what is left, which needs no sorting. */
static uint64_t *list_stock(const struct node *node, uint64_t *out) {
    for (uint32_t kind = 0; kind < node->stock.kinds; kind++) {
        const unsigned count = MIN(node->stock.kind[kind].count, node->stock.take);
        *out = (uint64_t)kind << 32 | node_misses(node, kind) << 16 | count;
        out += count != 0;
    }
    return out;
}

/* Any order of the units that are left makes as many lines, and as many bytes. */
static uint64_t *describe_swaps(const struct node *node, enum likeness likeness, uint64_t *out) {
    if (likeness != SAME_TAILS)
        return tree_has_one_spelling_each(node->tree) ? out : describe_stock(node, likeness, out);
    const size_t size = node->stock.take * sizeof *node->order.kind_at;
    out[size / sizeof *out] = 0;
    memcpy(out, node->order.kind_at + node->depth, size);
    return out + DIVIDE_UP(size, sizeof *out);
}

struct bytes node_key(const struct node *node, enum likeness likeness, struct node_key *key) {
    const unsigned places = node->section.take - node->depth;
    const int64_t longest = (int64_t)node_open_places(node) * node->tree->longest;
    const struct length_limits limits =
        node_fit(node) == FIT_ALL ? (struct length_limits){0, longest} : node_length_limits(node);
    memset(key, 0, offsetof(struct node_key, stock));
    key->tag = likeness;
    key->least = (int32_t)MAX(limits.least, 0);
    key->most = (int32_t)MIN(limits.most, longest);
    key->free_places = (uint16_t)node->stock.take;
    key->places = (uint16_t)places;
    key->take = places > node->stock.take ? (uint16_t)node->section.take : 0;
    key->lists_stock = likeness == SAME_TAILS && 2 * node->touched_kinds > node->stock.kinds &&
                       node->stock.kinds < WORD_MAX_UNITS && !node_is_tight(node) &&
                       !node->is_ordered;
    const bool has_swaps = node->tree->rules->order == BY_SWAPS;
    if (node->is_ordered)
        key->order = has_swaps ? node_order(node)->swaps : node_order(node)->first;
    const uint8_t *end =
        (const uint8_t *)(has_swaps          ? describe_swaps(node, likeness, key->stock)
                          : key->lists_stock ? list_stock(node, key->stock)
                                             : describe_stock(node, likeness, key->stock));
    return (struct bytes){(const uint8_t *)key, (size_t)(end - (const uint8_t *)key)};
}
