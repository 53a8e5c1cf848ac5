#include "tree/pieces.h"

#include "tree/count.h"
#include "tree/groups.h"
#include "tree/last_places.h"
#include "tree/tails.h"

#include <assert.h>
#include <stdlib.h>

/* ---- Plain pieces */

/* The depth after the last free place, if no place before that is given. */
static unsigned end_of_free_places(const struct node *node) {
    return node->depth + node->stock.take;
}

/* With --repeat, a kind of n spellings is just n kinds. */
static bool lists_spellings_as_kinds(const struct tree *tree) {
    return tree->rules->repeat && !tree_has_one_spelling_each(tree);
}

/* Given places at the end of the line go into the piece's suffix, but no others can. */
static bool suits_plain_piece(const struct node *node) {
    const struct tree *tree = node->tree;
    const struct stock *stock = &node->stock;
    if (!tree->plain_text || node->choices)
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

/* The suffix is written after the node's own text, where there is room for it. */
static struct bytes spell_suffix(struct node *node, unsigned depth) {
    uint8_t *const start = node->text + node->text_bytes;
    return (struct bytes){start, (size_t)(node_spell_ending(node, depth, start) - start)};
}

void node_to_plain_piece(struct node *node, struct extent extent, struct piece *piece) {
    const struct tree *tree = node->tree;
    struct piece_text text = {{node->text, node->text_bytes},
                              tree->rules->join,
                              spell_suffix(node, end_of_free_places(node)),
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

struct ruled_spelling {
    uint16_t kind, width, length; /* the length is 1 unless limits may cut */
};

struct ruled_demand {
    uint16_t place, kind; /* the place is from 1, or ANYWHERE */
};

/* The spellings and then the demands follow this. */
struct rules {
    uint16_t least_length, most_length; /* of the units; both 0 if no limit cuts */
    uint16_t spellings, demands;
};

enum { RULED_MAX_DEMANDS = 2 * TAILS_MAX_PLACES };

static_assert(sizeof(struct rules) + WORD_MAX_UNITS * sizeof(struct ruled_spelling) +
                      RULED_MAX_DEMANDS * sizeof(struct ruled_demand) + sizeof(uint32_t) <=
                  RULES_MAX_BYTES,
              "a shape has room for its rules");

/* The most uses of a kind in the places up to `end`, whether they are free or given. */
static unsigned most_uses(const struct node *node, unsigned end, uint32_t kind) {
    const bool has_free_place = !node_is_tight(node) || node_misses(node, kind);
    unsigned uses = has_free_place ? MIN(node->stock.kind[kind].count, node->stock.take) : 0;
    for (unsigned depth = node->depth; node->tree->role[kind] & ROLE_DEMANDED && depth < end;
         depth++)
        uses += node->placed[depth] == kind + 1;
    return uses;
}

struct spellings_left node_spellings_left(const struct node *node) {
    const struct tree *tree = node->tree;
    const unsigned end = node_end_of_open_places(node, node->depth);
    struct spellings_left left = {0};
    if (tree->spellings > WORD_MAX_UNITS || end - node->depth > TAILS_MAX_PLACES)
        return left;
    left.has_short_rows = node->missing || end - node->depth > node->stock.take;
    for (uint32_t s = 0; s < tree->spellings; s++) {
        if (!most_uses(node, end, tree->spelling[s].kind))
            continue;
        left.count++;
        left.bytes += tree->spelling[s].width;
        left.has_short_rows |= (tree->role[tree->spelling[s].kind] & ROLE_SPELLED) != 0;
    }
    return left;
}

/* A walk that has to count does better in a span, whose tree keeps its counts. */
bool node_may_be_ruled(const struct node *node, struct spellings_left left) {
    return left.count && left.bytes <= WORD_MAX_BYTES && node_may_be_in_span(node) &&
           (left.has_short_rows || node_fit(node) == FIT_ALL || node_has_wide_limits(node));
}

struct ruled_draft {
    unsigned end; /* the depth after the piece's last place */
    unsigned kinds, units;
    struct rules rules;
    uint16_t number[WORD_MAX_UNITS]; /* by the tree's kind: the piece's, from 1 */
    struct kind kind[WORD_MAX_UNITS];
    struct ruled_spelling spelling[WORD_MAX_UNITS];
    struct ruled_demand demand[RULED_MAX_DEMANDS];
};

static void list_spellings(const struct node *node, bool has_lengths, struct ruled_draft *draft) {
    const struct tree *tree = node->tree;
    memset(draft->number, 0, tree->kinds * sizeof *draft->number);
    for (const struct spelling *next = tree->spelling; next < tree->spelling + tree->spellings;
         next++) {
        const unsigned uses = most_uses(node, draft->end, next->kind);
        if (!uses)
            continue;
        if (!draft->number[next->kind]) {
            draft->kind[draft->kinds] = (struct kind){(uint16_t)uses, next->width};
            draft->number[next->kind] = (uint16_t)++draft->kinds;
            draft->units += uses;
        }
        const uint16_t kind = draft->number[next->kind] - 1;
        draft->kind[kind].width = MIN(draft->kind[kind].width, next->width);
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
            (struct ruled_demand){(uint16_t)(depth - node->depth + 1), draft->number[kind] - 1};
        if (node_has_only_child(node, depth))
            length += tree->spelling[first_spelling(tree, kind)].length;
    }
    for (unsigned i = 0; i < tree->demanded_kinds; i++)
        if (node_misses(node, tree->demanded_kind[i]))
            draft->demand[draft->rules.demands++] =
                (struct ruled_demand){ANYWHERE, draft->number[tree->demanded_kind[i]] - 1};
    return length;
}

static void draft_ruled_piece(const struct node *node, struct ruled_draft *draft) {
    const bool has_lengths = node_fit(node) != FIT_ALL;
    memset(draft, 0, offsetof(struct ruled_draft, number));
    draft->end = node_end_of_open_places(node, node->depth);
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
    const struct bytes join = {tree->rules->join.data, take > 1 ? tree->rules->join.size : 0};
    const struct bytes suffix = spell_suffix(node, draft.end);
    end = put_array(labels, node->text, node->text_bytes);
    for (uint32_t s = 0; s < tree->spellings; s++)
        if (draft.number[tree->spelling[s].kind])
            end = put_bytes(end, tree_text(tree, s));
    end = put_bytes(put_bytes(end, join), suffix);
    *end++ = '\n';
    *piece = (struct piece){
        .lines = (uint32_t)extent.lines,
        .text_bytes = (uint32_t)extent.text_bytes,
        .prefix_bytes = (uint32_t)node->text_bytes,
        .suffix_bytes = (uint32_t)suffix.size,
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

struct span_place {
    const struct line_rules *rules;
    const struct tree *pool_tree; /* or NULL */
    struct span span;
    struct section section;
    unsigned depth;
};

static_assert(sizeof(struct span_place) + WORD_MAX_UNITS * sizeof(uint32_t) + WORD_MAX_BYTES <=
                  LINE_MAX_BYTES,
              "a span is no larger than a plain piece can be");

bool node_may_be_in_span(const struct node *node) {
    return !node->limits_may_cut ||
           counter_memory(node->tree, node_open_places(node)) <= PIECE_READER_BYTES / 2;
}

void node_to_span(const struct node *node, struct span span, struct extent extent,
                  struct piece *piece) {
    const struct tree *tree = node->tree;
    const unsigned kinds = tree->groups ? 0 : tree->kinds;
    const struct span_place place = {tree->rules, tree->groups ? tree : NULL, span, node->section,
                                     node->depth};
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

/* ---- Reading */

struct piece_reader {
    /* For a piece with a shape. */
    struct line_rules own_rules;
    struct bytes prefix, suffix;
    struct pool pool;
    struct spelling spelling[WORD_MAX_UNITS];
    struct demand demand[RULED_MAX_DEMANDS];

    struct word word;
    struct tree tree;
    struct node node;
};

struct piece_reader *piece_reader_new(const struct stop *stop) {
    struct piece_reader *reader = calloc(1, sizeof *reader);
    if (reader)
        node_init(&reader->node, stop);
    return reader;
}

void piece_reader_free(struct piece_reader *reader) {
    if (!reader)
        return;
    node_destroy(&reader->node);
    tree_close(&reader->tree);
    free(reader);
}

/* The affixes and the join count as their bytes, whatever the job's rules say of them. */
static void load_limits(struct line_rules *own, const struct piece *piece, struct rules rules) {
    const int64_t fixed =
        piece->prefix_bytes + (piece->take - 1U) * piece->join_bytes + piece->suffix_bytes;
    own->limits_length = rules.most_length != 0;
    own->min_length = fixed + rules.least_length;
    own->max_length = fixed + rules.most_length;
}

/* Makes the reader's word a pool, and adds to its own rules. */
static void load_rules(struct piece_reader *reader, const struct piece *piece) {
    const struct rules *rules = (const struct rules *)(piece_kinds(piece) + piece->kinds);
    const struct ruled_spelling *spelling = (const struct ruled_spelling *)(rules + 1);
    const struct ruled_demand *demand = (const struct ruled_demand *)(spelling + rules->spellings);
    struct word *word = &reader->word;
    for (uint32_t s = 0, start = 0; s < rules->spellings; start += spelling[s++].width)
        reader->spelling[s] =
            (struct spelling){start, spelling[s].kind, spelling[s].width, spelling[s].length};
    for (unsigned i = 0; i < rules->demands; i++)
        reader->demand[i] = (struct demand){demand[i].place, .kind = demand[i].kind};
    reader->pool = (struct pool){rules->spellings, reader->spelling, word->kind, word->text};
    word->pool = &reader->pool;
    reader->own_rules.demand = reader->demand;
    reader->own_rules.demands = rules->demands;
    load_limits(&reader->own_rules, piece, *rules);
}

static bool load_word(struct piece_reader *reader, const struct piece *piece, struct bytes text,
                      const struct line_rules *rules, struct error *error) {
    struct word *word = &reader->word;
    tree_close(&reader->tree);
    word->pool = NULL;
    word->kinds = piece->kinds;
    memcpy(word->kind, piece_kinds(piece), piece->kinds * sizeof *word->kind);
    put_bytes(word->text, text);
    word->units = 0;
    for (unsigned k = 0; k < word->kinds; k++)
        word->units += word->kind[k].count;
    if (piece->form == RULED_PIECE)
        load_rules(reader, piece);
    return tree_open(&reader->tree, word, rules, reader->node.stop, error) == TREE_OPENED &&
           (node_load(&reader->node, &reader->tree) || fail_memory(error));
}

/* A piece with a shape is the whole tree of a word, under rules that say no more than it does. */
static bool open_shape(struct piece_reader *reader, const struct piece *piece,
                       const uint8_t *labels, struct span *span, struct error *error) {
    const uint32_t join_label = piece_join_label(piece);
    reader->prefix = (struct bytes){labels, piece->prefix_bytes};
    reader->suffix = (struct bytes){labels + piece_suffix_label(piece), piece->suffix_bytes};
    reader->own_rules = (struct line_rules){.join = {labels + join_label, piece->join_bytes},
                                            .prefixes = {&reader->prefix, 1},
                                            .suffixes = {&reader->suffix, 1},
                                            .length_is_bytes = true,
                                            .counting_bytes = PIECE_READER_BYTES};
    const struct bytes text = {labels + piece->prefix_bytes, join_label - piece->prefix_bytes};
    if (!load_word(reader, piece, text, &reader->own_rules, error))
        return false;
    node_open(&reader->node, &(struct section){.take = piece->take});
    *span = (struct span){0, reader->tree.spellings};
    return true;
}

/* What the node has counted stays good for as long as its word does. */
static bool load_span(struct piece_reader *reader, const struct piece *piece, struct bytes text,
                      const struct span_place *place, struct error *error) {
    const struct word *word = &reader->word;
    if (place->pool_tree)
        return reader->node.tree == place->pool_tree ||
               node_load(&reader->node, place->pool_tree) || fail_memory(error);
    return (reader->tree.rules == place->rules && word->kinds == piece->kinds &&
            memcmp(word->kind, piece_kinds(piece), piece->kinds * sizeof *word->kind) == 0 &&
            memcmp(word->text, text.data, text.size) == 0) ||
           load_word(reader, piece, text, place->rules, error);
}

static bool open_span(struct piece_reader *reader, const struct piece *piece, struct span *span,
                      struct error *error) {
    const struct bytes text = {piece_labels(piece),
                               kinds_text_bytes(piece_kinds(piece), piece->kinds)};
    const uint8_t *path = text.data + text.size + sizeof(struct span_place);
    struct span_place place;
    memcpy(&place, text.data + text.size, sizeof place);
    if (!load_span(reader, piece, text, &place, error))
        return false;
    node_open(&reader->node, &place.section);
    for (size_t depth = 0; depth < place.depth; depth++) {
        uint32_t spelling;
        memcpy(&spelling, path + depth * sizeof spelling, sizeof spelling);
        node_enter(&reader->node, spelling);
    }
    *span = place.span;
    return true;
}

struct node *piece_reader_open(struct piece_reader *reader, const struct piece *piece,
                               const uint8_t *labels, struct span *span, struct error *error) {
    const bool is_open = piece_is_span(piece) ? open_span(reader, piece, span, error)
                                              : open_shape(reader, piece, labels, span, error);
    return is_open ? &reader->node : NULL;
}
