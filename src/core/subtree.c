#include "core/subtree.h"

void subtree_of_word(struct subtree *tree, const struct word *word, unsigned take,
                     struct bytes join) {
    units_load(&tree->rest, word->kind, word->kinds, take);
    tree->unit_text = word->text;
    tree->join = join;
    tree->depth = 0;
    tree->prefix_bytes = 0;
}

void subtree_of_piece(struct subtree *tree, const struct piece *piece) {
    const uint8_t *labels = piece_labels(piece);
    units_of_piece(&tree->rest, piece);
    tree->unit_text = labels + piece->prefix_bytes;
    tree->join = (struct bytes){labels + piece_join_label(piece), piece->join_bytes};
    tree->depth = 0;
    tree->prefix_bytes = piece->prefix_bytes;
    memcpy(tree->prefix, labels, piece->prefix_bytes);
}

void subtree_enter(struct subtree *tree, unsigned kind) {
    tree->path[tree->depth++] = (uint16_t)kind;
    stock_draw(&tree->rest.stock, kind);
    uint8_t *end = put_bytes(tree->prefix + tree->prefix_bytes, subtree_unit(tree, kind));
    if (tree->rest.stock.take)
        end = put_bytes(end, tree->join);
    tree->prefix_bytes = (size_t)(end - tree->prefix);
}

unsigned subtree_leave(struct subtree *tree) {
    const unsigned kind = tree->path[--tree->depth];
    if (tree->rest.stock.take)
        tree->prefix_bytes -= tree->join.size;
    tree->prefix_bytes -= tree->rest.kind[kind].width;
    stock_put_back(&tree->rest.stock, kind);
    return kind;
}

size_t subtree_fixed_bytes(const struct subtree *tree) {
    const unsigned take = tree->rest.stock.take;
    return tree->prefix_bytes + (take ? take - 1 : 0) * tree->join.size + 1;
}

uint64_t subtree_text_bytes(struct subtree *tree, uint64_t lines) {
    return lines * subtree_fixed_bytes(tree) + stock_text_bytes(&tree->rest.stock, lines);
}

/* Whatever no line will use is left out, so that equal subtrees get equal records. */
void subtree_to_piece(const struct subtree *tree, uint64_t lines, uint64_t text_bytes,
                      struct piece *piece) {
    const struct stock rest = tree->rest.stock;
    const unsigned kinds = rest.take ? rest.kinds : 0;
    const struct bytes join = {tree->join.data, rest.take > 1 ? tree->join.size : 0};

    struct kind *const first_kind = (struct kind *)(piece + 1), *kind = first_kind;
    for (unsigned k = 0; k < kinds; k++)
        if (rest.kind[k].count)
            *kind++ = rest.kind[k];

    uint8_t *const labels = (uint8_t *)kind;
    uint8_t *end = put_bytes(labels, (struct bytes){tree->prefix, tree->prefix_bytes});
    for (unsigned k = 0; k < kinds; k++)
        if (rest.kind[k].count)
            end = put_bytes(end, subtree_unit(tree, k));
    end = put_bytes(end, join);
    *end++ = '\n';

    *piece = (struct piece){
        .lines = (uint32_t)lines,
        .text_bytes = (uint32_t)text_bytes,
        .prefix_bytes = (uint32_t)tree->prefix_bytes,
        .label_count = (uint32_t)(end - labels),
        .take = (uint16_t)rest.take,
        .units = (uint16_t)(rest.take ? rest.units : 0),
        .kinds = (uint16_t)(kind - first_kind),
        .join_bytes = (uint16_t)join.size,
    };
}
