/* Three ways to turn four label indices into four bytes of text. */
#ifndef CUDA_KERNELS_LABELS_CUH
#define CUDA_KERNELS_LABELS_CUH

#include "cuda/kernels/common.cuh"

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
