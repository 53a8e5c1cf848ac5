#include "tree/piece_reader.h"

#include "tree/count.h"

#include <stdlib.h>

struct piece_reader {
    /* For a piece with a shape. */
    struct line_rules own_rules;
    struct affix prefix, suffix, join; /* they have no length, so limits are of the units alone */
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
        reader->demand[i] =
            (struct demand){demand[i].place, .kind = demand[i].kind, .times = demand[i].times};
    reader->pool =
        (struct pool){rules->spellings, reader->spelling, word->kind, .text = word->text};
    word->pool = &reader->pool;
    reader->own_rules.demand = reader->demand;
    reader->own_rules.demands = rules->demands;
    reader->own_rules.order = rules->is_in_order ? IN_ORDER : ANY_ORDER;
    reader->own_rules.repeat = rules->may_repeat;
    reader->own_rules.limits_length = rules->most_length != 0;
    reader->own_rules.min_length = rules->least_length;
    reader->own_rules.max_length = rules->most_length;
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
    reader->prefix.text = (struct bytes){labels, piece->prefix_bytes};
    reader->suffix.text = (struct bytes){labels + piece_ending_label(piece), piece->ending_bytes};
    reader->join.text = (struct bytes){labels + join_label, piece->join_bytes};
    reader->own_rules = (struct line_rules){.joins = {&reader->join, 1},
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
