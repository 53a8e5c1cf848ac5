#include "tree/pieces.h"

#include "tree/counter.h"
#include "tree/groups.h"
#include "tree/last_places.h"

#include "tree/count.h"
#include <assert.h>
#include <stdlib.h>

/* ---- Plain pieces */

/* The depth after the last free place, if no place before that is given. */
static unsigned end_of_free_places(const struct node *node) {
    return node->depth + node->stock.take;
}

/* Given places at the end of the line go into the piece's suffix, but no others can. */
static bool suits_plain_piece(const struct node *node) {
    const struct stock *stock = &node->stock;
    if (!node->tree->plain_text || node->choices)
        return false;
    for (unsigned depth = node->depth; depth < end_of_free_places(node); depth++)
        if (node->placed[depth])
            return false;
    unsigned units = 0;
    for (unsigned k = 0; k < stock->kinds; k++) {
        if (stock->kind[k].count && node->tree->role[k] & ROLE_SPELLED)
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

bool node_may_be_trimmed(const struct node *node) {
    if (!node->limits_may_cut || node->missing || node->stock.take < 2 ||
        !node_has_wide_limits(node))
        return false;
    /* With a unit to spare, so that the limits stay wide even if they are cut short. */
    if (node->known_bytes + (node->stock.take + 1) * (int64_t)node->tree->longest > TRIM_MAX_SIZE)
        return false;
    return suits_plain_piece(node);
}

/* The suffix is written after the node's own text, where there is room for it. */
static struct bytes spell_suffix(struct node *node) {
    uint8_t *const start = node->text + node->text_bytes;
    return (struct bytes){
        start, (size_t)(node_spell_ending(node, end_of_free_places(node), start) - start)};
}

void node_to_plain_piece(struct node *node, struct extent extent, struct piece *piece) {
    const struct piece_text text = {{node->text, node->text_bytes},
                                    node->tree->rules->join,
                                    spell_suffix(node),
                                    node->tree->plain_text};
    piece_write(piece, &node->stock, &text, extent);
}

/* Adds the kinds' lengths to the shape, so that pieces with equal widths but other lengths do not
 * share a stamp. A reader counts them again from the labels. */
static void add_lengths(const struct node *node, struct piece *piece) {
    uint32_t length[FEW_SPELLINGS], *end = length;
    bool differs = false;
    for (unsigned k = 0; k < node->stock.kinds; k++) {
        const struct spelling spelling = node->tree->spelling[k];
        if (!node->stock.kind[k].count)
            continue;
        *end++ = spelling.length;
        differs |= spelling.length != spelling.width;
    }
    if (!differs)
        return;
    uint8_t *const labels = (uint8_t *)piece_labels(piece);
    piece->has_lengths = true;
    memmove((uint8_t *)piece_labels(piece), labels, piece->label_count);
    memcpy(labels, length, (size_t)(end - length) * sizeof *length);
}

void node_to_trimmed_piece(struct node *node, struct extent extent, struct piece *piece) {
    const struct length_limits limits = node_length_limits(node);
    const int64_t known_bytes = node->known_bytes - 1;
    node_to_plain_piece(node, extent, piece);
    add_lengths(node, piece);
    piece->form = TRIMMED_PIECE;
    piece->least_line_size = (uint32_t)(known_bytes + limits.least) & TRIM_MAX_SIZE;
    piece->most_line_size = (uint32_t)MIN(known_bytes + limits.most, TRIM_MAX_SIZE) & TRIM_MAX_SIZE;
}

/* ---- Ruled pieces */

static_assert(sizeof(struct ruling) + WORD_MAX_UNITS * sizeof(uint32_t) + WORD_MAX_BYTES <=
                  LINE_MAX_BYTES,
              "a ruled piece is no larger than a plain one can be");

bool node_may_be_ruled(const struct node *node) {
    return !node->limits_may_cut ||
           counter_memory(node->tree, node_open_places(node)) <= PIECE_READER_BYTES / 2;
}

static uint8_t *put_array(uint8_t *out, const void *data, size_t size) {
    return put_bytes(out, (struct bytes){data, size});
}

void node_to_ruled_piece(const struct node *node, struct span span, struct extent extent,
                         struct piece *piece) {
    const struct tree *tree = node->tree;
    const unsigned kinds = tree->groups ? 0 : tree->kinds;
    const struct ruling ruling = {tree->rules, tree->groups ? tree : NULL, span, node->section,
                                  node->depth};
    uint8_t *const labels =
        put_array((uint8_t *)(piece + 1), tree->kind, kinds * sizeof *tree->kind);
    uint8_t *end = put_array(labels, tree->text, kinds_text_bytes(tree->kind, kinds));
    end = put_array(end, &ruling, sizeof ruling);
    end = put_array(end, node->path, node->depth * sizeof *node->path);
    *piece = (struct piece){
        .lines = (uint32_t)extent.lines,
        .text_bytes = (uint32_t)extent.text_bytes,
        .form = RULED_PIECE,
        .data_bytes = (uint32_t)(end - labels),
        .kinds = (uint16_t)kinds,
    };
}

struct piece_reader {
    struct line_rules plain_rules;
    struct bytes prefix, suffix;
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
    if (reader)
        node_destroy(&reader->node);
    free(reader);
}

static bool load_word(struct piece_reader *reader, const struct piece *piece, struct bytes text,
                      const struct line_rules *rules, struct error *error) {
    struct word *word = &reader->word;
    word->kinds = piece->kinds;
    memcpy(word->kind, piece_kinds(piece), piece->kinds * sizeof *word->kind);
    put_bytes(word->text, text);
    word->units = 0;
    for (unsigned k = 0; k < word->kinds; k++)
        word->units += word->kind[k].count;
    return tree_open(&reader->tree, word, rules, reader->node.stop, error) == TREE_OPENED &&
           (node_load(&reader->node, &reader->tree) || fail_memory(error));
}

static int64_t bytes_past_length(struct bytes text) {
    return (int64_t)(text.size - text_length(text, false));
}

/* A plain piece is the whole tree of a word, under rules that say no more than it does. */
static bool open_plain(struct piece_reader *reader, const struct piece *piece,
                       const uint8_t *labels, struct error *error) {
    const uint32_t join_label = piece_join_label(piece);
    reader->prefix = (struct bytes){labels, piece->prefix_bytes};
    reader->suffix = (struct bytes){labels + piece_suffix_label(piece), piece->suffix_bytes};
    const struct bytes join = {labels + join_label, piece->join_bytes};
    const int64_t uncounted = piece->has_lengths ? bytes_past_length(reader->prefix) +
                                                       bytes_past_length(reader->suffix) +
                                                       (piece->take - 1) * bytes_past_length(join)
                                                 : 0;
    reader->plain_rules = (struct line_rules){.join = join,
                                              .prefixes = {&reader->prefix, 1},
                                              .suffixes = {&reader->suffix, 1},
                                              .limits_length = !piece_is_plain(piece),
                                              .length_is_bytes = !piece->has_lengths,
                                              .min_length = piece->least_line_size - uncounted,
                                              .max_length = piece->most_line_size - uncounted};
    const struct bytes text = {labels + piece->prefix_bytes, join_label - piece->prefix_bytes};
    if (!load_word(reader, piece, text, &reader->plain_rules, error))
        return false;
    node_open(&reader->node, &(struct section){.take = piece->take});
    return true;
}

/* What the node has counted stays good for as long as its word does. */
static bool load_ruled(struct piece_reader *reader, const struct piece *piece, struct bytes text,
                       const struct ruling *ruling, struct error *error) {
    const struct word *word = &reader->word;
    if (ruling->pool_tree)
        return reader->node.tree == ruling->pool_tree ||
               node_load(&reader->node, ruling->pool_tree) || fail_memory(error);
    return (reader->tree.rules == ruling->rules && word->kinds == piece->kinds &&
            memcmp(word->kind, piece_kinds(piece), piece->kinds * sizeof *word->kind) == 0 &&
            memcmp(word->text, text.data, text.size) == 0) ||
           load_word(reader, piece, text, ruling->rules, error);
}

static bool open_ruled(struct piece_reader *reader, const struct piece *piece, struct span *span,
                       struct error *error) {
    const struct bytes text = {piece_labels(piece),
                               kinds_text_bytes(piece_kinds(piece), piece->kinds)};
    const uint8_t *path = text.data + text.size + sizeof(struct ruling);
    struct ruling ruling;
    memcpy(&ruling, text.data + text.size, sizeof ruling);
    if (!load_ruled(reader, piece, text, &ruling, error))
        return false;
    node_open(&reader->node, &ruling.section);
    for (size_t depth = 0; depth < ruling.depth; depth++) {
        uint32_t spelling;
        memcpy(&spelling, path + depth * sizeof spelling, sizeof spelling);
        node_enter(&reader->node, spelling);
    }
    *span = ruling.span;
    return true;
}

struct node *piece_reader_open(struct piece_reader *reader, const struct piece *piece,
                               const uint8_t *labels, struct span *span, struct error *error) {
    *span = (struct span){0, piece->kinds};
    const bool is_open = piece_is_ruled(piece) ? open_ruled(reader, piece, span, error)
                                               : open_plain(reader, piece, labels, error);
    return is_open ? &reader->node : NULL;
}
