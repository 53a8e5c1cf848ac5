#include "cuda/graph_sender.h"

#include "cuda/unit_table.h"

#include <assert.h>

static_assert((int)GRAPH_MAX_DRAWS == DRAW_MAX_PATH, "a thread keeps every draw");

void kernel_graph_free(struct kernel_graph *made) {
    graph_free(&made->graph);
    buffer_free(&made->children);
}

static bool list_children(struct kernel_graph *made, const struct node *root) {
    const struct tree *tree = root->tree;
    made->children.size = 0;
    struct graph_child *child = buffer_extend(&made->children, tree->spellings * sizeof *child);
    for (uint32_t s = 0; child && s < tree->spellings; s++) {
        const uint32_t next = graph_next_of_kind(&made->graph, s);
        child[s] = (struct graph_child){tree->spelling[s].kind, next,
                                        graph_edge_now(&made->graph, root, s), next != NEVER_MOVES};
    }
    return child != NULL;
}

/* For the draws that led to the root. */
static bool list_corrections(struct kernel_graph *made, const struct node *root) {
    const struct tree *tree = root->tree;
    for (unsigned i = 0; i < root->touched_kinds; i++) {
        for (uint32_t s = first_spelling(tree, root->touched_kind[i]);
             s < tree->spellings && graph_most_draws(&made->graph, root->touched_kind[i]);
             s = next_spelling(tree, s), made->layout.corrections++) {
            const struct graph_child full = {.next_of_kind = s, graph_full_edge(&made->graph, s)};
            if (!buffer_append(&made->children, &full, sizeof full))
                return false;
        }
    }
    return true;
}

bool kernel_graph_make(struct kernel_graph *made, struct node *root) {
    const struct graph *graph = &made->graph;
    const uint32_t state = graph_fill(&made->graph, root);
    made->layout =
        (struct graph_layout){.root = state,
                              .edges = graph->edges,
                              .slices = graph->slices,
                              .slice_children = 1U << (graph->block_bits + graph->slice_bits),
                              .spellings = root->tree->spellings};
    return state && ((list_children(made, root) && list_corrections(made, root)) ||
                     node_run_out_of_memory(root));
}

/* ---- Ruled pieces */

void graph_sender_destroy(struct graph_sender *sender) {
    piece_reader_free(sender->reader);
    kernel_graph_free(&sender->made);
}

static bool add_slot(struct batch *batch, const struct kernel_graph *made, const struct node *root,
                     const struct piece *piece, const uint8_t *labels, uint64_t text,
                     struct error *error) {
    const struct node_units units = node_units(root, false);
    const struct bytes children = {made->children.data, made->children.size};
    const struct bytes states = {made->graph.states.data, made->graph.states.size};
    if (!batch_make_room(batch, GRAPH_SLOTS,
                         node_table_bytes(units) + piece->label_count + children.size + states.size,
                         error))
        return false;
    struct graph_slot slot = {batch->list[GRAPH_SLOTS].blocks, text, piece->lines,
                              put_line_form(batch, piece, labels), made->layout};
    write_node_table(units, batch_claim(batch, node_table_bytes(units), &slot.form.units));
    slot.graph.children = batch_put(batch, children);
    slot.graph.states = batch_put(batch, states);
    batch_add(batch, GRAPH_SLOTS, &slot, DIVIDE_UP(piece->lines, TILE_LINES));
    return true;
}

bool send_ruled_piece(struct graph_sender *sender, struct row_sender *rows,
                      const struct piece *piece, const uint8_t *labels, uint64_t text,
                      struct error *error) {
    if (!sender->reader && !(sender->reader = piece_reader_new(rows->stop)))
        return fail_memory(error);
    struct span span;
    struct node *root = piece_reader_open(sender->reader, piece, labels, &span, error);
    if (!root)
        return false;
    sender->made.graph.most_bytes = BATCH_BYTES / 3;
    if (kernel_graph_make(&sender->made, root))
        return add_slot(rows->batch, &sender->made, root, piece, labels, text, error);
    return node_check(root, error) && send_rows(rows, piece, labels, text, error);
}
