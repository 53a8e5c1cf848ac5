/* Finds each line of a shuffle or a sample by itself, on a thread of its own: from its number to
 * its position, from there to a section and a rank, and from the rank to its units. */
#ifndef CUDA_KERNELS_DRAW_CUH
#define CUDA_KERNELS_DRAW_CUH

#include "core/portable_hash.h"
#include "cuda/kernels/tiles.cuh"
#include "cuda/kernels/unrank.cuh"

/* The draw of doc/positions.md. */
__device__ inline uint64_t shuffled_position(const draw_order &order, uint64_t number) {
    const uint64_t low_mask = (uint64_t{1} << order.low_bits) - 1;
    const uint64_t high_mask = (uint64_t{1} << order.high_bits) - 1;
    uint64_t low = number & low_mask, high = number >> order.low_bits;
    do {
#pragma unroll
        for (unsigned round = 0; round < DRAW_ROUNDS; round += 2) {
            high = (high + mix64(order.key[round] + low)) & high_mask;
            low = (low + mix64(order.key[round + 1] + high)) & low_mask;
        }
        number = high << order.low_bits | low;
    } while (number >= order.lines);
    return number;
}

struct DrawnLine {
    line_form form;
    const drawn_section *section;
    uint64_t rank;

    template <class Visit>
    __device__ void each_unit(Visit visit) const {
        if (section->method == DRAW_COUNTED)
            unrank_by_graph(graph_layout{section->graph}, form, rank, visit);
        else
            unrank_in_proportion(*section, rank, visit);
    }
};

struct DrawnLines {
    static constexpr uint32_t tile_lines = DRAWN_TILE_LINES;
    const draw_params &params;
    uint32_t count, line_bytes, tile;
    uint32_t *tile_sizes;

    __device__ explicit DrawnLines(const draw_params &launch)
        : params(launch), count(static_cast<uint32_t>(launch.lines)),
          line_bytes(static_cast<uint32_t>(launch.line_bytes)),
          tile(static_cast<uint32_t>(launch.first_block + blockIdx.x)),
          tile_sizes(memory_at<uint32_t>(launch.tile_sizes)) {
    }

    __device__ DrawnLine at(uint32_t index) const {
        const uint64_t number = params.first_line + index;
        const uint64_t position = params.positions
                                      ? memory_at<const uint64_t>(params.positions)[number]
                                      : shuffled_position(params.order, number);
        const uint64_t *starts = memory_at<const uint64_t>(params.starts);
        const uint32_t found = last_starting_by(
            position, params.section_count, [=](uint32_t each) { return __ldg(starts + each); });
        const drawn_section *section = memory_at<const drawn_section>(params.sections) + found;
        assert(position - starts[found] < section->lines);
        return {section->form, section, position - starts[found]};
    }
};

#endif
