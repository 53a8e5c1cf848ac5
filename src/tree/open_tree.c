#include "tree/open_tree.h"

#include "core/unicode.h"

#include <stdlib.h>

static uint32_t find_equivalent(const struct tree *tree, struct bytes unit, uint32_t from) {
    int32_t wanted_room[NORMAL_ROOM(WORD_MAX_BYTES)], room[NORMAL_ROOM(WORD_MAX_BYTES)];
    const struct bytes wanted = unicode_normalise(unit, NFD, wanted_room);
    while (from < tree->spellings &&
           !bytes_equal(unicode_normalise(tree_text(tree, from), NFD, room), wanted))
        from++;
    return from;
}

uint32_t tree_find(const struct tree *tree, struct bytes unit, enum matching matching,
                   uint32_t from) {
    if (tree->rules->names)
        tree = tree->rules->names;
    if (matching == BY_EQUIVALENCE)
        return tree->rules->may_have_equivalents ? find_equivalent(tree, unit, from)
                                                 : tree->spellings;
    while (from < tree->spellings && !bytes_equal(tree_text(tree, from), unit))
        from++;
    return from;
}

struct totals_of_stock {
    uint64_t length, bytes;
    unsigned shortest, longest, narrowest, widest;
};

static const struct totals_of_stock no_totals = {.shortest = WORD_MAX_BYTES,
                                                 .narrowest = WORD_MAX_BYTES};

static inline void add_to_totals(struct totals_of_stock *totals, struct spelling spelling,
                                 unsigned count) {
    totals->length += (uint64_t)count * spelling.length;
    totals->bytes += (uint64_t)count * spelling.width;
    totals->shortest = MIN(totals->shortest, spelling.length);
    totals->longest = MAX(totals->longest, spelling.length);
    totals->narrowest = MIN(totals->narrowest, spelling.width);
    totals->widest = MAX(totals->widest, spelling.width);
}

static void keep_totals(struct tree *tree, const struct totals_of_stock *totals, unsigned units) {
    tree->units = tree->rules->repeat ? tree->kinds * WORD_MAX_UNITS : units;
    tree->has_repeats = tree->units > tree->kinds;
    tree->total_length = totals->length;
    tree->total_bytes = totals->bytes;
    tree->shortest = totals->shortest;
    tree->longest = totals->longest;
    tree->narrowest = totals->narrowest;
    tree->widest = totals->widest;
}

static void load_word(struct tree *tree, const struct word *word) {
    const struct line_rules *rules = tree->rules;
    const bool counts_characters = rules->limits_length && !rules->length_is_bytes,
               repeat = rules->repeat;
    const unsigned kinds = word->kinds;
    struct totals_of_stock totals = no_totals;
    for (uint32_t k = 0, start = 0; k < kinds; k++) {
        const struct kind kind = word->kind[k];
        const struct bytes unit = {word->text + start, kind.width};
        const struct spelling only = {start, k, kind.width,
                                      (uint16_t)text_length(unit, !counts_characters)};
        tree->own_spelling[k] = only;
        add_to_totals(&totals, only, repeat ? 1 : kind.count);
        start += kind.width;
    }
    keep_totals(tree, &totals, word->units);
    tree->spellings = kinds;
    tree->kind = word->kind;
    tree->spelling = tree->own_spelling;
    tree->text = tree->plain_text = word->text;
    tree->role = tree->own_role;
    tree->required_uses = tree->own_required_uses;
}

static bool load_pool(struct tree *tree, const struct pool *pool) {
    tree->spellings = pool->spellings;
    tree->kind = pool->kind;
    tree->spelling = pool->spelling;
    tree->text = pool->text;
    tree->role = calloc(tree->kinds, 1);
    tree->required_uses = malloc(tree->kinds * sizeof *tree->required_uses);
    if (!tree->role || !tree->required_uses)
        return false;

    struct totals_of_stock totals = no_totals;
    unsigned units = 0;
    size_t plain_bytes = 0;
    for (uint32_t s = 0, next_kind = 0; s < pool->spellings; s++) {
        const unsigned count = pool->kind[pool->spelling[s].kind].count;
        add_to_totals(&totals, pool->spelling[s], tree->rules->repeat ? 1 : count);
        if (pool->spelling[s].kind < next_kind) {
            tree->role[pool->spelling[s].kind] = ROLE_SPELLED;
            continue;
        }
        if (plain_bytes + pool->spelling[s].width <= WORD_MAX_BYTES)
            put_bytes(tree->own_plain_text + plain_bytes, tree_text(tree, s));
        plain_bytes += pool->spelling[s].width;
        units += count;
        next_kind++;
    }
    keep_totals(tree, &totals, units);
    const bool is_small = tree->kinds <= WORD_MAX_UNITS && plain_bytes <= WORD_MAX_BYTES;
    tree->plain_text = is_small ? tree->own_plain_text : NULL;
    return true;
}

/* ---- Demands */

static void give_role(struct tree *tree, uint32_t kind, const struct demand *demand) {
    uint8_t *role = &tree->role[kind];
    if (!(*role & ROLE_DEMANDED)) {
        unsigned at = tree->demanded_kinds++;
        for (; at && tree->demanded_kind[at - 1] > kind; at--)
            tree->demanded_kind[at] = tree->demanded_kind[at - 1];
        tree->demanded_kind[at] = kind;
        tree->required_uses[kind] = 0;
    }
    *role |= ROLE_DEMANDED | (demand->place == ANYWHERE ? ROLE_ANYWHERE : 0);
    if (demand->place != SOMEWHERE)
        return;
    tree->required_kinds += !(*role & ROLE_REQUIRED);
    *role |= ROLE_REQUIRED;
    const unsigned uses = tree->rules->order == IN_ORDER ? 1 : demand->times;
    tree->required_uses[kind] = (uint16_t)MAX(tree->required_uses[kind], uses);
}

static bool check_place(const struct tree *tree, unsigned index, struct error *error) {
    const struct demand *demand = tree->rules->demand;
    for (unsigned i = 0; demand_has_place(&demand[index]) && i < index; i++)
        if (demand[i].place == demand[index].place &&
            tree->kind_of_demand[i] != tree->kind_of_demand[index])
            return refuse_two_units(demand[i].place, error);
    return true;
}

static uint32_t spellings_of(const struct tree *tree, uint32_t kind) {
    const struct pool *pool = tree->word->pool;
    return pool && pool->spellings_of_kind ? pool->spellings_of_kind[kind] : 1;
}

/* Of the kinds that match, from a first spelling on: the first with the fewest spellings. In a
 * chain, a unit that is named again is the next by that rule. `kinds` if there is none. */
static uint32_t choose_kind(const struct tree *tree, const struct demand *demand,
                            enum matching matching, uint32_t spelling) {
    const bool is_again = tree->rules->order == IN_ORDER && demand->times > 1;
    const uint32_t last = is_again ? tree->kind_of_demand[demand->earlier] : 0;
    const uint32_t fewest = is_again ? spellings_of(tree, last) : 1;
    uint32_t best = tree->kinds, best_spellings = UINT32_MAX;
    for (; spelling < tree->spellings;
         spelling = tree_find(tree, demand->unit, matching, spelling + 1)) {
        const uint32_t kind = tree->spelling[spelling].kind, spellings = spellings_of(tree, kind);
        if (spellings >= best_spellings || spellings < fewest ||
            (is_again && spellings == fewest && kind <= last))
            continue;
        best = kind;
        best_spellings = spellings;
        if (spellings == fewest)
            break;
    }
    return best;
}

static enum tree_opening find_named(const struct tree *tree, const struct demand *demand,
                                    uint32_t *kind, struct error *error) {
    const struct pool *pool = tree->word->pool;
    for (enum matching matching = BY_BYTES; matching <= BY_EQUIVALENCE; matching++) {
        const uint32_t found = tree_find(tree, demand->unit, matching, 0);
        if (found < tree->spellings) {
            *kind = choose_kind(tree, demand, matching, found);
            return *kind < tree->kinds ? TREE_OPENED : TREE_LACKS_UNIT;
        }
    }
    if (!pool || demand->one_of > pool->one_ofs)
        return TREE_LACKS_UNIT;
    if (demand->one_of) {
        *kind = pool->kind_of_one_of[demand->one_of - 1];
        return TREE_OPENED;
    }
    fail_input(error,
               "--%s: the pool has no unit '%.*s'; name one of its lines or, with --tokens or "
               "--separator, one spelling%s",
               demand_option(demand), (int)demand->unit.size, (const char *)demand->unit.data,
               pool->one_ofs ? "; or the FILE of a --one-of, just as it was given" : "");
    return TREE_FAILED;
}

static enum tree_opening meet_demands(struct tree *tree, const struct stop *stop,
                                      struct error *error) {
    const struct line_rules *rules = tree->rules;
    tree->required_kinds = 0;
    for (unsigned i = 0; i < rules->demands; i++) {
        const struct demand *demand = &rules->demand[i];
        uint32_t *kind = &tree->kind_of_demand[i];
        *kind = demand->kind;
        const enum tree_opening opening =
            demand->unit.size ? find_named(tree, demand, kind, error) : TREE_OPENED;
        if (opening != TREE_OPENED)
            return opening;
        if (demand->unit.size && tree->word->pool &&
            !(check_place(tree, i, error) && stop_check(stop, error)))
            return TREE_FAILED;
        give_role(tree, *kind, demand);
    }
    return TREE_OPENED;
}

/* Of the last word. */
static void forget_demands(struct tree *tree) {
    while (tree->demanded_kinds)
        tree->role[tree->demanded_kind[--tree->demanded_kinds]] = 0;
}

enum tree_opening tree_open(struct tree *tree, const struct word *word,
                            const struct line_rules *rules, const struct stop *stop,
                            struct error *error) {
    tree->rules = rules;
    tree->word = word;
    forget_demands(tree);
    tree->kinds = word->kinds;
    if (!word->pool) {
        load_word(tree, word);
    } else if (!load_pool(tree, word->pool)) {
        fail_memory(error);
        return TREE_FAILED;
    }
    const enum tree_opening opening = meet_demands(tree, stop, error);
    if (opening != TREE_OPENED || !word->pool)
        return opening;
    tree->groups = groups_new(tree, stop, error);
    return tree->groups ? TREE_OPENED : TREE_FAILED;
}

void tree_close(struct tree *tree) {
    forget_demands(tree);
    if (tree->role != tree->own_role) {
        free(tree->role);
        free(tree->required_uses);
    }
    groups_free(tree->groups);
    tree->role = NULL;
    tree->required_uses = NULL;
    tree->groups = NULL;
}

uint64_t tree_widest_line(const struct tree *tree, unsigned take) {
    uint32_t units_of_width[WORD_MAX_BYTES + 1] = {0};
    for (uint32_t k = 0; k < tree->kinds; k++) {
        unsigned widest = 0;
        for (uint32_t s = first_spelling(tree, k); s < tree->spellings; s = next_spelling(tree, s))
            widest = MAX(widest, tree->spelling[s].width);
        units_of_width[widest] += tree_count(tree, k);
    }
    uint64_t bytes = 0;
    for (unsigned width = tree->widest; width && take; width--) {
        const unsigned taken = MIN(take, units_of_width[width]);
        bytes += (uint64_t)taken * width;
        take -= taken;
    }
    return bytes;
}
