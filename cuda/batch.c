#include "cuda/batch.h"

#include "core/system.h"

#include <assert.h>
#include <stdlib.h>

enum {
    /* Four parts of data and each list are padded to a vector, and kernels read one past them. */
    MOST_PADDING = (4 + LISTS + 1) * VECTOR_BYTES,
    /* With a gigabyte of text the device is worth starting, while the host plans on. */
    ENOUGH_RELABELLED_TILES = (1 << 30) / TILE_BYTES,
};

static const size_t slot_size[LISTS] = {
    [NARROW_RANGES] = sizeof(struct rank_range), [WIDE_RANGES] = sizeof(struct rank_range),
    [SPELL_SLOTS] = sizeof(struct spell_slot),   [GRAPH_SLOTS] = sizeof(struct graph_slot),
    [ROW_SLOTS] = sizeof(struct row_slot),       [RELABEL_SLOTS] = sizeof(struct relabel_slot)};

static_assert(CHUNK_MAX_BYTES / TILE_LINES <= BATCH_MOST_TILES / 4, "any one piece has room");

bool batch_init(struct batch *batch, struct gpu *gpu, CUdeviceptr memory, struct error *error) {
    batch->gpu = gpu;
    batch->copy = memory;
    batch->tile_sizes = memory + BATCH_BYTES;
    batch->number = 1;
    batch->buffers = large_buffer_new(2 * (size_t)BATCH_BYTES);
    if (!batch->buffers)
        return fail_memory(error);
    batch->buffers_are_pinned =
        gpu->driver.cuMemHostRegister(batch->buffers, 2 * (size_t)BATCH_BYTES, 0) == CUDA_SUCCESS;
    /* A run's threads sleep while they wait. A cursor's caller would rather not be woken late. */
    const unsigned flags =
        CU_EVENT_DISABLE_TIMING | (gpu->context_is_primary ? 0U : CU_EVENT_BLOCKING_SYNC);
    return DEVICE_CALL(gpu, error, cuEventCreate, &batch->done[0], flags) &&
           DEVICE_CALL(gpu, error, cuEventCreate, &batch->done[1], flags);
}

void batch_destroy(struct batch *batch) {
    for (size_t i = 0; i < LENGTH_OF(batch->done) && batch->done[i]; i++) {
        batch->gpu->driver.cuEventSynchronize(batch->done[i]);
        batch->gpu->driver.cuEventDestroy(batch->done[i]);
    }
    if (batch->buffers_are_pinned)
        batch->gpu->driver.cuMemHostUnregister(batch->buffers);
    free(batch->buffers);
}

/* ---- Gathering */

bool batch_make_room(struct batch *batch, enum list_id list, size_t data_bytes,
                     struct error *error) {
    const size_t more = data_bytes + slot_size[list] + MOST_PADDING;
    assert(more <= BATCH_BYTES);
    return (batch->data_bytes + batch->slot_bytes + more <= BATCH_BYTES &&
            (batch->list[list].count + 1) * slot_size[list] <= LIST_BYTES &&
            batch->list[SPELL_SLOTS].blocks + batch->list[GRAPH_SLOTS].blocks <=
                (uint64_t)BATCH_MOST_TILES / 4 * 3 &&
            batch->list[RELABEL_SLOTS].blocks < ENOUGH_RELABELLED_TILES) ||
           batch_launch(batch, error);
}

static uint8_t *own_buffer(const struct batch *batch) {
    return batch->buffers + batch->number % 2 * BATCH_BYTES;
}

uint8_t *batch_claim(struct batch *batch, size_t size, uint64_t *address) {
    const size_t offset = batch->data_bytes;
    batch->data_bytes += ROUND_UP(size, VECTOR_BYTES);
    assert(batch->data_bytes <= BATCH_BYTES);
    *address = batch->copy + offset;
    return own_buffer(batch) + offset;
}

void batch_add(struct batch *batch, enum list_id list, const void *slot, uint64_t blocks) {
    struct list *to = &batch->list[list];
    memcpy(to->slots + to->count++ * slot_size[list], slot, slot_size[list]);
    to->blocks += blocks;
    batch->slot_bytes += slot_size[list];
}

void batch_add_relabelled(struct batch *batch, struct labelled_text text, uint64_t address) {
    const struct relabel_slot slot = {batch->list[RELABEL_SLOTS].blocks, address, text};
    batch_add(batch, RELABEL_SLOTS, &slot, DIVIDE_UP(text.bytes, TILE_BYTES));
}

bool batch_write(struct batch *batch, struct bytes bytes, uint64_t address, struct error *error) {
    for (size_t done = 0, size; done < bytes.size; done += size) {
        size = MIN(bytes.size - done, (size_t)BATCH_BYTES / 4);
        if (!batch_make_room(batch, RELABEL_SLOTS, size, error))
            return false;
        const uint64_t copy = batch_put(batch, (struct bytes){bytes.data + done, size});
        batch_add_relabelled(batch, (struct labelled_text){copy, .bytes = (uint32_t)size},
                             address + done);
    }
    return true;
}

/* ---- Launching */

static struct grid grid_of(const struct list *list, enum list_id id) {
    switch (id) {
    case NARROW_RANGES:
        return (struct grid){ENUMERATE_NARROW, list->blocks, list->team_threads, NARROW_TEAMS};
    case WIDE_RANGES:
        return (struct grid){ENUMERATE_WIDE, list->blocks, list->team_threads, 1};
    case ROW_SLOTS:
        return (struct grid){SPELL_ROWS, DIVIDE_UP(list->count, BLOCK_ROWS), BLOCK_THREADS, 1};
    case SPELL_SLOTS:
        return (struct grid){SPELL_ORDERS, list->blocks, BLOCK_THREADS, 1};
    case GRAPH_SLOTS:
        return (struct grid){SPELL_RULED, list->blocks, BLOCK_THREADS, 1};
    default:
        return (struct grid){RELABEL_PIECES, list->blocks, BLOCK_THREADS, 1};
    }
}

static bool launch_list(struct batch *batch, enum list_id id, uint64_t slots, struct error *error) {
    const struct list *list = &batch->list[id];
    struct list_params params = {0, slots, list->count, batch->tile_sizes};
    const struct grid measuring = {id == SPELL_SLOTS ? MEASURE_ORDERS : MEASURE_RULED, list->blocks,
                                   BLOCK_THREADS, 1};
    return ((id != SPELL_SLOTS && id != GRAPH_SLOTS) ||
            device_launch(batch->gpu, batch->stream, measuring, &params.first_block, error)) &&
           device_launch(batch->gpu, batch->stream, grid_of(list, id), &params.first_block, error);
}

/* The event of the batch that was launched last. */
static CUevent last_event(const struct batch *batch) {
    return batch->done[(batch->number - 1) % 2];
}

bool batch_mark(struct batch *batch, struct error *error) {
    return DEVICE_CALL(batch->gpu, error, cuEventRecord, last_event(batch), batch->stream);
}

bool batch_launch(struct batch *batch, struct error *error) {
    if (!batch->slot_bytes)
        return true;
    uint64_t slots[LISTS];
    for (enum list_id id = 0; id < LISTS; id++)
        slots[id] = batch_put(
            batch, (struct bytes){batch->list[id].slots, batch->list[id].count * slot_size[id]});
    bool launched = DEVICE_CALL(batch->gpu, error, cuMemcpyHtoDAsync, batch->copy,
                                own_buffer(batch), batch->data_bytes, batch->stream);
    for (enum list_id id = 0; id < LISTS; id++) {
        launched = launched && launch_list(batch, id, slots[id], error);
        batch->list[id].count = batch->list[id].blocks = batch->list[id].team_threads = 0;
    }
    batch->data_bytes = batch->slot_bytes = 0;
    batch->number++;
    /* Even after a failure, so that batch_destroy() waits for the part that was launched. */
    return batch_mark(batch, error) && launched &&
           DEVICE_CALL(batch->gpu, error, cuEventSynchronize, batch->done[batch->number % 2]);
}

bool batch_wait(struct batch *batch, struct error *error) {
    return batch_launch(batch, error) &&
           DEVICE_CALL(batch->gpu, error, cuStreamSynchronize, batch->stream);
}

/* The new stream waits even for the same handle, since cudaStreamPerThread is another stream on
 * each thread. */
bool batch_switch_stream(struct batch *batch, CUstream stream, struct error *error) {
    assert(!batch->slot_bytes);
    batch->stream = stream;
    return DEVICE_CALL(batch->gpu, error, cuStreamWaitEvent, stream, last_event(batch), 0);
}
