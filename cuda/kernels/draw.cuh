/* Finds each line of a shuffle or a sample by itself, on a thread of its own: from its number to
 * its position, from there to a section and a rank, and from the rank to its units. */
#ifndef CUDA_KERNELS_DRAW_CUH
#define CUDA_KERNELS_DRAW_CUH

#include "core/portable_hash.h"
#include "cuda/kernels/tiles.cuh"
#include "cuda/kernels/unrank.cuh"

/* ---- The draw of doc/positions.md */

/* One half of a number in the Feistel network. */
template <unsigned LIMBS>
struct Half {
    Number<LIMBS> value;
    uint32_t bits;

    __device__ void add_hash(const Half &other, uint64_t key) {
#pragma unroll
        for (unsigned i = 0; i < LIMBS; i++)
            if (!i || 64 * i < other.bits)
                key = mix64(key + other.value.limb[i]);
        Number<LIMBS> hash = {{key}};
#pragma unroll
        for (unsigned i = 1; i < LIMBS; i++)
            if (64 * i < bits)
                hash.limb[i] = splitmix64(&key);
        value = (value + hash).low_bits(bits);
    }
};

template <unsigned LIMBS>
__device__ Number<LIMBS> shuffled_position(const draw_order &order, Number<LIMBS> number) {
    constexpr unsigned HALF_LIMBS = (LIMBS + 1) / 2;
    using Whole = Number<LIMBS>;
    using Part = Number<HALF_LIMBS>;
    Half<HALF_LIMBS> low = {Part::of(number.low_bits(order.low_bits).limb), order.low_bits};
    Half<HALF_LIMBS> high = {Part::of((number >> order.low_bits).limb), order.high_bits};
    do {
#pragma unroll(LIMBS == 1 ? DRAW_ROUNDS : 1)
        for (unsigned round = 0; round < DRAW_ROUNDS; round += 2) {
            high.add_hash(low, order.key[round]);
            low.add_hash(high, order.key[round + 1]);
        }
        number = (Whole::of(high.value.limb, HALF_LIMBS) << low.bits) +
                 Whole::of(low.value.limb, HALF_LIMBS);
    } while (!(number < Whole::of(order.lines)));
    return number;
}

/* ---- Lines */

template <unsigned LIMBS>
struct DrawnLine {
    line_form form;
    const drawn_section *section;
    Number<LIMBS> rank;

    template <class Visit>
    __device__ void each_unit(Visit visit) const {
        if (section->method == DRAW_COUNTED)
            unrank_by_graph(graph_layout{section->graph}, form, rank.limb[0], visit);
        else
            unrank_by_arithmetic(
                *section, Fraction<LIMBS>(rank, memory_at<const uint64_t>(section->reciprocal)),
                visit);
    }
};

template <unsigned LIMBS>
struct DrawnLines {
    using Position = Number<LIMBS>;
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

    __device__ Position stored(uint64_t array, uint64_t index) const {
        const auto limbs = static_cast<uint32_t>(LIMBS == 1 ? 1 : params.limbs);
        return Position::of(memory_at<const uint64_t>(array) + index * limbs, limbs);
    }

    __device__ DrawnLine<LIMBS> at(uint32_t index) const {
        const Position number = Position::of(params.first_line) + Position{{index}};
        const Position position = params.positions     ? stored(params.positions, number.limb[0])
                                  : params.is_shuffled ? shuffled_position(params.order, number)
                                                       : number;
        const auto start_of = [&](uint32_t each) { return stored(params.starts, each); };
        const uint32_t found = last_starting_by(position, params.section_count, start_of);
        const drawn_section *section = memory_at<const drawn_section>(params.sections) + found;
        return {section->form, section, position - start_of(found)};
    }
};

template <unsigned LIMBS>
__device__ void spell_drawn_tile(const draw_params &params) {
    const DrawnLines<LIMBS> lines(params);
    const uint64_t end = spell_tile(lines, params.text);
    if (!threadIdx.x && (lines.tile + 1) * DRAWN_TILE_LINES >= lines.count)
        *memory_at<uint64_t>(params.text_bytes) = end - params.text;
}

#endif
