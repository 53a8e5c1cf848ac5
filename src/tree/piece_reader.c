#include "tree/piece_reader.h"

#include "tree/pieces.h"

#include <stdlib.h>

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
                                              .limits_length = !piece_is_whole(piece),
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
    const bool is_open = piece->is_ruled ? open_ruled(reader, piece, span, error)
                                         : open_plain(reader, piece, labels, error);
    return is_open ? &reader->node : NULL;
}
