#include "tree/pieces.h"

#include "tree/count.h"
#include "tree/groups.h"
#include "tree/last_places.h"

/* ---- Plain pieces */

/* The depth after the last free place, if no place before that is given. */
static unsigned end_of_free_places(const struct node *node) {
    return node->depth + node->stock.take;
}

/* With --repeat, a kind of n spellings is just n kinds. */
static bool lists_spellings_as_kinds(const struct tree *tree) {
    return tree->rules->repeat && !tree_has_one_spelling_each(tree);
}

/* Given places at the end of the line go into the piece's ending, but no others can. */
static bool suits_plain_piece(const struct node *node) {
    const struct tree *tree = node->tree;
    const struct stock *stock = &node->stock;
    if (!tree->plain_text || node->choices || node->is_ordered)
        return false;
    for (unsigned depth = node->depth; depth < end_of_free_places(node); depth++)
        if (node->placed[depth])
            return false;
    if (lists_spellings_as_kinds(tree))
        return (uint64_t)tree->spellings * stock->take <= WORD_MAX_UNITS &&
               tree->total_bytes <= WORD_MAX_BYTES && node_is_unfiltered(node);
    unsigned units = 0;
    for (unsigned k = 0; k < stock->kinds; k++) {
        if (stock->kind[k].count && tree->role[k] & ROLE_SPELLED)
            return false;
        units += MIN(stock->kind[k].count, stock->take);
    }
    return units <= WORD_MAX_UNITS;
}

bool node_is_plain(const struct node *node, uint64_t lines) {
    const struct tree *tree = node->tree;
    if (!node_open_places(node) ||
        (!tree->groups && !tree->rules->repeat && !rules_filter(tree->rules)))
        return true;
    return suits_plain_piece(node) &&
           (node_is_unfiltered(node) || stock_lines(&node->stock) == lines);
}

/* The ending is written after the node's own text, where there is room for it. */
static struct bytes spell_ending(struct node *node, unsigned depth) {
    uint8_t *const start = node->text + node->text_bytes;
    return (struct bytes){start, (size_t)(node_spell_ending(node, depth, start) - start)};
}

void node_to_plain_piece(struct node *node, struct extent extent, struct piece *piece) {
    const struct tree *tree = node->tree;
    struct piece_text text = {{node->text, node->text_bytes},
                              node->join,
                              spell_ending(node, end_of_free_places(node)),
                              tree->plain_text};
    struct stock stock = node->stock;
    struct kind kind[WORD_MAX_UNITS];
    if (stock.take && lists_spellings_as_kinds(tree)) {
        for (uint32_t s = 0; s < tree->spellings; s++)
            kind[s] = (struct kind){WORD_MAX_UNITS, tree->spelling[s].width};
        stock = (struct stock){kind, tree->spellings, tree->spellings * WORD_MAX_UNITS, stock.take};
        text.units = tree->text;
    }
    piece_write(piece, &stock, &text, extent);
}

static uint8_t *put_array(uint8_t *out, const void *data, size_t size) {
    return put_bytes(out, (struct bytes){data, size});
}

/* ---- Ruled pieces. Kinds are numbered afresh, without those that no line will use. */

static unsigned given_uses(const struct node *node, unsigned end, uint32_t kind) {
    unsigned uses = 0;
    for (unsigned depth = node->depth; node->tree->role[kind] & ROLE_DEMANDED && depth < end;
         depth++)
        uses += node->placed[depth] == kind + 1;
    return uses;
}

/* The most uses of a kind in the places up to `end`, whether they are free or given. */
static unsigned most_uses(const struct node *node, unsigned end, uint32_t kind) {
    const bool has_free_place = !node_is_tight(node) || node_misses(node, kind);
    return (has_free_place ? MIN(node->stock.kind[kind].count, node->stock.take) : 0) +
           given_uses(node, end, kind);
}

/* The first spelling from `from` on that a line may use in those places. */
static uint32_t next_in_use(const struct node *node, unsigned end, uint32_t from) {
    const struct tree *tree = node->tree;
    for (;; from++) {
        if (node->is_ordered)
            from = node_next_left(node, from, tree->kinds);
        if (from == tree->spellings || most_uses(node, end, tree->spelling[from].kind))
            return from;
        if (node->is_ordered)
            from = spellings_before(tree, tree->spelling[from].kind + 1) - 1;
    }
}

struct spellings_left node_spellings_left(const struct node *node) {
    const struct tree *tree = node->tree;
    const unsigned end = node_end_of_open_places(node, node->depth);
    const struct spellings_left too_many = {.has_short_rows = node->is_ordered};
    if ((node->is_ordered ? tree->kinds : tree->spellings) > WORD_MAX_UNITS ||
        end - node->depth > TAILS_MAX_PLACES || tree->rules->order == BY_SWAPS)
        return too_many;
    struct spellings_left left = too_many;
    left.has_short_rows |= node->missing || end - node->depth > node->stock.take;
    for (uint32_t s = next_in_use(node, end, 0); s < tree->spellings;
         s = next_in_use(node, end, s + 1)) {
        if (left.count++ == WORD_MAX_UNITS)
            return too_many;
        left.bytes += tree->spelling[s].width;
        left.has_short_rows |= (tree->role[tree->spelling[s].kind] & ROLE_SPELLED) != 0;
    }
    return left;
}

/* A walk that has to count does better in a span, whose tree keeps its counts. */
bool node_may_be_ruled(const struct node *node, struct spellings_left left) {
    return left.count && left.bytes <= WORD_MAX_BYTES && node_may_be_in_span(node) &&
           (!node->is_ordered || node_order(node)->loose <= TAILS_MAX_PLACES) &&
           (left.has_short_rows || node_fit(node) == FIT_ALL || node_has_wide_limits(node));
}

struct ruled_draft {
    unsigned end; /* the depth after the piece's last place */
    unsigned kinds, units;
    struct rules rules;
    uint16_t number[WORD_MAX_UNITS]; /* by the tree's kind: the piece's, from 1 */
    struct kind kind[WORD_MAX_UNITS];
    struct ruled_spelling spelling[WORD_MAX_UNITS];
    uint32_t in_tree[WORD_MAX_UNITS]; /* by spelling: the tree's */
    struct ruled_demand demand[RULED_MAX_DEMANDS];
};

static void list_spellings(const struct node *node, bool has_lengths, struct ruled_draft *draft) {
    const struct tree *tree = node->tree;
    memset(draft->number, 0, tree->kinds * sizeof *draft->number);
    for (uint32_t s = next_in_use(node, draft->end, 0); s < tree->spellings;
         s = next_in_use(node, draft->end, s + 1)) {
        const struct spelling *next = &tree->spelling[s];
        if (!draft->number[next->kind]) {
            const unsigned uses = most_uses(node, draft->end, next->kind);
            draft->kind[draft->kinds] = (struct kind){(uint16_t)uses, next->width};
            draft->number[next->kind] = (uint16_t)++draft->kinds;
            draft->units += uses;
        }
        const uint16_t kind = draft->number[next->kind] - 1;
        draft->kind[kind].width = MIN(draft->kind[kind].width, next->width);
        draft->in_tree[draft->rules.spellings] = s;
        draft->spelling[draft->rules.spellings++] =
            (struct ruled_spelling){kind, next->width, has_lengths ? next->length : 1};
    }
}

/* Returns the length of the units that are given, and have one spelling. */
static unsigned list_demands(const struct node *node, struct ruled_draft *draft) {
    const struct tree *tree = node->tree;
    unsigned length = 0;
    for (unsigned depth = node->depth; depth < draft->end; depth++) {
        if (!node->placed[depth])
            continue;
        const uint32_t kind = node->placed[depth] - 1;
        draft->demand[draft->rules.demands++] =
            (struct ruled_demand){(uint16_t)(depth - node->depth + 1), draft->number[kind] - 1, 1};
        if (node_has_only_child(node, depth))
            length += tree->spelling[first_spelling(tree, kind)].length;
    }
    for (unsigned i = 0; i < tree->demanded_kinds; i++) {
        const uint32_t kind = tree->demanded_kind[i];
        const uint16_t number = draft->number[kind];
        const unsigned uses = node_misses(node, kind) + given_uses(node, draft->end, kind);
        if (node_misses(node, kind))
            draft->demand[draft->rules.demands++] =
                (struct ruled_demand){SOMEWHERE, number - 1, (uint16_t)uses};
        if (number && tree->role[kind] & ROLE_ANYWHERE)
            draft->demand[draft->rules.demands++] = (struct ruled_demand){ANYWHERE, number - 1, 1};
    }
    return length;
}

static void draft_ruled_piece(const struct node *node, struct ruled_draft *draft) {
    const bool has_lengths = node_fit(node) != FIT_ALL;
    memset(draft, 0, offsetof(struct ruled_draft, number));
    draft->end = node_end_of_open_places(node, node->depth);
    draft->rules.is_in_order = node->is_ordered;
    draft->rules.may_repeat = node->is_ordered && node->tree->rules->repeat;
    list_spellings(node, has_lengths, draft);
    const int64_t given_length = list_demands(node, draft);
    if (!has_lengths)
        return;
    const struct length_limits limits = node_length_limits(node);
    draft->rules.least_length = (uint16_t)MAX(limits.least + given_length, 0);
    draft->rules.most_length = (uint16_t)MIN(limits.most + given_length, WORD_MAX_BYTES);
}

void node_to_ruled_piece(struct node *node, struct extent extent, struct piece *piece) {
    const struct tree *tree = node->tree;
    struct ruled_draft draft;
    draft_ruled_piece(node, &draft);
    uint8_t *const rules =
        put_array((uint8_t *)(piece + 1), draft.kind, draft.kinds * sizeof *draft.kind);
    uint8_t *end = put_array(rules, &draft.rules, sizeof draft.rules);
    end = put_array(end, draft.spelling, draft.rules.spellings * sizeof *draft.spelling);
    uint8_t *const labels =
        put_array(end, draft.demand, draft.rules.demands * sizeof *draft.demand);

    const unsigned take = draft.end - node->depth;
    const struct bytes join = {node->join.data, take > 1 ? node->join.size : 0};
    const struct bytes ending = spell_ending(node, draft.end);
    end = put_array(labels, node->text, node->text_bytes);
    for (unsigned i = 0; i < draft.rules.spellings; i++)
        end = put_bytes(end, tree_text(tree, draft.in_tree[i]));
    end = put_bytes(put_bytes(end, join), ending);
    *piece = (struct piece){
        .lines = (uint32_t)extent.lines,
        .text_bytes = (uint32_t)extent.text_bytes,
        .prefix_bytes = (uint32_t)node->text_bytes,
        .ending_bytes = (uint32_t)ending.size,
        .label_count = (uint32_t)(end - labels),
        .take = (uint16_t)take,
        .units = (uint16_t)draft.units,
        .kinds = (uint16_t)draft.kinds,
        .join_bytes = (uint16_t)join.size,
        .rule_bytes = (uint16_t)(labels - rules),
        .form = RULED_PIECE,
        .is_ragged = !node_line_bytes(node),
    };
    node_to_span(node, (struct span){0, tree->spellings}, extent,
                 (struct piece *)ruled_piece_span(piece));
}

/* ---- Spans */

bool node_may_be_in_span(const struct node *node) {
    return !node->limits_may_cut ||
           counter_memory(node->tree, node_open_places(node)) <= PIECE_READER_BYTES / 2;
}

void node_to_span(const struct node *node, struct span span, struct extent extent,
                  struct piece *piece) {
    const struct tree *tree = node->tree;
    const unsigned kinds = tree->groups ? 0 : tree->kinds;
    const struct span_place place = {tree->rules, tree->groups ? tree : NULL, span, node->section,
                                     .depth = (uint16_t)node->depth};
    uint8_t *const labels =
        put_array((uint8_t *)(piece + 1), tree->kind, kinds * sizeof *tree->kind);
    uint8_t *end = put_array(labels, tree->text, kinds_text_bytes(tree->kind, kinds));
    end = put_array(end, &place, sizeof place);
    end = put_array(end, node->path, node->depth * sizeof *node->path);
    *piece = (struct piece){
        .lines = (uint32_t)extent.lines,
        .text_bytes = (uint32_t)extent.text_bytes,
        .form = SPAN_PIECE,
        .is_ragged = true,
        .data_bytes = (uint32_t)(end - labels),
        .kinds = (uint16_t)kinds,
    };
}
