#include "cpu/walker.h"

#include "tree/children.h"

enum { BLOCK_BYTES = 32 };

/* May read and write up to a block too much, which is far quicker than copying an exact size. */
static uint8_t *put_blocks(uint8_t *out, struct bytes from) {
    memcpy(out, from.data, BLOCK_BYTES);
    for (size_t at = BLOCK_BYTES; at < from.size; at += BLOCK_BYTES)
        memcpy(out + at, from.data + at, BLOCK_BYTES);
    return out + from.size;
}

/* Each child is a line: the node's text, one unit, and the suffix. */
static void write_lines(struct children *children, struct span span, struct text_output *output) {
    const struct node *node = children->node;
    const struct tree *tree = node->tree;
    const struct bytes start = {node->text, node->text_bytes}, suffix = node_suffix(node);
    for (uint32_t s = children_next(children, span.first); s < span.end;
         s = children_next(children, s + 1)) {
        uint8_t *end = put_blocks(put_blocks(output->next, start), tree_text(tree, s));
        end = put_bytes(end, suffix);
        *end = '\n';
        text_output_advance(output, end + 1);
    }
}

/* The depth is at most WORD_MAX_UNITS. NOLINTNEXTLINE(misc-no-recursion) */
void walk_span(struct node *node, struct span span, struct text_output *output) {
    struct children children = children_of(node);
    if (node->depth + 1 == node->section.take) {
        write_lines(&children, span, output);
        return;
    }
    for (uint32_t s = children_next(&children, span.first); s < span.end && !node->has_failed;
         s = children_next(&children, s + 1)) {
        node_enter(node, s);
        walk_span(node, (struct span){0, children.end}, output);
        node_leave(node);
    }
}
