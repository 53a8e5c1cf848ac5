/* Small steps that several kernels take. */
#ifndef CUDA_KERNELS_COMMON_CUH
#define CUDA_KERNELS_COMMON_CUH

#include "cuda/kernels.h"

#include <assert.h>

constexpr unsigned ALL_LANES = 0xFFFFFFFF;

template <class T>
__device__ T *memory_at(uint64_t address) {
    return reinterpret_cast<T *>(address);
}

/* The sum of `value` over this lane and the lower ones of its group of `width`. */
__device__ inline uint32_t sum_through_lane(uint32_t value, unsigned lane, unsigned width) {
    for (unsigned distance = 1; distance < width; distance *= 2) {
        const uint32_t lower = __shfl_up_sync(ALL_LANES, value, distance, width);
        value += lane >= distance ? lower : 0;
    }
    return value;
}

/* A block writes text in aligned vectors, from `head` to `tail`. The few bytes before and after
 * those go one by one, and `own_byte` is this thread's, unless it is past the end. */
struct VectorSpan {
    uint32_t head, tail, own_byte;

    __device__ VectorSpan(uint64_t text, uint32_t bytes)
        : head(min(static_cast<uint32_t>(-text % VECTOR_BYTES), bytes)),
          tail(bytes - (bytes - head) % VECTOR_BYTES),
          own_byte(threadIdx.x < head ? threadIdx.x : tail + threadIdx.x - head) {
    }
};

/* The last of `count` indices whose start is not after `target`. Starts rise, from 0. */
template <class Target, class StartOf>
__device__ uint32_t last_starting_by(const Target &target, uint64_t count, StartOf start_of) {
    uint32_t first = 0;
    for (uint32_t left = static_cast<uint32_t>(count); left > 1; left -= left / 2)
        first += target < start_of(first + left / 2) ? 0 : left / 2;
    return first;
}

/* In a list whose slots take several blocks each: the one that this block works on. */
template <class Slot>
__device__ Slot slot_of_block(const list_params &params) {
    const Slot *slots = memory_at<const Slot>(params.slots);
    return slots[last_starting_by(params.first_block + blockIdx.x, params.slot_count,
                                  [=](uint32_t index) { return slots[index].first_tile; })];
}

/* ---- Three ways to turn four label indices into four bytes of text. */

struct LabelsInRegisters {
    uint4 table;

    /* A byte permute picks from 8 bytes by nibbles: look in both halves, then pick by bit 3. */
    __device__ uint32_t operator()(uint32_t indices) const {
        const uint32_t nibbles = __byte_perm(indices | indices >> 4, 0, 0x4420);
        const uint32_t low = __byte_perm(table.x, table.y, nibbles & 0x7777);
        const uint32_t high = __byte_perm(table.z, table.w, nibbles & 0x7777);
        return __byte_perm(low, high, 0x3210 | (nibbles >> 1 & 0x4444));
    }
};

struct LabelsInMemory {
    const uint8_t *table;

    __device__ uint32_t operator()(uint32_t indices) const {
        uint32_t text = 0;
#pragma unroll
        for (int shift = 0; shift < 32; shift += 8)
            text |= uint32_t{__ldg(table + (indices >> shift & 0xFF))} << shift;
        return text;
    }
};

struct NoLabels {
    __device__ uint32_t operator()(uint32_t text) const {
        return text;
    }
};

/* Calls `use` with the quickest of them that the text allows. */
template <class Use>
__device__ auto with_labels(const labelled_text &text, Use use) {
    assert(text.labels % VECTOR_BYTES == 0);
    if (!text.label_count)
        return use(NoLabels{});
    if (text.label_count > REGISTER_LABELS)
        return use(LabelsInMemory{memory_at<const uint8_t>(text.labels)});
    return use(LabelsInRegisters{*memory_at<const uint4>(text.labels)});
}

#endif
