/* Writes a ruled piece, by walking its tree. Only nodes that have lines are entered. */
#ifndef CPU_WALKER_H
#define CPU_WALKER_H

#include "cpu/text_output.h"
#include "tree/pieces.h"

/* Writes the lines below some of the node's children. If counting fails, lines are left out. */
void walk_span(struct node *node, struct span span, struct text_output *output);

#endif
