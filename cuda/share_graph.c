#include "cuda/share_graph.h"

#include "tree/groups.h"

enum {
    LEAST_SLICE_CHILDREN = 64,
    MOST_SLICES = 256,
    MOST_GRAPH_BYTES = 16 << 20,
    MOST_STEPS = 1 << 28, /* children looked at: about a second */
    UNKNOWN_STATE = 0,    /* no edge leads back to the root */
    NO_STATE = 1,         /* for a child that is a whole line, or leads to none */
};

void share_graph_free(struct share_graph *graph) {
    buffer_free(&graph->children);
    buffer_free(&graph->states);
    table_free(&graph->known);
    *graph = (struct share_graph){0};
}

static enum drawing_status run_out_of_memory(const struct share_graph *graph) {
    fail_memory(graph->error);
    return DRAWING_FAILED;
}

/* ---- Children */

/* A required or placed kind's count is part of the state, so one edge is enough for it. */
static unsigned most_left(const struct node *root, uint32_t kind) {
    const struct tree *tree = root->tree;
    return tree->rules->repeat || tree->role[kind] & ROLE_DEMANDED
               ? 0
               : MIN(tree_count(tree, kind), root->stock.take);
}

/* A state knows only the classes of its kinds, so every kind of a class must have the same edges.
 * A group would not do as the key: "cat horse" and "bird fish" are one class, and share no group.
 */
static uint64_t edge_key(const struct tree *tree, uint32_t spelling) {
    const struct spelling child = tree->spelling[spelling];
    return class_key(tree, child.kind) << 16 | (tree->rules->limits_length ? child.length : 0U);
}

static enum drawing_status list_children(struct share_graph *graph) {
    const struct node *root = graph->node;
    const struct tree *tree = root->tree;
    struct graph_child *child = buffer_extend(&graph->children, tree->spellings * sizeof *child);
    if (!child)
        return run_out_of_memory(graph);
    for (uint32_t s = 0; s < tree->spellings; s++) {
        const uint32_t kind = tree->spelling[s].kind, next = next_spelling(tree, s);
        const uint64_t key = edge_key(tree, s);
        uint64_t *end = table_at(&graph->known, (struct bytes){(const uint8_t *)&key, sizeof key});
        if (!end)
            return run_out_of_memory(graph);
        const unsigned edges = most_left(root, kind) + 1;
        if (!*end)
            *end = graph->layout.edges += edges;
        child[s] = (struct graph_child){
            kind, next < tree->spellings ? next : first_spelling(tree, kind),
            (uint32_t)*end - edges, edges > 1 ? root->stock.kind[kind].count : 0};
    }
    table_clear(&graph->known);
    return DRAWING_OK;
}

/* ---- States */

/* A state's edges, the lines before each slice, and then all its lines. */
static size_t state_bytes(const struct graph_layout *layout) {
    return layout->edges * sizeof(struct graph_edge) + (layout->slices + 1) * sizeof(uint64_t);
}

static uint64_t *lines_of(const struct share_graph *graph, uint32_t state) {
    return (uint64_t *)(graph->states.data + state + state_bytes(&graph->layout)) - 1;
}

/* The states move as they grow, so this lasts only until the next is added. */
static struct graph_edge *edge_of(const struct share_graph *graph, uint32_t state,
                                  uint32_t spelling, bool as_at_root) {
    const struct graph_child child = ((const struct graph_child *)graph->children.data)[spelling];
    const struct stock *stock = &graph->node->stock;
    const uint32_t left = as_at_root || !child.count ? child.count : stock->kind[child.kind].count;
    return (struct graph_edge *)(graph->states.data + state) + child.first_edge +
           MIN(left, stock->take);
}

/* Sums may wrap around, since the kernel's corrections bring them back. Returns the true lines. */
static uint64_t sum_slices(const struct share_graph *graph, uint32_t state) {
    const struct graph_layout *layout = &graph->layout;
    uint64_t *before =
        (uint64_t *)((struct graph_edge *)(graph->states.data + state) + layout->edges);
    uint64_t as_at_root = 0, lines = 0;
    for (uint32_t s = 0; s < graph->node->tree->spellings; s++) {
        if (s % layout->slice_children == 0)
            *before++ = as_at_root;
        as_at_root += edge_of(graph, state, s, true)->lines;
        lines += edge_of(graph, state, s, false)->lines;
    }
    return lines;
}

/* Where its offset is kept, which is 0 for a new state. NULL if memory ran out. */
static uint64_t *state_entry(struct share_graph *graph) {
    const struct node *node = graph->node;
    uint64_t *key = graph->key;
    const uint64_t length = node_fit(node) == FIT_ALL ? 0 : (uint64_t)node->known_length + 1;
    key[0] = length << 32 | node->depth;
    const size_t size = (1 + node_describe_stock(node, true, key + 1)) * sizeof *key;
    return table_at(&graph->known, (struct bytes){(const uint8_t *)key, size});
}

static enum drawing_status add_state(struct share_graph *graph, struct graph_edge *edge);

/* Sets the edge that leads to the node. NOLINTNEXTLINE(misc-no-recursion): once for each place */
static enum drawing_status find_state(struct share_graph *graph, struct graph_edge *edge) {
    const struct node *node = graph->node;
    const bool is_dead_end = node->missing > node->stock.take || node_fit(node) == FIT_NONE;
    *edge = (struct graph_edge){!is_dead_end, NO_STATE, node->stock.take};
    if (is_dead_end || node_is_line(node))
        return DRAWING_OK;
    uint64_t *known = state_entry(graph);
    if (!known)
        return run_out_of_memory(graph);
    if (*known) {
        edge->state = (uint32_t)*known;
        edge->lines = *lines_of(graph, edge->state);
        return DRAWING_OK;
    }
    *known = graph->states.size;
    return add_state(graph, edge);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static enum drawing_status add_state(struct share_graph *graph, struct graph_edge *edge) {
    struct node *node = graph->node;
    const uint32_t state = edge->state = (uint32_t)graph->states.size;
    const size_t size = state_bytes(&graph->layout);
    graph->steps += node->tree->spellings;
    if (graph->steps > MOST_STEPS || state + size + table_bytes(&graph->known) > MOST_GRAPH_BYTES)
        return DRAWING_TOO_LARGE;
    if (!stop_check(node->stop, graph->error))
        return DRAWING_FAILED;
    void *edges = buffer_extend(&graph->states, size);
    if (!edges)
        return run_out_of_memory(graph);
    memset(edges, 0, size);
    for (uint32_t s = 0; s < node->tree->spellings; s++) {
        if (!node_may_enter(node, s) || edge_of(graph, state, s, false)->state != UNKNOWN_STATE)
            continue;
        struct graph_edge below;
        node_enter(node, s);
        const enum drawing_status status = find_state(graph, &below);
        node_leave(node);
        if (status != DRAWING_OK)
            return status;
        *edge_of(graph, state, s, false) = below;
    }
    edge->lines = *lines_of(graph, state) = sum_slices(graph, state);
    return DRAWING_OK;
}

enum drawing_status share_graph_build(struct share_graph *graph, struct node *root,
                                      struct error *error) {
    const uint32_t children = root->tree->spellings;
    const uint32_t slice_children =
        MAX(DIVIDE_UP(children, MOST_SLICES), (uint32_t)LEAST_SLICE_CHILDREN);
    if (!root->tree->rules->repeat && root->stock.take > DRAW_MAX_KEPT)
        return DRAWING_TOO_LARGE;
    graph->layout = (struct graph_layout){0, DIVIDE_UP(children, slice_children), slice_children,
                                          root->stock.take};
    graph->children.size = graph->states.size = graph->steps = 0;
    graph->node = root;
    graph->error = error;
    table_clear(&graph->known);
    const enum drawing_status status = list_children(graph);
    return status == DRAWING_OK ? add_state(graph, &(struct graph_edge){0}) : status;
}
