#include "cuda/row_sender.h"

#include "cuda/unit_table.h"

void row_sender_destroy(struct row_sender *sender) {
    row_walker_free(sender->walker);
}

/* A pool may be large, so it is sent once, and all streams use that copy. */
static bool find_pool_units(struct batch *batch, const struct node *node, uint64_t *address,
                            struct error *error) {
    struct gpu *gpu = batch->gpu;
    bool found = true;
    pthread_mutex_lock(&gpu->lock);
    if (!gpu->pool_units) {
        const struct node_units units = node_units(node, false);
        CUdeviceptr memory = 0;
        found = DEVICE_CALL(gpu, error, cuMemAlloc, &memory, node_table_bytes(units)) &&
                send_node_table(units, batch, memory, error) && batch_wait(batch, error);
        if (found)
            gpu->pool_units = memory;
        else
            device_free(gpu, memory);
    }
    *address = gpu->pool_units;
    pthread_mutex_unlock(&gpu->lock);
    return found;
}

/* Leaves room for a row with this much data too. */
static bool put_form(struct row_sender *sender, const struct row *row, size_t row_bytes) {
    struct batch *batch = sender->batch;
    const bool is_pool = sender->is_in_pool;
    const struct node_units units = is_pool ? (struct node_units){0} : node_units(row->node, false);
    struct row_form form = {.ending_bytes = row->ending.size};
    if ((is_pool && !find_pool_units(batch, row->node, &form.units, sender->error)) ||
        !batch_make_room(batch, ROW_SLOTS,
                         node_table_bytes(units) + row->ending.size + sizeof form + row_bytes,
                         sender->error))
        return false;
    if (!is_pool)
        write_node_table(units, batch_claim(batch, node_table_bytes(units), &form.units));
    form.ending = batch_put(batch, row->ending);
    sender->form = batch_put(batch, (struct bytes){(const uint8_t *)&form, sizeof form});
    sender->form_batch = batch->number;
    return true;
}

static bool send_row(void *self, const struct row *row) {
    struct row_sender *sender = self;
    struct batch *batch = sender->batch;
    const struct bytes start = {row->node->text, row->node->text_bytes};
    const size_t row_bytes = row->lines * sizeof(uint32_t) + start.size;
    if (!batch_make_room(batch, ROW_SLOTS, row_bytes, sender->error) ||
        (sender->form_batch != batch->number && !put_form(sender, row, row_bytes))) {
        sender->has_failed = true;
        return false;
    }
    struct row_slot slot = {sender->text, sender->form, 0, row->lines, (uint32_t)start.size};
    uint32_t *number = (uint32_t *)batch_claim(batch, row_bytes, &slot.data), unit_bytes = 0;
    for (unsigned i = 0; i < slot.lines; i++) {
        unit_bytes += unit_width(row->unit[i]);
        number[i] = unit_spelling(row->unit[i]);
    }
    put_bytes((uint8_t *)(number + slot.lines), start);
    sender->text += unit_bytes + slot.lines * (start.size + row->ending.size);
    batch_add(batch, ROW_SLOTS, &slot, 0);
    return true;
}

bool send_rows(struct row_sender *sender, const struct piece *piece, const uint8_t *labels,
               uint64_t text, struct error *error) {
    if (!sender->walker)
        sender->walker = row_walker_new(sender->stop);
    if (!sender->walker)
        return fail_memory(error);
    sender->text = text;
    sender->form_batch = 0;
    sender->is_in_pool = piece_is_span(piece) && !piece->kinds;
    sender->error = error;
    return row_walk(sender->walker, piece, labels,
                    (struct row_consumer){send_row, sender, .accepts_couples = false}, error) &&
           !sender->has_failed;
}
