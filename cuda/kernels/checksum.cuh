/* XXH64 of frames whose text never leaves the card.
 *
 * Device memory holds one enumerated text for each shape, made of label indices. A frame is hashed
 * by reading those texts and looking its own labels up on the way. XXH64 is serial within a frame,
 * so the speed comes from thousands of frames at once. */
#ifndef CUDA_KERNELS_CHECKSUM_CUH
#define CUDA_KERNELS_CHECKSUM_CUH

#include "core/portable_hash.h"
#include "cuda/kernels/common.cuh"

constexpr uint32_t BURST_STRIPES = 16; /* loads in flight, to hide the latency of memory */

/* A place in a frame's text. It may rest at the very end of a piece. */
struct Cursor {
    const labelled_text *piece;
    uint32_t offset;

    /* Moves on to the piece that holds the offset. */
    __device__ void settle() {
        while (offset >= piece->bytes)
            offset -= piece++->bytes;
    }

    __device__ uint64_t read(unsigned size) {
        uint64_t value = 0;
        for (unsigned i = 0; i < size; i++, offset++) {
            settle();
            uint8_t byte = memory_at<const uint8_t>(piece->indices)[offset];
            if (piece->label_count)
                byte = memory_at<const uint8_t>(piece->labels)[byte];
            value |= uint64_t{byte} << 8 * i;
        }
        return value;
    }
};

/* `text` is this lane's first 8 bytes, at any alignment. */
template <uint32_t STRIPES, class Labels>
__device__ uint64_t hash_stripes(uint64_t accumulator, uint64_t text, Labels labels) {
    const uint32_t *words = memory_at<const uint32_t>(text & ~uint64_t{3});
    const uint32_t shift = text % 4 * 8;
    uint32_t loaded[STRIPES][3];
#pragma unroll
    for (uint32_t s = 0; s < STRIPES; s++)
#pragma unroll
        for (uint32_t w = 0; w < 3; w++)
            loaded[s][w] = __ldg(words + s * (STRIPE_BYTES / 4) + w);
#pragma unroll
    for (uint32_t s = 0; s < STRIPES; s++) {
        const uint32_t low = labels(__funnelshift_r(loaded[s][0], loaded[s][1], shift));
        const uint32_t high = labels(__funnelshift_r(loaded[s][1], loaded[s][2], shift));
        accumulator = hash_round(accumulator, uint64_t{high} << 32 | low);
    }
    return accumulator;
}

/* Hashes some of the whole stripes that are left in a piece, and returns how many. The number is
 * bounded because the warp's other frames wait for this one before their next piece. */
template <class Labels>
__device__ uint32_t hash_some(uint64_t &accumulator, uint64_t text, uint32_t stripes,
                              Labels labels) {
    if (stripes < BURST_STRIPES) {
        for (uint32_t s = 0; s < stripes; s++)
            accumulator = hash_stripes<1>(accumulator, text + s * STRIPE_BYTES, labels);
        return stripes;
    }
    const uint32_t bursts = min(stripes / BURST_STRIPES, 16U);
#pragma unroll 1
    for (uint32_t b = 0; b < bursts; b++, text += BURST_STRIPES * STRIPE_BYTES)
        accumulator = hash_stripes<BURST_STRIPES>(accumulator, text, labels);
    return bursts * BURST_STRIPES;
}

/* Hashes at least one stripe, and returns how many. */
__device__ inline uint32_t hash_next(Cursor cursor, unsigned lane, uint64_t &accumulator) {
    const labelled_text piece = *cursor.piece;
    assert(cursor.offset < piece.bytes);
    const uint32_t stripes = (piece.bytes - cursor.offset) / STRIPE_BYTES;
    cursor.offset += lane * 8;
    if (!stripes) { /* this one lies across pieces */
        accumulator = hash_round(accumulator, cursor.read(8));
        return 1;
    }
    return with_labels(piece, [&](auto labels) {
        return hash_some(accumulator, piece.indices + cursor.offset, stripes, labels);
    });
}

/* Every thread of the warp must call this. */
__device__ inline uint64_t merge_lanes(uint64_t accumulator, uint32_t text_bytes) {
    uint64_t lanes[HASH_LANES];
#pragma unroll
    for (int lane = 0; lane < HASH_LANES; lane++)
        lanes[lane] = __shfl_sync(ALL_LANES, accumulator, lane, HASH_LANES);
    return hash_merge_lanes(lanes, text_bytes);
}

__device__ inline uint64_t hash_rest(Cursor cursor, uint32_t size, uint64_t hash) {
    while (size) {
        const unsigned step = hash_tail_step(size);
        hash = hash_tail(hash, cursor.read(step), step);
        size -= step;
    }
    return hash_avalanche(hash);
}

__device__ inline void checksum(const checksum_params &params) {
    const uint64_t thread = (params.first_block + blockIdx.x) * blockDim.x + threadIdx.x;
    const uint64_t index = thread / HASH_LANES;
    const unsigned lane = thread % HASH_LANES;
    const bool has_frame = index < params.frame_count;
    const frame_slot frame =
        has_frame ? memory_at<const frame_slot>(params.frames)[index] : frame_slot{};

    Cursor cursor = {memory_at<const labelled_text>(params.texts) + frame.first_text, 0};
    uint64_t accumulator = hash_first_lane(lane);
    for (uint32_t left = frame.bytes / STRIPE_BYTES; left;) {
        cursor.settle();
        const uint32_t stripes = hash_next(cursor, lane, accumulator);
        cursor.offset += stripes * STRIPE_BYTES;
        left -= stripes;
    }

    const uint64_t merged = merge_lanes(accumulator, frame.bytes);
    if (!has_frame || lane)
        return;
    memory_at<uint32_t>(params.checksums)[index] =
        static_cast<uint32_t>(hash_rest(cursor, frame.bytes % STRIPE_BYTES, merged));
}

#endif
