#include "encode/twins.h"

enum { TWINS_MAX_BYTES = 1 << 20 };

struct past_node {
    uint32_t position;
    uint32_t path[TAILS_MAX_PLACES]; /* below the piece's node */
};

void twins_forget(struct twins *twins) {
    table_clear(&twins->latest);
    twins->nodes.size = 0;
}

void twins_free(struct twins *twins) {
    table_free(&twins->latest);
    buffer_free(&twins->nodes);
}

struct twin twins_add(struct twins *twins, const struct row *row, uint32_t position) {
    const struct node *node = row->node;
    if (table_bytes(&twins->latest) + twins->nodes.size > TWINS_MAX_BYTES)
        twins_forget(twins);
    const struct bytes key = node_key(node, SAME_TAILS, &twins->key);
    twins->key.tag = (uint32_t)node->text_bytes;
    uint64_t *place = table_at(&twins->latest, key);
    const bool is_new = place && !*place;
    if (!place || (is_new && !buffer_extend(&twins->nodes, sizeof(struct past_node)))) {
        twins->out_of_memory = true;
        return (struct twin){0};
    }
    if (is_new)
        *place = twins->nodes.size / sizeof(struct past_node);
    struct past_node *past = (struct past_node *)twins->nodes.data + *place - 1;
    struct twin twin = {is_new ? 0 : position - past->position, UINT8_MAX, 0};
    for (uint8_t level = 0; level < node->depth - row->piece_depth; level++) {
        const uint32_t spelling = node->path[row->piece_depth + level];
        if (!is_new && past->path[level] != spelling) {
            twin.first_level = MIN(twin.first_level, level);
            twin.last_level = level;
        }
        past->path[level] = spelling;
    }
    past->position = position;
    return twin;
}
