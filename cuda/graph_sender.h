/* Gives kernels the graph of counts (tree/graph.h): of a section, for its drawn lines, or of a
 * ruled piece, for all its lines in order. */
#ifndef CUDA_GRAPH_SENDER_H
#define CUDA_GRAPH_SENDER_H

#include "cuda/row_sender.h"
#include "tree/graph.h"
#include "tree/piece_reader.h"

/* Set the graph's `most_bytes`, and leave the rest as zeros. */
struct kernel_graph {
    struct graph graph;
    struct buffer children;     /* of struct graph_child: the spellings, and then the corrections */
    struct graph_layout layout; /* but for its addresses */
};

void kernel_graph_free(struct kernel_graph *made);

/* For a node of under 2^64 lines. False if it would be too large, or if the node has failed. */
bool kernel_graph_make(struct kernel_graph *made, struct node *root);

/* For the ruled pieces of one stream. All zeros is ready for use. */
struct graph_sender {
    struct piece_reader *reader; /* made when it is first needed */
    struct kernel_graph made;
};

void graph_sender_destroy(struct graph_sender *sender);

/* Queues the piece's text for `text`, spelled with `labels`. If its graph would be too large, that
 * is left to `rows`. */
bool send_ruled_piece(struct graph_sender *sender, struct row_sender *rows,
                      const struct piece *piece, const uint8_t *labels, uint64_t text,
                      struct error *error);

#endif
