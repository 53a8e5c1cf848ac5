/* Writes a row that is a node's tails (tree/tails.h) as text: each tail after the same start. */
#ifndef TEXT_TAIL_TEXT_H
#define TEXT_TAIL_TEXT_H

#include "core/shelf.h"
#include "text/relabel.h"
#include "text/text_output.h"
#include "tree/row.h"

enum { TAIL_TABLES_BYTES = 1 << 20 };

/* A chain has few different tails, so short lines of them get tables, as plain pieces do. Large,
 * and not zeroed. */
struct tail_tables {
    _Alignas(VECTOR_ALIGNMENT) uint8_t memory[TAIL_TABLES_BYTES + VECTOR_SLACK];
    struct shelf shelf;
    relabel_fn *relabel;
    uint64_t last_key;
    struct tail_table *last;
};

static inline void tail_tables_init(struct tail_tables *tables, relabel_fn *relabel) {
    tables->shelf = (struct shelf){tables->memory, .capacity = TAIL_TABLES_BYTES};
    tables->relabel = relabel;
    tables->last_key = 0;
}

void write_tails(struct text_output *output, struct tail_tables *tables, const struct row *row);

#endif
