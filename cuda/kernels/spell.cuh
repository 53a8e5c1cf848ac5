/* Spells lines whose units have been chosen already: by the enumerator, a graph, or the host. */
#ifndef CUDA_KERNELS_SPELL_CUH
#define CUDA_KERNELS_SPELL_CUH

#include "cuda/kernels/unrank.cuh"

/* ---- A piece: a plain one from its orders, and a ruled one from its graph */

struct OrderedLine {
    line_form form;
    const uint16_t *order;

    __device__ OrderedLine(const spell_slot &slot, uint32_t index)
        : form(slot.form),
          order(memory_at<const uint16_t>(slot.orders) + uint64_t{index} * slot.form.take) {
    }

    template <class Visit>
    __device__ void each_unit(Visit visit) const {
        for (unsigned place = 0; place < form.take; place++)
            visit_unit(form.units, __ldg(order + place), visit);
    }
};

struct GraphLine {
    line_form form;
    graph_layout graph;
    uint32_t rank;

    __device__ GraphLine(const graph_slot &slot, uint32_t index)
        : form(slot.form), graph(slot.graph), rank(index) {
    }

    template <class Visit>
    __device__ void each_unit(Visit visit) const {
        unrank_by_graph(graph, form, rank, visit);
    }
};

/* The lines of the slot that this block has a tile of. */
template <class Slot, class Line>
struct SlotLines {
    static constexpr uint32_t tile_lines = TILE_LINES;
    Slot slot;
    uint32_t count, line_bytes, tile;
    uint32_t *tile_sizes;

    __device__ explicit SlotLines(const list_params &params)
        : slot(slot_of_block<Slot>(params)), count(static_cast<uint32_t>(slot.lines)),
          line_bytes(slot.form.line_bytes),
          tile(static_cast<uint32_t>(params.first_block + blockIdx.x - slot.first_tile)),
          tile_sizes(memory_at<uint32_t>(params.tile_sizes) + slot.first_tile) {
    }

    __device__ Line at(uint32_t index) const {
        return {slot, index};
    }
};

using OrderedLines = SlotLines<spell_slot, OrderedLine>;
using GraphLines = SlotLines<graph_slot, GraphLine>;

/* ---- Rows. A warp takes one, with a thread for each character position. */

__device__ inline void spell_row(const list_params &params) {
    const uint64_t index =
        (params.first_block + blockIdx.x) * BLOCK_ROWS + threadIdx.x / WARP_THREADS;
    if (index >= params.slot_count)
        return;
    const row_slot row = memory_at<const row_slot>(params.slots)[index];
    const row_form form = *memory_at<const row_form>(row.form);
    const uint32_t *numbers = memory_at<const uint32_t>(row.data);
    const uint8_t *start = reinterpret_cast<const uint8_t *>(numbers + row.lines);
    const uint8_t *ending = memory_at<const uint8_t>(form.ending);
    uint8_t *out = memory_at<uint8_t>(row.text);
    for (uint32_t line = 0; line < row.lines; line++) {
        visit_unit(form.units, __ldg(numbers + line), [&](const uint8_t *unit, uint32_t width) {
            const uint32_t unit_end = row.start_bytes + width;
            const uint32_t line_end = unit_end + static_cast<uint32_t>(form.ending_bytes);
            for (uint32_t column = threadIdx.x % WARP_THREADS; column < line_end;
                 column += WARP_THREADS)
                out[column] = __ldg(column < row.start_bytes ? start + column
                                    : column < unit_end      ? unit + (column - row.start_bytes)
                                                             : ending + (column - unit_end));
            out += line_end;
        });
    }
}

#endif
