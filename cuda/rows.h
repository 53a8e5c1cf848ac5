/* For pieces that a rule cuts: the host walks their rows, and a kernel spells the lines. */
#ifndef CUDA_ROWS_H
#define CUDA_ROWS_H

#include "cuda/batch.h"
#include "tree/rows.h"

/* Set the first two fields, and leave the rest as zeros. */
struct row_sender {
    struct batch *batch;
    const struct stop *stop;
    struct row_walker *walker; /* made when it is first needed */

    /* For the piece in hand. */
    uint64_t text;             /* of its next row */
    uint64_t form, form_batch; /* its row_form, and the batch that has that */
    struct error *error;
    bool has_failed;
};

void row_sender_destroy(struct row_sender *sender);

bool send_rows(struct row_sender *sender, const struct piece *piece, uint64_t text,
               struct error *error);

#endif
