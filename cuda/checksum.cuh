/* XXH64 of frames whose text is never stored.
 *
 * Device memory holds one enumerated text for each shape, made of label indices. A frame is hashed
 * by reading those texts and looking its own labels up on the way. XXH64 is serial within a frame,
 * so the speed comes from thousands of frames at once. */
#ifndef CUDA_CHECKSUM_CUH
#define CUDA_CHECKSUM_CUH

#include "core/xxh64.h"
#include "cuda/kernels.h"

#include <assert.h>

constexpr uint32_t BURST_STRIPES = 16; /* loads in flight, to hide the latency of memory */

/* A place in a frame's text. It may rest at the very end of a part. */
struct Cursor {
    const frame_part *part;
    uint32_t offset;

    /* Moves on to the part that holds the offset. */
    __device__ void settle() {
        while (offset >= part->text_bytes)
            offset -= part++->text_bytes;
    }

    __device__ uint64_t read(const checksum_params &params, unsigned size) {
        uint64_t value = 0;
        for (unsigned i = 0; i < size; i++, offset++) {
            settle();
            uint8_t byte =
                reinterpret_cast<const uint8_t *>(params.text)[part->text_offset + offset];
            if (part->label_count)
                byte = reinterpret_cast<const uint8_t *>(params.labels)[part->labels_offset + byte];
            value |= uint64_t{byte} << 8 * i;
        }
        return value;
    }
};

/* Three ways to turn four label indices into four bytes of text. */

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

/* `text` is this lane's first 8 bytes, at any alignment. */
template <uint32_t STRIPES, class Labels>
__device__ uint64_t hash_stripes(uint64_t accumulator, uint64_t text, Labels labels) {
    const uint32_t *words = reinterpret_cast<const uint32_t *>(text & ~uint64_t{3});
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

/* Hashes some of the whole stripes that are left in a part, and returns how many. The number is
 * bounded because the warp's other frames wait for this one before they move to their next part. */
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
__device__ inline uint32_t hash_next(const checksum_params &params, Cursor cursor, unsigned lane,
                                     uint64_t &accumulator) {
    const frame_part part = *cursor.part;
    assert(cursor.offset < part.text_bytes && part.labels_offset % sizeof(uint4) == 0);
    const uint32_t stripes = (part.text_bytes - cursor.offset) / STRIPE_BYTES;
    cursor.offset += lane * 8;
    if (!stripes) { /* this one lies across parts */
        accumulator = hash_round(accumulator, cursor.read(params, 8));
        return 1;
    }
    const uint64_t text = params.text + part.text_offset + cursor.offset;
    const uint8_t *labels = reinterpret_cast<const uint8_t *>(params.labels) + part.labels_offset;
    if (!part.label_count)
        return hash_some(accumulator, text, stripes, NoLabels{});
    if (part.label_count > REGISTER_LABELS)
        return hash_some(accumulator, text, stripes, LabelsInMemory{labels});
    return hash_some(accumulator, text, stripes,
                     LabelsInRegisters{*reinterpret_cast<const uint4 *>(labels)});
}

/* Every thread of the warp must call this. */
__device__ inline uint64_t merge_lanes(uint64_t accumulator, uint32_t text_bytes) {
    uint64_t lanes[HASH_LANES];
#pragma unroll
    for (int lane = 0; lane < HASH_LANES; lane++)
        lanes[lane] = __shfl_sync(0xFFFFFFFF, accumulator, lane, HASH_LANES);
    return hash_merge_lanes(lanes, text_bytes);
}

__device__ inline uint64_t hash_rest(const checksum_params &params, Cursor cursor, uint32_t size,
                                     uint64_t hash) {
    while (size) {
        const unsigned step = hash_tail_step(size);
        hash = hash_tail(hash, cursor.read(params, step), step);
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
        has_frame ? reinterpret_cast<const frame_slot *>(params.frames)[index] : frame_slot{};

    Cursor cursor = {reinterpret_cast<const frame_part *>(params.parts) + frame.first_part, 0};
    uint64_t accumulator = hash_first_lane(lane);
    for (uint32_t left = frame.text_bytes / STRIPE_BYTES; left;) {
        cursor.settle();
        const uint32_t stripes = hash_next(params, cursor, lane, accumulator);
        cursor.offset += stripes * STRIPE_BYTES;
        left -= stripes;
    }

    const uint64_t merged = merge_lanes(accumulator, frame.text_bytes);
    if (!has_frame || lane)
        return;
    reinterpret_cast<uint32_t *>(params.checksums)[index] =
        static_cast<uint32_t>(hash_rest(params, cursor, frame.text_bytes % STRIPE_BYTES, merged));
}

#endif
