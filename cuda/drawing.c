#include "cuda/drawing.h"

#include "cuda/share_graph.h"
#include "cuda/stream.h"
#include "cuda/unit_table.h"
#include "tree/count.h"
#include "tree/groups.h"

#include <assert.h>
#include <stdlib.h>

enum {
    SLAB_BYTES = 2 << 20,
    POSITIONS_A_WRITE = 1024,
};

static_assert((int)SHUFFLE_KEYS == DRAW_ROUNDS, "the kernel has a key for each round");

struct gpu_drawing {
    struct gpu *gpu;
    struct drawn_tables tables;
    struct buffer slabs; /* of CUdeviceptr */

    /* While it is filled. */
    struct batch *batch;
    struct error *error;
    size_t most_bytes;   /* that it may still take, so as to leave the streams some memory */
    uint64_t next, room; /* in the last slab */
    uint64_t lines;      /* of the sections so far */
    struct share_graph graph;
    size_t position_bytes_sent, position_count;
    uint64_t position[POSITIONS_A_WRITE];

    /* The last unit table, which the next section may use too. */
    uint64_t last_units;
    uint32_t last_kinds;
    size_t last_key_size;
    uint64_t last_key[2 + WORD_MAX_UNITS];

    uint8_t scratch[WORD_MAX_UNITS * sizeof(struct table_unit) + LINE_MAX_BYTES + JOIN_MAX_BYTES];
};

/* ---- Memory on the device */

static enum drawing_status claim(struct gpu_drawing *drawing, uint64_t size, uint64_t *address) {
    size = ROUND_UP(size, VECTOR_BYTES);
    if (size > drawing->room) {
        const uint64_t slab_bytes = MAX(size, (uint64_t)SLAB_BYTES);
        CUdeviceptr slab;
        if (slab_bytes > drawing->most_bytes)
            return DRAWING_TOO_LARGE;
        if (!DEVICE_CALL(drawing->gpu, drawing->error, cuMemAlloc, &slab, slab_bytes))
            return DRAWING_FAILED;
        if (!buffer_append(&drawing->slabs, &slab, sizeof slab)) {
            device_free(drawing->gpu, slab);
            fail_memory(drawing->error);
            return DRAWING_FAILED;
        }
        drawing->most_bytes -= slab_bytes;
        drawing->next = slab;
        drawing->room = slab_bytes;
    }
    *address = drawing->next;
    drawing->next += size;
    drawing->room -= size;
    return DRAWING_OK;
}

static enum drawing_status send(struct gpu_drawing *drawing, const void *data, size_t size,
                                uint64_t address) {
    return batch_write(drawing->batch, (struct bytes){data, size}, address, drawing->error)
               ? DRAWING_OK
               : DRAWING_FAILED;
}

static enum drawing_status keep(struct gpu_drawing *drawing, const void *data, size_t size,
                                uint64_t *address) {
    const enum drawing_status status = claim(drawing, size, address);
    return status ? status : send(drawing, data, size, *address);
}

enum drawing_status gpu_drawing_new(struct gpu_drawing **made, struct gpu_stream *stream,
                                    const struct drawing_rules *rules, struct error *error) {
    struct gpu_drawing *drawing = *made = calloc(1, sizeof *drawing);
    if (!drawing) {
        fail_memory(error);
        return DRAWING_FAILED;
    }
    struct draw_params *params = &drawing->tables.params;
    drawing->batch = &stream->batch;
    drawing->gpu = stream->batch.gpu;
    drawing->error = error;
    drawing->most_bytes = gpu_free_bytes(drawing->gpu) / 2;
    drawing->tables.widest_line = rules->widest_line;
    params->line_bytes = rules->line_bytes;
    params->order = (struct draw_order){rules->lines, {0}, rules->low_bits, rules->high_bits};
    memcpy(params->order.key, rules->key, sizeof params->order.key);
    if (rules->sections > UINT32_MAX)
        return DRAWING_TOO_LARGE;
    const uint64_t start_bytes = rules->sections * sizeof(uint64_t);
    const uint64_t record_bytes = rules->sections * sizeof(struct drawn_section);
    const enum drawing_status status =
        claim(drawing, start_bytes + record_bytes + rules->sampled_lines * sizeof(uint64_t),
              &params->starts);
    params->sections = params->starts + start_bytes;
    params->positions = rules->sampled_lines ? params->sections + record_bytes : 0;
    return status;
}

void gpu_drawing_free(struct gpu_drawing *drawing) {
    if (!drawing)
        return;
    struct gpu *gpu = drawing->gpu;
    if (gpu_try_enter(gpu)) {
        for (size_t i = 0; i < drawing->slabs.size / sizeof(CUdeviceptr); i++)
            device_free(gpu, ((const CUdeviceptr *)drawing->slabs.data)[i]);
        gpu_leave(gpu);
    }
    buffer_free(&drawing->slabs);
    share_graph_free(&drawing->graph);
    free(drawing);
}

/* ---- Sections */

static enum draw_method method_for(const struct node *root, uint64_t lines) {
    const struct stock *stock = &root->stock;
    if (!node_open_places(root))
        return DRAW_DISTINCT; /* it has nothing to draw */
    if (!node_is_proportional(root))
        return DRAW_COUNTED;
    if (root->tree->rules->repeat)
        return DRAW_REPEATED;
    const bool products_fit = lines <= UINT64_MAX / stock->units;
    if (products_fit && stock->units <= DRAW_FEW_UNITS)
        return DRAW_FEW;
    for (unsigned k = 0; root->tree->has_repeats && k < stock->kinds; k++)
        if (stock->kind[k].count > 1)
            return products_fit ? DRAW_ALL : DRAW_COUNTED;
    return DRAW_DISTINCT;
}

static uint32_t kind_starts(const struct stock *stock) {
    uint32_t starts = 0;
    for (unsigned k = 0, unit = 0; unit < stock->units; unit += stock->kind[k++].count)
        starts |= 1U << unit;
    return starts;
}

/* The sections of one word mostly have one stock, and a pool's table is too large to repeat. */
static enum drawing_status keep_units(struct gpu_drawing *drawing, const struct node *root,
                                      uint64_t word, struct drawn_section *section) {
    const bool only_in_stock = section->method != DRAW_COUNTED;
    uint64_t key[LENGTH_OF(drawing->last_key)], *end = key;
    *end++ = word;
    *end++ = only_in_stock;
    for (unsigned i = 0; only_in_stock && i < root->touched_kinds; i++)
        *end++ =
            (uint64_t)root->touched_kind[i] << 16 | root->stock.kind[root->touched_kind[i]].count;
    const size_t key_size = (size_t)(end - key) * sizeof *key;
    if (key_size != drawing->last_key_size || memcmp(key, drawing->last_key, key_size) != 0) {
        const struct node_units units = node_units(root, only_in_stock);
        const enum drawing_status status =
            claim(drawing, node_table_bytes(units), &drawing->last_units);
        if (status)
            return status;
        if (!send_node_table(units, drawing->batch, drawing->last_units, drawing->error))
            return DRAWING_FAILED;
        memcpy(drawing->last_key, key, drawing->last_key_size = key_size);
        drawing->last_kinds = units.count;
    }
    section->form.units = drawing->last_units;
    section->kinds = drawing->last_kinds;
    return DRAWING_OK;
}

static enum drawing_status keep_fixed_text(struct gpu_drawing *drawing, const struct node *root,
                                           struct line_form *form) {
    uint8_t *end = put_bytes(drawing->scratch, (struct bytes){root->text, root->text_bytes});
    end = put_bytes(put_bytes(end, root->tree->rules->join), node_suffix(root));
    *end++ = '\n';
    return keep(drawing, drawing->scratch, (size_t)(end - drawing->scratch), &form->fixed);
}

static enum drawing_status keep_given_places(struct gpu_drawing *drawing, const struct node *root,
                                             struct drawn_section *section) {
    if (section->form.take == root->stock.take)
        return DRAWING_OK;
    uint8_t *end = drawing->scratch + section->form.take * sizeof(struct table_unit);
    for (unsigned place = 0; place < section->form.take; place++) {
        const uint32_t placed = root->placed[root->depth + place];
        const struct bytes text =
            placed ? tree_text(root->tree, first_spelling(root->tree, placed - 1))
                   : (struct bytes){0};
        const struct table_unit unit = {(uint32_t)(end - drawing->scratch), (uint16_t)text.size, 0};
        memcpy(drawing->scratch + place * sizeof unit, &unit, sizeof unit);
        end = put_bytes(end, text);
    }
    return keep(drawing, drawing->scratch, (size_t)(end - drawing->scratch), &section->given);
}

static enum drawing_status keep_graph(struct gpu_drawing *drawing, struct node *root,
                                      struct drawn_section *section) {
    const struct share_graph *graph = &drawing->graph;
    enum drawing_status status = share_graph_build(&drawing->graph, root, drawing->error);
    section->layout = graph->layout;
    if (!status)
        status = keep(drawing, graph->children.data, graph->children.size, &section->children);
    return status ? status
                  : keep(drawing, graph->states.data, graph->states.size, &section->states);
}

enum drawing_status gpu_drawing_add_section(struct gpu_drawing *drawing, struct node *root,
                                            uint64_t word, uint64_t lines, struct error *error) {
    struct draw_params *params = &drawing->tables.params;
    struct drawn_section section = {
        .form = {.prefix_bytes = (uint32_t)root->text_bytes,
                 .ending_bytes = (uint32_t)node_suffix(root).size + 1,
                 .line_bytes =
                     (uint32_t)(params->line_bytes ? params->line_bytes : node_line_bytes(root)),
                 .join_bytes = (uint16_t)root->tree->rules->join.size,
                 .take = (uint16_t)(root->section.take - root->depth)},
        .lines = lines,
        .method = method_for(root, lines),
        .units = node_weight(root)};
    section.kind_starts = section.method == DRAW_FEW ? kind_starts(&root->stock) : 0;
    const uint64_t index = params->section_count++, start = drawing->lines;
    drawing->lines += lines;
    drawing->error = error;
    enum drawing_status status = section.method == DRAW_COUNTED
                                     ? keep_graph(drawing, root, &section)
                                     : keep_given_places(drawing, root, &section);
    if (!status)
        status = keep_units(drawing, root, word, &section);
    if (!status)
        status = keep_fixed_text(drawing, root, &section.form);
    if (!status)
        status = send(drawing, &start, sizeof start, params->starts + index * sizeof start);
    return status
               ? status
               : send(drawing, &section, sizeof section, params->sections + index * sizeof section);
}

/* ---- A sample's positions */

static bool send_positions(struct gpu_drawing *drawing, struct error *error) {
    const struct bytes slice = {(const uint8_t *)drawing->position,
                                drawing->position_count * sizeof *drawing->position};
    const uint64_t address = drawing->tables.params.positions + drawing->position_bytes_sent;
    drawing->position_bytes_sent += slice.size;
    drawing->position_count = 0;
    return batch_write(drawing->batch, slice, address, error);
}

bool gpu_drawing_add_position(struct gpu_drawing *drawing, uint64_t position, struct error *error) {
    drawing->position[drawing->position_count++] = position;
    return drawing->position_count < POSITIONS_A_WRITE || send_positions(drawing, error);
}

bool gpu_drawing_finish(struct gpu_drawing *drawing, struct error *error) {
    assert(drawing->lines == drawing->tables.params.order.lines);
    share_graph_free(&drawing->graph);
    return send_positions(drawing, error) && batch_wait(drawing->batch, error);
}

const struct drawn_tables *gpu_drawing_tables(const struct gpu_drawing *drawing) {
    return &drawing->tables;
}
