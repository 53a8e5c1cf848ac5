/* Writes a piece's text from that of its shape, by looking each byte up among the piece's labels.
 * A thread does 16 bytes at a time, which is enough to keep up with the card's memory. */
#ifndef CUDA_KERNELS_RELABEL_CUH
#define CUDA_KERNELS_RELABEL_CUH

#include "cuda/kernels/common.cuh"

/* The 16 bytes that start `WORDS` words and `bits` bits into `from`. */
template <unsigned WORDS>
__device__ uint4 read_shifted(const uint4 *from, unsigned bits) {
    const uint4 low = __ldg(from), high = __ldg(from + 1);
    const uint32_t word[] = {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
    return uint4{__funnelshift_r(word[WORDS], word[WORDS + 1], bits),
                 __funnelshift_r(word[WORDS + 1], word[WORDS + 2], bits),
                 __funnelshift_r(word[WORDS + 2], word[WORDS + 3], bits),
                 __funnelshift_r(word[WORDS + 3], word[WORDS + 4], bits)};
}

/* The stores are marked as streaming, so that the shape's text stays in the cache. */
template <unsigned WORDS, class Labels>
__device__ void relabel_vectors(uint4 *out, const uint4 *in, unsigned bits, uint32_t vectors,
                                Labels labels) {
#pragma unroll 4
    for (uint32_t i = threadIdx.x; i < vectors; i += BLOCK_THREADS) {
        const uint4 indices = read_shifted<WORDS>(in + i, bits);
        __stcs(out + i,
               uint4{labels(indices.x), labels(indices.y), labels(indices.z), labels(indices.w)});
    }
}

/* A piece may start anywhere, so a vector that is aligned in its text may lie across two vectors
 * of indices. */
template <class Labels>
__device__ void relabel_tile(const relabel_slot &slot, uint32_t tile, Labels labels) {
    const uint32_t bytes = slot.source.bytes;
    const auto [head, tail, own_byte] = VectorSpan(slot.text, bytes);
    if (!tile && own_byte < bytes)
        memory_at<uint8_t>(slot.text)[own_byte] =
            static_cast<uint8_t>(labels(memory_at<const uint8_t>(slot.source.indices)[own_byte]));

    const uint32_t first = min(head + tile * TILE_BYTES, tail);
    const uint32_t vectors = min(tail - first, uint32_t{TILE_BYTES}) / VECTOR_BYTES;
    uint4 *out = memory_at<uint4>(slot.text + first);
    const uint4 *in = memory_at<const uint4>(slot.source.indices + tile * uint64_t{TILE_BYTES});
    const unsigned bits = head % 4 * 8;
    if (head < 4)
        relabel_vectors<0>(out, in, bits, vectors, labels);
    else if (head < 8)
        relabel_vectors<1>(out, in, bits, vectors, labels);
    else if (head < 12)
        relabel_vectors<2>(out, in, bits, vectors, labels);
    else
        relabel_vectors<3>(out, in, bits, vectors, labels);
}

__device__ inline void relabel(const list_params &params) {
    const relabel_slot slot = slot_of_block<relabel_slot>(params);
    const auto tile = static_cast<uint32_t>(params.first_block + blockIdx.x - slot.first_tile);
    assert(slot.source.indices % VECTOR_BYTES == 0);
    with_labels(slot.source, [&](auto labels) { relabel_tile(slot, tile, labels); });
}

#endif
