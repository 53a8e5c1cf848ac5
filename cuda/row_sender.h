/* For lines that only the host can find, such as those of a span: it sends their
 * rows, and a kernel spells them. */
#ifndef CUDA_ROW_SENDER_H
#define CUDA_ROW_SENDER_H

#include "cuda/batch.h"
#include "tree/walker.h"

/* Set the first two fields, and leave the rest as zeros. */
struct row_sender {
    struct batch *batch;
    const struct stop *stop;
    struct row_walker *walker; /* made when it is first needed */

    /* For the piece in hand. */
    uint64_t text;             /* of its next row */
    uint64_t form, form_batch; /* its row_form, and the batch that has that */
    struct error *error;
    bool is_in_pool, has_failed; /* the job's pool, and not one that the piece holds */
};

void row_sender_destroy(struct row_sender *sender);

bool send_rows(struct row_sender *sender, const struct piece *piece, const uint8_t *labels,
               uint64_t text, struct error *error);

#endif
