/* XXH64 of frames whose text is never stored.
 *
 * Device memory holds one enumerated text for each shape, made of label indices. A frame is hashed
 * by reading those texts and looking its own labels up on the way. XXH64 is serial within a frame,
 * so the speed comes from thousands of frames at once. */
#ifndef CUDA_CHECKSUM_CUH
#define CUDA_CHECKSUM_CUH

#include "cuda/kernels.h"

#include <assert.h>

constexpr uint64_t PRIME_1 = 0x9E3779B185EBCA87, PRIME_2 = 0xC2B2AE3D27D4EB4F,
                   PRIME_3 = 0x165667B19E3779F9, PRIME_4 = 0x85EBCA77C2B2AE63,
                   PRIME_5 = 0x27D4EB2F165667C5;
constexpr uint32_t STRIPE_BYTES = 32;
constexpr uint32_t BURST_STRIPES = 16; /* loads in flight, to hide the latency of memory */

__device__ inline uint64_t rotate_left(uint64_t value, int bits) {
    return value << bits | value >> (64 - bits);
}

__device__ inline uint64_t hash_round(uint64_t accumulator, uint64_t input) {
    return rotate_left(accumulator + input * PRIME_2, 31) * PRIME_1;
}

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
__device__ inline uint64_t merge_lanes(uint64_t accumulator) {
    uint64_t lanes[HASH_LANES];
#pragma unroll
    for (int lane = 0; lane < HASH_LANES; lane++)
        lanes[lane] = __shfl_sync(0xFFFFFFFF, accumulator, lane, HASH_LANES);
    uint64_t hash = rotate_left(lanes[0], 1) + rotate_left(lanes[1], 7) +
                    rotate_left(lanes[2], 12) + rotate_left(lanes[3], 18);
#pragma unroll
    for (const uint64_t lane : lanes)
        hash = (hash ^ hash_round(0, lane)) * PRIME_1 + PRIME_4;
    return hash;
}

__device__ inline uint64_t hash_tail(const checksum_params &params, Cursor cursor, uint32_t size,
                                     uint64_t hash) {
    for (; size >= 8; size -= 8)
        hash = rotate_left(hash ^ hash_round(0, cursor.read(params, 8)), 27) * PRIME_1 + PRIME_4;
    for (; size >= 4; size -= 4)
        hash = rotate_left(hash ^ cursor.read(params, 4) * PRIME_1, 23) * PRIME_2 + PRIME_3;
    for (; size; size--)
        hash = rotate_left(hash ^ cursor.read(params, 1) * PRIME_5, 11) * PRIME_1;
    hash = (hash ^ hash >> 33) * PRIME_2;
    hash = (hash ^ hash >> 29) * PRIME_3;
    return hash ^ hash >> 32;
}

__device__ inline void checksum(const checksum_params &params) {
    const uint64_t thread = (params.first_block + blockIdx.x) * blockDim.x + threadIdx.x;
    const uint64_t index = thread / HASH_LANES;
    const unsigned lane = thread % HASH_LANES;
    const bool has_frame = index < params.frame_count;
    const frame_slot frame =
        has_frame ? reinterpret_cast<const frame_slot *>(params.frames)[index] : frame_slot{};

    Cursor cursor = {reinterpret_cast<const frame_part *>(params.parts) + frame.first_part, 0};
    uint64_t accumulator = lane == 0   ? PRIME_1 + PRIME_2
                           : lane == 1 ? PRIME_2
                           : lane == 2 ? 0
                                       : 0 - PRIME_1;
    for (uint32_t left = frame.text_bytes / STRIPE_BYTES; left;) {
        cursor.settle();
        const uint32_t stripes = hash_next(params, cursor, lane, accumulator);
        cursor.offset += stripes * STRIPE_BYTES;
        left -= stripes;
    }

    const uint64_t merged = merge_lanes(accumulator);
    if (!has_frame || lane)
        return;
    const uint64_t hash = (frame.text_bytes < STRIPE_BYTES ? PRIME_5 : merged) + frame.text_bytes;
    reinterpret_cast<uint32_t *>(params.checksums)[index] =
        static_cast<uint32_t>(hash_tail(params, cursor, frame.text_bytes % STRIPE_BYTES, hash));
}

#endif
