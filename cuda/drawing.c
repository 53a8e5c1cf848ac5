#include "cuda/drawing.h"

#include "cuda/unit_table.h"
#include "plan/catalog.h"
#include "plan/seek.h"
#include "tree/count.h"
#include "tree/groups.h"

#include <assert.h>
#include <stdlib.h>

enum { SLAB_BYTES = 2 << 20, MOST_GRAPH_BYTES = 16 << 20 };

enum drawing_status {
    DRAWING_OK,
    DRAWING_TOO_LARGE, /* for the kernels' tables, or for the card */
    DRAWING_TOO_WIDE,  /* for a graph's numbers */
    DRAWING_FAILED,
};

static_assert((int)SHUFFLE_ROUNDS == DRAW_ROUNDS, "the kernel has a key for each round");

struct drawn_tables {
    struct gpu *gpu;
    struct draw_params params; /* all that is the same for every launch */
    struct big first_line;     /* the kernel's number for the selection's first */
    size_t widest_line;
    struct buffer slabs; /* of CUdeviceptr */

    /* While it is filled. */
    struct batch *batch;
    struct error *error;
    size_t most_bytes;   /* that it may still take, so as to leave the streams some memory */
    uint64_t next, room; /* in the last slab */
    struct kernel_graph graph;

    /* The last unit table, which the next section may use too. */
    uint64_t last_units;
    uint32_t last_kinds;
    size_t last_key_size;
    uint64_t last_key[2 + WORD_MAX_UNITS];

    uint8_t scratch[WORD_MAX_UNITS * sizeof(struct table_unit) + LINE_MAX_BYTES + JOIN_MAX_BYTES];
};

/* ---- Memory on the device */

static enum drawing_status claim(struct drawn_tables *tables, uint64_t size, uint64_t *address) {
    size = ROUND_UP(size, VECTOR_BYTES);
    if (size > tables->room) {
        const uint64_t slab_bytes = MAX(size, (uint64_t)SLAB_BYTES);
        CUdeviceptr slab;
        if (slab_bytes > tables->most_bytes)
            return DRAWING_TOO_LARGE;
        if (!DEVICE_CALL(tables->gpu, tables->error, cuMemAlloc, &slab, slab_bytes))
            return DRAWING_FAILED;
        if (!buffer_append(&tables->slabs, &slab, sizeof slab)) {
            device_free(tables->gpu, slab);
            fail_memory(tables->error);
            return DRAWING_FAILED;
        }
        tables->most_bytes -= slab_bytes;
        tables->next = slab;
        tables->room = slab_bytes;
    }
    *address = tables->next;
    tables->next += size;
    tables->room -= size;
    return DRAWING_OK;
}

static enum drawing_status send(struct drawn_tables *tables, const void *data, size_t size,
                                uint64_t address) {
    return batch_write(tables->batch, (struct bytes){data, size}, address, tables->error)
               ? DRAWING_OK
               : DRAWING_FAILED;
}

static enum drawing_status keep(struct drawn_tables *tables, const void *data, size_t size,
                                uint64_t *address) {
    const enum drawing_status status = claim(tables, size, address);
    return status ? status : send(tables, data, size, *address);
}

/* ---- Sections */

/* The tree's flag spares a look through a large pool. */
static bool has_equal_units(const struct node *root) {
    return root->tree->has_repeats && stock_has_repeats(&root->stock);
}

static enum draw_method method_for(const struct node *root) {
    const unsigned units = root->stock.units;
    if (!node_open_places(root))
        return DRAW_DISTINCT; /* it has nothing to draw */
    if (!node_is_proportional(root))
        return node_is_mask(root) ? DRAW_MASK : DRAW_COUNTED;
    if (root->tree->rules->repeat)
        return DRAW_REPEATED;
    if (has_equal_units(root))
        return units <= DRAW_FEW_UNITS ? DRAW_FEW : DRAW_ALL;
    return units <= 2 * DRAW_FEW_UNITS ? DRAW_FEW : DRAW_DISTINCT;
}

static uint64_t kind_starts(const struct stock *stock) {
    uint64_t starts = 0;
    for (unsigned k = 0, unit = 0; unit < stock->units; unit += stock->kind[k++].count)
        starts |= (uint64_t)1 << unit;
    return starts;
}

/* The sections of one word mostly have one stock, and a pool's table is too large to repeat. */
static enum drawing_status keep_units(struct drawn_tables *tables, const struct node *root,
                                      uint64_t word, struct drawn_section *section) {
    const bool only_in_stock = section->method != DRAW_COUNTED;
    uint64_t key[LENGTH_OF(tables->last_key)], *end = key;
    *end++ = word;
    *end++ = only_in_stock;
    for (unsigned i = 0; only_in_stock && i < root->touched_kinds; i++)
        *end++ =
            (uint64_t)root->touched_kind[i] << 16 | root->stock.kind[root->touched_kind[i]].count;
    const size_t key_size = (size_t)(end - key) * sizeof *key;
    if (key_size != tables->last_key_size || memcmp(key, tables->last_key, key_size) != 0) {
        const struct node_units units = node_units(root, only_in_stock);
        const enum drawing_status status =
            claim(tables, node_table_bytes(units), &tables->last_units);
        if (status)
            return status;
        if (!send_node_table(units, tables->batch, tables->last_units, tables->error))
            return DRAWING_FAILED;
        memcpy(tables->last_key, key, tables->last_key_size = key_size);
        tables->last_kinds = units.count;
    }
    section->form.units = tables->last_units;
    section->kinds = tables->last_kinds;
    return DRAWING_OK;
}

static enum drawing_status keep_fixed_text(struct drawn_tables *tables, const struct node *root,
                                           struct line_form *form) {
    uint8_t *end = put_bytes(tables->scratch, (struct bytes){root->text, root->text_bytes});
    end = put_bytes(put_bytes(end, root->join), node_ending(root));
    return keep(tables, tables->scratch, (size_t)(end - tables->scratch), &form->fixed);
}

static enum drawing_status keep_given_places(struct drawn_tables *tables, const struct node *root,
                                             struct drawn_section *section) {
    if (section->form.take == root->stock.take)
        return DRAWING_OK;
    uint8_t *end = tables->scratch + section->form.take * sizeof(struct table_unit);
    for (unsigned place = 0; place < section->form.take; place++) {
        const uint32_t placed = root->placed[root->depth + place];
        const struct bytes text =
            placed ? tree_text(root->tree, first_spelling(root->tree, placed - 1))
                   : (struct bytes){0};
        const struct table_unit unit = {(uint32_t)(end - tables->scratch), (uint16_t)text.size, 0};
        memcpy(tables->scratch + place * sizeof unit, &unit, sizeof unit);
        end = put_bytes(end, text);
    }
    return keep(tables, tables->scratch, (size_t)(end - tables->scratch), &section->given);
}

static enum drawing_status keep_graph(struct drawn_tables *tables, struct node *root,
                                      struct drawn_section *section) {
    const struct kernel_graph *made = &tables->graph;
    if (!kernel_graph_make(&tables->graph, root))
        return node_check(root, tables->error) ? DRAWING_TOO_LARGE : DRAWING_FAILED;
    section->graph = made->layout;
    const enum drawing_status status =
        keep(tables, made->children.data, made->children.size, &section->graph.children);
    return status ? status
                  : keep(tables, made->graph.states.data, made->graph.states.size,
                         &section->graph.states);
}

static enum drawing_status keep_first_units(struct drawn_tables *tables, const struct tree *tree,
                                            struct drawn_section *section) {
    uint32_t first[WORD_MAX_UNITS + 1];
    for (uint32_t kind = 0; kind <= tree->kinds; kind++)
        first[kind] = spellings_before(tree, kind);
    return keep(tables, first, (tree->kinds + 1) * sizeof *first, &section->first_units);
}

/* All that the section's method needs, but for its units. */
static enum drawing_status keep_method(struct drawn_tables *tables, struct node *root,
                                       const struct big *lines, struct drawn_section *section) {
    section->method = method_for(root);
    if (section->method == DRAW_COUNTED)
        return lines->size > 1 ? DRAWING_TOO_WIDE : keep_graph(tables, root, section);
    section->units = node_weight(root);
    section->kind_starts =
        section->method == DRAW_FEW && has_equal_units(root) ? kind_starts(&root->stock) : 0;
    const size_t limbs = RECIPROCAL_LIMBS(tables->params.limbs > 1 ? DRAW_MAX_LIMBS : 1U);
    struct big reciprocal;
    big_reciprocal(&reciprocal, lines, limbs);
    const enum drawing_status status = keep(tables, big_padded(&reciprocal, limbs),
                                            limbs * sizeof *reciprocal.limb, &section->reciprocal);
    return status                         ? status
           : section->method == DRAW_MASK ? keep_first_units(tables, root->tree, section)
                                          : keep_given_places(tables, root, section);
}

static enum drawing_status add_section(struct drawn_tables *tables, struct sections *sections) {
    struct draw_params *params = &tables->params;
    struct node *root = section_root(sections);
    if (!node_check(root, tables->error) || !stop_check(sections->stop, tables->error))
        return DRAWING_FAILED;
    struct drawn_section section = {
        .form = {.prefix_bytes = (uint32_t)root->text_bytes,
                 .ending_bytes = (uint32_t)node_ending(root).size,
                 .line_bytes =
                     (uint32_t)(params->line_bytes ? params->line_bytes : node_line_bytes(root)),
                 .join_bytes = (uint16_t)root->join.size,
                 .take = (uint16_t)(root->section.take - root->depth)}};
    const uint64_t index = params->section_count++;
    const size_t start_bytes = params->limbs * sizeof(uint64_t);
    struct big lines;
    section_lines(sections, &lines);
    enum drawing_status status = keep_method(tables, root, &lines, &section);
    if (!status)
        status = keep_units(tables, root, sections->words, &section);
    if (!status)
        status = keep_fixed_text(tables, root, &section.form);
    if (!status)
        status = send(tables, big_padded(tally_total(&sections->start), params->limbs), start_bytes,
                      params->starts + index * start_bytes);
    return status
               ? status
               : send(tables, &section, sizeof section, params->sections + index * sizeof section);
}

static enum drawing_status add_sections(struct drawn_tables *tables, struct sections *sections) {
    enum drawing_status status = DRAWING_OK;
    enum pull pulled = PULL_END;
    while (!status && (pulled = sections_next(sections, tables->error)) == PULL_ITEM)
        status = add_section(tables, sections);
    return pulled == PULL_FAILED ? DRAWING_FAILED : status;
}

/* ---- Making one */

static enum drawing_status add_sample(struct drawn_tables *tables,
                                      const struct selection *selection, const struct stop *stop) {
    const size_t limbs = tables->params.limbs;
    uint64_t slice[1024];
    enum drawing_status status = DRAWING_OK;
    for (size_t done = 0, count; !status && done < selection->sample.count; done += count) {
        count = MIN(selection->sample.count - done, LENGTH_OF(slice) / limbs);
        for (size_t i = 0; i < count; i++) {
            struct big position;
            selection_sampled(selection, done + i, &position);
            limbs_copy(slice + i * limbs, big_padded(&position, limbs), limbs);
        }
        status = stop_check(stop, tables->error)
                     ? send(tables, slice, count * limbs * sizeof *slice,
                            tables->params.positions + done * limbs * sizeof *slice)
                     : DRAWING_FAILED;
    }
    return status;
}

static enum drawing_status fill_tables(struct drawn_tables *tables,
                                       const struct selection *selection,
                                       struct sections *sections) {
    const struct catalog *catalog = selection->catalog;
    const struct shuffle *shuffle = &selection->shuffle;
    struct draw_params *params = &tables->params;
    params->limbs = catalog->lines.size;
    params->is_shuffled = selection->is_shuffled;
    if (!selection->is_sampled)
        big_copy(&tables->first_line, &selection->range.first);
    tables->widest_line = catalog->widest_line;
    params->line_bytes = catalog->line_bytes;
    params->order.low_bits = (uint32_t)shuffle->low_bits;
    params->order.high_bits = (uint32_t)shuffle->high_bits;
    limbs_copy(params->order.lines, catalog->lines.limb, catalog->lines.size);
    memcpy(params->order.key, shuffle->key, sizeof params->order.key);
    if (catalog->sections > UINT32_MAX)
        return DRAWING_TOO_LARGE;

    const size_t position_bytes = params->limbs * sizeof(uint64_t);
    const uint64_t start_bytes = catalog->sections * position_bytes;
    const uint64_t record_bytes = catalog->sections * sizeof(struct drawn_section);
    enum drawing_status status =
        claim(tables, start_bytes + record_bytes + selection->sample.count * position_bytes,
              &params->starts);
    params->sections = params->starts + start_bytes;
    params->positions = selection->is_sampled ? params->sections + record_bytes : 0;
    if (!status)
        status = add_sections(tables, sections);
    assert(status || big_compare(tally_total(&sections->start), &catalog->lines) == 0);
    kernel_graph_free(&tables->graph);
    return status ? status : add_sample(tables, selection, sections->stop);
}

const char *why_not_drawing(const struct selection *selection) {
    /* With more than this, it is quicker to find each line than to make a table of each section. */
    enum { MOST_SECTIONS_A_LINE = 16 };
    if (selection->catalog->lines.size > DRAW_MAX_LIMBS)
        return "the job has 2^512 lines or more, which the kernels cannot number";
    struct big lines;
    selection_lines(selection, &lines);
    return big_clamp(&lines) < selection->catalog->sections / MOST_SECTIONS_A_LINE
               ? "too few lines are wanted to repay the GPU's tables"
               : NULL;
}

bool drawing_make(struct drawing *drawing, const struct selection *selection,
                  struct gpu_stream *stream, struct error *error) {
    drawing->why_not = why_not_drawing(selection);
    if (drawing->why_not)
        return true;
    struct drawn_tables *tables = drawing->tables = calloc(1, sizeof *tables);
    struct catalog_reader *reader =
        tables ? catalog_reader_new(selection->catalog, stream->stop) : NULL;
    if (tables)
        tables->gpu = stream->batch.gpu;
    if (!reader)
        return fail_memory(error);
    tables->batch = &stream->batch;
    tables->error = error;
    tables->graph.graph.most_bytes = MOST_GRAPH_BYTES;
    tables->most_bytes = gpu_free_bytes(tables->gpu) / 2;
    const enum drawing_status status = fill_tables(tables, selection, reader->sections);
    catalog_reader_free(reader);
    if (status == DRAWING_FAILED || !batch_wait(&stream->batch, error))
        return false;
    if (status != DRAWING_OK) {
        drawing_free(drawing);
        drawing->why_not = status == DRAWING_TOO_LARGE
                               ? "the job's tables would be too large for the GPU"
                               : "a word has 2^64 lines or more that take counting, which the "
                                 "kernels do in 64 bits";
    }
    return true;
}

void drawing_free(struct drawing *drawing) {
    struct drawn_tables *tables = drawing->tables;
    if (!tables)
        return;
    if (gpu_try_enter(tables->gpu)) {
        for (size_t i = 0; i < tables->slabs.size / sizeof(CUdeviceptr); i++)
            device_free(tables->gpu, ((const CUdeviceptr *)tables->slabs.data)[i]);
        gpu_leave(tables->gpu);
    }
    buffer_free(&tables->slabs);
    free(tables);
    drawing->tables = NULL;
}

/* ---- Writing lines */

enum {
    /* A block adds up the sizes of all earlier tiles, so a launch must not have too many. */
    LAUNCH_MOST_LINES = 4096 * DRAWN_TILE_LINES,
    LAUNCH_MOST_BYTES = 1 << 30,
};

static bool launch_drawn(struct gpu_stream *stream, struct draw_params *params,
                         struct error *error) {
    struct batch *batch = &stream->batch;
    struct grid grid = {params->limbs > 1 ? MEASURE_DRAWN_WIDE : MEASURE_DRAWN,
                        DIVIDE_UP(params->lines, DRAWN_TILE_LINES), BLOCK_THREADS, 1};
    const bool is_measured = params->line_bytes || device_launch(batch->gpu, batch->stream, grid,
                                                                 &params->first_block, error);
    grid.kernel = params->limbs > 1 ? SPELL_DRAWN_WIDE : SPELL_DRAWN;
    const bool is_launched =
        is_measured && device_launch(batch->gpu, batch->stream, grid, &params->first_block, error);
    uint64_t *size = &stream->size_on_host;
    *size = params->lines * params->line_bytes;
    return batch_mark(batch, error) && is_launched &&
           (params->line_bytes ||
            stream_fetch(stream, size, params->text_bytes, sizeof *size, error));
}

bool drawing_write(const struct drawing *drawing, struct gpu_stream *stream,
                   const struct big *offset, uint64_t lines, uint64_t address, size_t *size,
                   struct error *error) {
    const struct drawn_tables *tables = drawing->tables;
    const uint64_t most_lines =
        MIN(LAUNCH_MOST_BYTES / tables->widest_line, (size_t)LAUNCH_MOST_LINES);
    struct draw_params params = tables->params;
    params.tile_sizes = stream->batch.tile_sizes;
    params.text_bytes = stream->size_on_device;
    struct big line;
    big_add(&line, &tables->first_line, offset);
    *size = 0;
    for (uint64_t done = 0; done < lines; done += params.lines) {
        limbs_copy(params.first_line, big_padded(&line, DRAW_MAX_LIMBS), DRAW_MAX_LIMBS);
        params.lines = MIN(lines - done, most_lines);
        params.text = address + *size;
        if (!stop_check(stream->stop, error) || !launch_drawn(stream, &params, error))
            return false;
        *size += stream->size_on_host;
        big_add_small(&line, params.lines);
    }
    return true;
}
