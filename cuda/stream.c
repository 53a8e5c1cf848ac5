#include "cuda/stream.h"

#include "cuda/batch.h"
#include "cuda/unit_table.h"

#include <assert.h>
#include <stdlib.h>

/* ---- Hands a piece to the enumerating kernels, as a block for each range of ranks. */

enum {
    LEAST_TEAM_THREADS = WARP_THREADS / NARROW_TEAMS, /* so that a block is whole warps */
    /* The host unranks each team's first line, so a team should have a few kilobytes to write. */
    TEAM_TEXT_BYTES = 8 << 10,
    LEAST_LINES_A_TEAM = 32,
};

/* A thread for each unit, and a few more to share the work of a long prefix or suffix. */
static unsigned team_threads_for(const struct piece *piece) {
    if (piece->units > WARP_THREADS)
        return ROUND_UP(piece->units, (unsigned)WARP_THREADS);
    const unsigned affix_bytes = piece->prefix_bytes + piece->ending_bytes;
    unsigned threads = LEAST_TEAM_THREADS;
    while (threads < WARP_THREADS && (threads < piece->units || threads < affix_bytes / 4))
        threads *= 2;
    return threads;
}

/* 0 if the units differ in width. */
static uint16_t common_width(const struct piece *piece) {
    return piece_changes_of_width(piece) ? 0 : piece->kinds ? piece_kinds(piece)->width : 1;
}

static void write_first_lines(struct units *units, const struct piece *piece, uint32_t first_rank,
                              const struct rank_range *range, uint8_t *out) {
    for (uint32_t line = 0; line < range->lines; line += range->lines_per_team) {
        uint16_t order[WORD_MAX_UNITS];
        stock_unrank(&units->stock, piece->lines, first_rank + line, order);
        for (unsigned at = 0; at < piece->units; at++, out += sizeof(uint32_t)) {
            const uint32_t unit =
                (uint32_t)units->start[order[at]] << 16 | units->kind[order[at]].width;
            memcpy(out, &unit, sizeof unit);
        }
    }
}

/* Queues the text of a plain piece whose lines have one width, spelled with `labels`. */
static bool enumerate_piece(struct batch *batch, const struct piece *piece, const uint8_t *labels,
                            uint64_t text, struct error *error) {
    assert(piece->text_bytes % piece->lines == 0);
    const unsigned team_threads = team_threads_for(piece);
    const enum list_id list = team_threads > WARP_THREADS ? WIDE_RANGES : NARROW_RANGES;
    const unsigned teams = list == WIDE_RANGES ? 1 : NARROW_TEAMS;
    struct rank_range range = {
        .width = piece_width(piece),
        .prefix_bytes = piece->prefix_bytes,
        .ending_bytes = piece->ending_bytes,
        .join_label = piece_join_label(piece),
        .join_bytes = piece->join_bytes,
        .take = piece->take,
        .units = piece->units,
        .unit_width = common_width(piece),
    };
    const uint32_t team_lines = MAX(TEAM_TEXT_BYTES / range.width, (uint32_t)LEAST_LINES_A_TEAM);
    struct units units;
    units_of_piece(&units, piece);

    uint64_t labels_batch = 0; /* a batch holds a piece's labels once */
    for (uint32_t rank = 0; rank < piece->lines; rank += range.lines) {
        range.lines = MIN(piece->lines - rank, teams * team_lines);
        range.lines_per_team = MIN(range.lines, team_lines);
        range.text = text + (uint64_t)rank * range.width;
        const size_t first_line_bytes = (size_t)((range.lines - 1) / range.lines_per_team + 1) *
                                        piece->units * sizeof(uint32_t);
        if (!batch_make_room(batch, list, first_line_bytes + piece->label_count, error))
            return false;
        if (labels_batch != batch->number)
            range.labels = batch_put(batch, (struct bytes){labels, piece->label_count});
        labels_batch = batch->number;
        write_first_lines(&units, piece, rank, &range,
                          batch_claim(batch, first_line_bytes, &range.first_lines));
        batch_add(batch, list, &range, 1);
        batch->list[list].team_threads = MAX(batch->list[list].team_threads, team_threads);
    }
    return true;
}

/* ---- The stream */

/* Pieces whose kinds change width more often than this seldom meet their shape again. */
enum { MOST_CHANGES_OF_WIDTH = 3 };

enum { ALLOCATION_STEP = 256 }; /* aligns and pads the parts of a stream's device memory */

static_assert(sizeof(struct gpu_stream) + 2 * (size_t)BATCH_BYTES +
                      4 * CHUNK_MAX_BYTES / ARENA_TABLE_PARTS <=
                  GPU_STREAM_BYTES,
              "the budget counts on this");
static_assert(PIECE_MAX_BYTES + (sizeof(struct table_unit) + sizeof(uint32_t)) * WORD_MAX_UNITS <
                  BATCH_BYTES / 2,
              "the data of any piece fits an empty batch");

static bool open_stream(struct gpu_stream *stream, struct gpu *gpu, struct stream_sizes sizes,
                        struct error *error) {
    const size_t text_offset = BATCH_DEVICE_BYTES + ALLOCATION_STEP;
    const size_t arena_offset = text_offset + ROUND_UP(sizes.text_bytes, ALLOCATION_STEP);
    if (!DEVICE_CALL(gpu, error, cuMemAlloc, &stream->memory,
                     arena_offset + sizes.arena_bytes + ALLOCATION_STEP) ||
        !batch_init(&stream->batch, gpu, stream->memory, error) ||
        !DEVICE_CALL(gpu, error, cuStreamCreate, &stream->own_stream, CU_STREAM_NON_BLOCKING))
        return false;
    stream->batch.stream = stream->own_stream;
    stream->size_on_device = stream->memory + BATCH_DEVICE_BYTES;
    stream->text = stream->memory + text_offset;
    stream->arena = stream->memory + arena_offset;
    stream->arena_bytes = sizes.arena_bytes;
    return true;
}

struct gpu_stream *gpu_stream_new(struct gpu *gpu, struct stream_sizes sizes,
                                  const struct stop *stop, struct error *error) {
    struct gpu_stream *stream = calloc(1, sizeof *stream);
    if (!stream) {
        fail_memory(error);
        return NULL;
    }
    stream->batch.gpu = gpu;
    stream->stop = stop;
    stream->rows = (struct row_sender){&stream->batch, .stop = stop};
    for (size_t i = 0; i < INDEXED_LABELS; i++)
        stream->indices[i] = (uint8_t)i;
    if (open_stream(stream, gpu, sizes, error))
        return stream;
    gpu_stream_free(stream);
    return NULL;
}

void gpu_stream_free(struct gpu_stream *stream) {
    if (!stream)
        return;
    struct gpu *gpu = stream->batch.gpu;
    const bool has_entered = gpu_try_enter(gpu);
    if (stream->own_stream) {
        gpu->driver.cuStreamSynchronize(stream->own_stream);
        gpu->driver.cuStreamDestroy(stream->own_stream);
    }
    batch_destroy(&stream->batch);
    device_free(gpu, stream->memory);
    if (has_entered)
        gpu_leave(gpu);
    row_sender_destroy(&stream->rows);
    graph_sender_destroy(&stream->graphs);
    table_free(&stream->shapes);
    table_free(&stream->orders);
    free(stream);
}

/* ---- The arena */

/* Orders take two bytes for each unit, so at most twice what the text does. */
static bool has_room(const struct gpu_stream *stream, size_t text_bytes, size_t pieces) {
    return stream->arena_used + 3 * text_bytes + 2 * pieces * VECTOR_BYTES <= stream->arena_bytes &&
           table_bytes(&stream->shapes) + table_bytes(&stream->orders) <
               MIN(MAX(stream->arena_bytes / ARENA_TABLE_PARTS, 64 * KIB),
                   (size_t)ARENA_TABLE_BYTES);
}

bool arena_has_room(const struct gpu_stream *stream, const struct chunk *chunk) {
    return has_room(stream, chunk->text_bytes, chunk->pieces);
}

bool arena_clear(struct gpu_stream *stream, struct error *error) {
    table_clear(&stream->shapes);
    table_clear(&stream->orders);
    stream->arena_used = 0;
    return batch_launch(&stream->batch, error);
}

static uint64_t arena_claim(struct gpu_stream *stream, size_t size) {
    const uint64_t address = stream->arena + stream->arena_used;
    stream->arena_used += ROUND_UP(size, VECTOR_BYTES);
    assert(stream->arena_used <= stream->arena_bytes);
    return address;
}

static bool enumerate(struct gpu_stream *stream, const struct piece *piece, const uint8_t *labels,
                      uint64_t address, struct error *error) {
    return piece_is_plain(piece)
               ? enumerate_piece(&stream->batch, piece, labels, address, error)
               : send_ruled_piece(&stream->graphs, &stream->rows, piece, labels, address, error);
}

/* Has the piece enumerated into the arena with these labels, unless the table has its shape. */
static bool enumerate_once(struct gpu_stream *stream, struct table *table,
                           const struct piece *piece, const uint8_t *labels, uint64_t *address,
                           struct error *error) {
    uint64_t *known = table_at(table, piece_shape(piece));
    if (!known)
        return fail_memory(error);
    const bool is_new = !*known;
    if (is_new)
        *known = arena_claim(stream, piece->text_bytes);
    *address = *known;
    return !is_new || enumerate(stream, piece, labels, *address, error);
}

/* ---- Pieces */

/* A piece's orders are the text of one with the same counts, whose units are their own numbers. */
static bool find_orders(struct gpu_stream *stream, const struct piece *piece, uint64_t *address,
                        struct error *error) {
    struct kind kind[WORD_MAX_UNITS];
    uint16_t number[WORD_MAX_UNITS];
    for (uint16_t k = 0; k < piece->kinds; k++) {
        kind[k] = (struct kind){piece_kinds(piece)[k].count, sizeof *number};
        number[k] = k;
    }
    uint32_t record[(sizeof(struct piece) + sizeof kind + sizeof number) / sizeof(uint32_t) + 1];
    struct piece *orders = (struct piece *)record;
    const struct piece_text text = {.units = (uint8_t *)number};
    piece_write(orders, &(struct stock){kind, piece->kinds, piece->units, piece->take}, &text,
                (struct extent){piece->lines, sizeof *number * piece->take * piece->lines});
    return enumerate_once(stream, &stream->orders, orders, piece_labels(orders), address, error);
}

static bool spell_piece(struct gpu_stream *stream, const struct piece *piece, uint64_t address,
                        struct error *error) {
    struct batch *batch = &stream->batch;
    struct spell_slot slot = {.text = address, .lines = piece->lines};
    const size_t table_bytes = piece_table_bytes(piece);
    if (!find_orders(stream, piece, &slot.orders, error) ||
        !batch_make_room(batch, SPELL_SLOTS, table_bytes + piece->label_count, error))
        return false;
    slot.form = put_line_form(batch, piece, piece_labels(piece));
    write_piece_table(piece, batch_claim(batch, table_bytes, &slot.form.units));
    slot.first_tile = batch->list[SPELL_SLOTS].blocks;
    batch_add(batch, SPELL_SLOTS, &slot, DIVIDE_UP(piece->lines, TILE_LINES));
    return true;
}

static bool has_indices(const struct piece *piece) {
    return piece->label_count <= INDEXED_LABELS && !(piece_is_plain(piece) && piece->is_ragged);
}

/* Whether the piece can be written with no clearing of the arena. */
static bool fits_arena(struct gpu_stream *stream, const struct piece *piece) {
    return has_room(stream, piece->text_bytes, 1) ||
           (piece->form == RULED_PIECE && table_get(&stream->shapes, piece_shape(piece)));
}

/* A ruled shape is costly to make, so one that would turn others out is not counted. */
uint32_t lines_with_shared_text(struct gpu_stream *stream, const struct chunk *chunk) {
    uint32_t lines = 0;
    for (const struct piece *piece = chunk_first(chunk); piece; piece = chunk_after(chunk, piece))
        if (!piece_is_span(piece) && has_indices(piece) &&
            (piece_is_plain(piece) || fits_arena(stream, piece)))
            lines += piece->lines;
    return lines;
}

/* Writes the piece directly, and not by way of its shape's text. */
static bool write_own_text(struct gpu_stream *stream, const struct piece *piece, uint64_t address,
                           struct error *error) {
    return piece_is_plain(piece) && piece_changes_of_width(piece)
               ? spell_piece(stream, piece, address, error)
               : enumerate(stream, piece, piece_labels(piece), address, error);
}

bool stream_keep_piece(struct gpu_stream *stream, const struct piece *piece,
                       struct labelled_text *text, struct error *error) {
    *text = (struct labelled_text){.bytes = piece->text_bytes};
    if (!has_indices(piece)) {
        text->indices = arena_claim(stream, piece->text_bytes);
        return write_own_text(stream, piece, text->indices, error);
    }
    text->label_count = piece->label_count;
    return enumerate_once(stream, &stream->shapes, piece, stream->indices, &text->indices, error);
}

static bool write_piece(struct gpu_stream *stream, const struct piece *piece, uint64_t address,
                        struct error *error) {
    struct batch *batch = &stream->batch;
    if (piece_is_span(piece))
        return send_rows(&stream->rows, piece, NULL, address, error);
    if (!fits_arena(stream, piece) && !arena_clear(stream, error))
        return false;
    if (!has_indices(piece) ||
        (piece_is_plain(piece) && piece_changes_of_width(piece) > MOST_CHANGES_OF_WIDTH))
        return write_own_text(stream, piece, address, error);
    struct labelled_text text;
    if (!stream_keep_piece(stream, piece, &text, error) ||
        !batch_make_room(batch, RELABEL_SLOTS, piece->label_count, error))
        return false;
    text.labels = batch_put(batch, (struct bytes){piece_labels(piece), piece->label_count});
    batch_add_relabelled(batch, text, address);
    return true;
}

bool gpu_write_chunk(struct gpu_stream *stream, const struct chunk *chunk, uint64_t address,
                     struct error *error) {
    for (const struct piece *piece = chunk_first(chunk); piece; piece = chunk_after(chunk, piece)) {
        if (!write_piece(stream, piece, address, error))
            return false;
        address += piece->text_bytes;
    }
    return true;
}

bool stream_fetch(struct gpu_stream *stream, void *out, CUdeviceptr from, size_t size,
                  struct error *error) {
    struct batch *batch = &stream->batch;
    return batch_launch(batch, error) &&
           DEVICE_CALL(batch->gpu, error, cuMemcpyDtoHAsync, out, from, size, batch->stream) &&
           batch_wait(batch, error);
}
