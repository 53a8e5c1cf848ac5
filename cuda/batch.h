/* Gathers work for the kernels, and sends it in one copy: a list of slots for each kernel, and the
 * data that they refer to. The lists are launched in the order below, so a later one may read what
 * an earlier one wrote. One batch is gathered while the device works on the last. */
#ifndef CUDA_BATCH_H
#define CUDA_BATCH_H

#include "cuda/device.h"
#include "cuda/kernels.h"

enum list_id {
    NARROW_RANGES,
    WIDE_RANGES,
    SPELL_SLOTS,
    GRAPH_SLOTS,
    ROW_SLOTS,
    RELABEL_SLOTS,
    LISTS
};

enum {
    BATCH_BYTES = 640 << 10,
    LIST_BYTES = 80 << 10,
    BATCH_MOST_TILES = 1 << 16, /* of lines; any one piece has no more than a quarter of these */
    BATCH_DEVICE_BYTES = BATCH_BYTES + BATCH_MOST_TILES * sizeof(uint32_t),
};

struct list {
    size_t count;
    uint64_t blocks;
    unsigned team_threads; /* for ranges: the most that any of them needs */
    uint8_t slots[LIST_BYTES];
};

struct batch {
    struct gpu *gpu;
    CUstream stream;
    CUdeviceptr copy;       /* where each batch is uploaded to */
    CUdeviceptr tile_sizes; /* the kernels' scratch, as in list_params */

    uint64_t number; /* from 1; data can be used only in the batch that it was put in */
    struct list list[LISTS];
    size_t data_bytes, slot_bytes;

    /* Batches take turns with two buffers, which CUDA may read until their events have passed. */
    uint8_t *buffers;
    bool buffers_are_pinned;
    CUevent done[2];
};

/* For a batch that is all zeros, with BATCH_DEVICE_BYTES at `memory`. Whether or not it fails, the
 * batch is to be destroyed. */
bool batch_init(struct batch *batch, struct gpu *gpu, CUdeviceptr memory, struct error *error);

/* Waits for what was launched. */
void batch_destroy(struct batch *batch);

/* For one more slot, and data in up to four parts. It may launch the batch, and start the next. */
bool batch_make_room(struct batch *batch, enum list_id list, size_t data_bytes,
                     struct error *error);

/* Returns `size` bytes of data to fill, and sets their address, which suits a vector. */
uint8_t *batch_claim(struct batch *batch, size_t size, uint64_t *address);

static inline uint64_t batch_put(struct batch *batch, struct bytes data) {
    uint64_t address;
    put_bytes(batch_claim(batch, data.size, &address), data);
    return address;
}

void batch_add(struct batch *batch, enum list_id list, const void *slot, uint64_t blocks);

/* Queues the text for `address`. Its labels, and any indices in the data, must be there already. */
void batch_add_relabelled(struct batch *batch, struct labelled_text text, uint64_t address);

/* Queues any number of bytes for `address`. */
bool batch_write(struct batch *batch, struct bytes bytes, uint64_t address, struct error *error);

bool batch_launch(struct batch *batch, struct error *error);

/* Records the batch's event again, so that it covers kernels that were launched outside it. */
bool batch_mark(struct batch *batch, struct error *error);

/* Launches it, and waits for all the stream's work. */
bool batch_wait(struct batch *batch, struct error *error);

/* Has later batches go to another stream, after those that were launched. */
bool batch_switch_stream(struct batch *batch, CUstream stream, struct error *error);

#endif
