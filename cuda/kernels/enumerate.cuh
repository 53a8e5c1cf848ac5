/* Enumerates lines with one thread for each character position.
 *
 * A team of threads holds one line, a unit each. It writes the line, and steps to the next with a
 * few votes and one exchange. A team is part of a warp where the units fit, and a block where they
 * do not; the steps are the same. */
#ifndef CUDA_KERNELS_ENUMERATE_CUH
#define CUDA_KERNELS_ENUMERATE_CUH

#include "cuda/kernels/common.cuh"

/* blockDim.x is a power of two up to 32. All teams of a warp must make the same calls. */
struct WarpTeam {
    /* The first team of this thread's warp. */
    __device__ unsigned first_of_warp() const {
        return threadIdx.y & ~(WARP_THREADS / blockDim.x - 1);
    }

    /* The value of the thread at `position`. */
    __device__ uint32_t from(uint32_t value, int position) const {
        return __shfl_sync(ALL_LANES, value, position, blockDim.x);
    }

    /* The last position at which the condition holds, or -1. */
    __device__ int last_where(bool condition) const {
        const unsigned votes =
            __ballot_sync(ALL_LANES, condition) >> (threadIdx.y * blockDim.x % WARP_THREADS);
        return 31 - __clz(votes & ALL_LANES >> (WARP_THREADS - blockDim.x));
    }

    /* The sum of the values at the positions before this thread's. */
    __device__ uint32_t sum_before(uint32_t value) const {
        return sum_through_lane(value, threadIdx.x, blockDim.x) - value;
    }
};

/* blockDim.x is a multiple of 32, and blockDim.y is 1. Each call ends with a barrier, so that the
 * next may use `shared` again. */
struct BlockTeam {
    uint32_t *shared; /* a word for each thread */

    __device__ unsigned first_of_warp() const {
        return 0;
    }

    __device__ uint32_t from(uint32_t value, int position) const {
        shared[threadIdx.x] = value;
        __syncthreads();
        value = shared[min(static_cast<unsigned>(position), blockDim.x - 1)];
        __syncthreads();
        return value;
    }

    /* Gives lane i of each warp the value that the last lane of warp i offers, or 0. */
    __device__ uint32_t from_each_warp(uint32_t value) const {
        const unsigned lane = threadIdx.x % WARP_THREADS;
        if (lane == WARP_THREADS - 1)
            shared[threadIdx.x / WARP_THREADS] = value;
        __syncthreads();
        value = lane < blockDim.x / WARP_THREADS ? shared[lane] : 0;
        __syncthreads();
        return value;
    }

    __device__ int last_where(bool condition) const {
        const uint32_t votes = from_each_warp(__ballot_sync(ALL_LANES, condition));
        const int warp = 31 - __clz(__ballot_sync(ALL_LANES, votes != 0));
        const int lane = 31 - __clz(__shfl_sync(ALL_LANES, votes, warp));
        return warp < 0 ? -1 : warp * WARP_THREADS + lane;
    }

    __device__ uint32_t sum_before(uint32_t value) const {
        const unsigned lane = threadIdx.x % WARP_THREADS;
        const uint32_t in_warp = sum_through_lane(value, lane, WARP_THREADS);
        const uint32_t of_warp = from_each_warp(in_warp);
        const uint32_t before_warp = sum_through_lane(of_warp, lane, WARP_THREADS) - of_warp;
        return __shfl_sync(ALL_LANES, before_warp, threadIdx.x / WARP_THREADS) + in_warp - value;
    }
};

/* The classic step to the next permutation. The pivot is the last unit that is below its right
 * neighbour. It swaps with its successor, the last unit above it, and what follows is reversed:
 *
 *     a c e d b   ->   a d e c b   ->   a d b c e
 *       ^   ^
 *
 * Each thread works out which position its next unit comes from, so one exchange does it all. Units
 * that a line leaves out are kept in falling order, so that each step changes the line itself.
 * After the last line, the result has no meaning. */
template <class Team>
__device__ uint32_t next_unit(const Team &team, uint32_t mine, int take, int units) {
    const int at = threadIdx.x;
    const uint32_t right = team.from(mine, at + 1);
    const int pivot = team.last_where(at + 1 < units && mine < right);
    const uint32_t pivot_unit = team.from(mine, pivot);
    const int successor = team.last_where(at < units && mine > pivot_unit);

    const int sorted_at = at < take ? at : take + units - 1 - at;
    const int mirror = units + pivot - sorted_at;
    return team.from(mine, at < pivot            ? at
                           : at == pivot         ? successor
                           : mirror == successor ? pivot
                                                 : mirror);
}

__device__ inline void copy_bytes(uint8_t *out, const uint8_t *in, uint32_t size) {
#pragma unroll 1
    for (uint32_t i = 0; i < size; i++)
        out[i] = in[i];
}

__device__ inline void write_line(const rank_range &range, const uint8_t *labels, uint32_t mine,
                                  uint32_t column, uint8_t *line) {
#pragma unroll 1
    for (uint32_t i = threadIdx.x; i < range.prefix_bytes; i += blockDim.x)
        line[i] = labels[i];
    const uint32_t ending_column = range.width - range.ending_bytes;
#pragma unroll 1
    for (uint32_t i = threadIdx.x; i < range.ending_bytes; i += blockDim.x)
        line[ending_column + i] = labels[range.join_label + range.join_bytes + i];
    if (threadIdx.x >= range.take)
        return;
    const uint32_t width = mine & 0xFFFF;
    uint8_t *const out = line + range.prefix_bytes + column;
    copy_bytes(out, labels + range.prefix_bytes + (mine >> 16), width);
    assert(range.prefix_bytes + column + width <= ending_column);
    if (threadIdx.x + 1 < range.take)
        copy_bytes(out + width, labels + range.join_label, range.join_bytes);
}

template <class Team>
__device__ void enumerate(const Team &team, const list_params &params) {
    const rank_range range =
        memory_at<const rank_range>(params.slots)[params.first_block + blockIdx.x];
    assert(range.take <= range.units && range.units <= blockDim.x);
    assert(range.lines <= blockDim.y * range.lines_per_team);
    /* Whole warps leave, or none: a team with no lines must still take part in its warp's votes. */
    if (team.first_of_warp() * range.lines_per_team >= range.lines)
        return;
    const uint32_t *first_lines = memory_at<const uint32_t>(range.first_lines);
    const uint32_t at = threadIdx.x, first = threadIdx.y * range.lines_per_team;

    uint32_t mine = 0; /* the unit at this thread's position */
    if (first < range.lines && at < range.units)
        mine = first_lines[threadIdx.y * range.units +
                           (at < range.take ? at : range.take + range.units - 1 - at)];

    uint8_t *line = memory_at<uint8_t>(range.text) + uint64_t{first} * range.width;
    for (uint32_t i = 0; i < range.lines_per_team; i++, line += range.width) {
        const uint32_t column = range.unit_width
                                    ? at * (range.unit_width + range.join_bytes)
                                    : team.sum_before((mine & 0xFFFF) + range.join_bytes);
        if (first + i < range.lines)
            write_line(range, memory_at<const uint8_t>(range.labels), mine, column, line);
        mine = next_unit(team, mine, range.take, range.units);
    }
}

#endif
