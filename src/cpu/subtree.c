#include "cpu/subtree.h"

void subtree_of_piece(struct subtree *tree, const struct piece *piece) {
    const uint8_t *labels = piece_labels(piece);
    units_of_piece(&tree->rest, piece);
    tree->unit_text = labels + piece->prefix_bytes;
    tree->join = (struct bytes){labels + piece_join_label(piece), piece->join_bytes};
    tree->suffix = (struct bytes){labels + piece_suffix_label(piece), piece->suffix_bytes};
    tree->depth = 0;
    tree->prefix_bytes = piece->prefix_bytes;
    memcpy(tree->prefix, labels, piece->prefix_bytes);
}

static struct bytes unit_of(const struct subtree *tree, unsigned kind) {
    return (struct bytes){tree->unit_text + tree->rest.start[kind], tree->rest.kind[kind].width};
}

void subtree_enter(struct subtree *tree, unsigned kind) {
    tree->path[tree->depth++] = (uint16_t)kind;
    stock_draw(&tree->rest.stock, kind);
    uint8_t *end = put_bytes(tree->prefix + tree->prefix_bytes, unit_of(tree, kind));
    if (tree->rest.stock.take)
        end = put_bytes(end, tree->join);
    tree->prefix_bytes = (size_t)(end - tree->prefix);
}

void subtree_leave(struct subtree *tree) {
    const unsigned kind = tree->path[--tree->depth];
    if (tree->rest.stock.take)
        tree->prefix_bytes -= tree->join.size;
    tree->prefix_bytes -= tree->rest.kind[kind].width;
    stock_put_back(&tree->rest.stock, kind);
}

static struct piece_text text_of(const struct subtree *tree) {
    return (struct piece_text){
        {tree->prefix, tree->prefix_bytes}, tree->join, tree->suffix, tree->unit_text};
}

uint64_t subtree_text_bytes(struct subtree *tree, uint64_t lines) {
    const struct piece_text text = text_of(tree);
    return lines * piece_fixed_bytes(&text, tree->rest.stock.take) +
           stock_text_bytes(&tree->rest.stock, lines);
}

void subtree_to_piece(const struct subtree *tree, uint64_t lines, uint64_t text_bytes,
                      struct piece *piece) {
    const struct piece_text text = text_of(tree);
    piece_write(piece, &tree->rest.stock, &text, (struct extent){lines, text_bytes});
}

void subtree_to_tails(const struct subtree *tree, uint64_t lines, uint64_t text_bytes,
                      struct piece *piece) {
    struct piece_text text = text_of(tree);
    text.prefix.size = 0;
    piece_write(piece, &tree->rest.stock, &text,
                (struct extent){lines, text_bytes - lines * tree->prefix_bytes});
}
