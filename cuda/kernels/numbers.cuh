/* Numbers of a few limbs, for a thread's registers. Every index is a constant once the loops are
 * unrolled, since an array that is indexed at run time goes to memory. */
#ifndef CUDA_KERNELS_NUMBERS_CUH
#define CUDA_KERNELS_NUMBERS_CUH

#include "cuda/kernels/common.cuh"

/* The lowest limb is first. Results wrap around. */
template <unsigned LIMBS>
struct Number {
    uint64_t limb[LIMBS];

    /* From so many limbs: any more are dropped, and any missing are 0. */
    __device__ static Number of(const uint64_t *from, unsigned limbs = LIMBS) {
        Number number;
#pragma unroll
        for (unsigned i = 0; i < LIMBS; i++)
            number.limb[i] = i < limbs ? from[i] : 0;
        return number;
    }

    __device__ Number operator+(Number other) const {
        __uint128_t carry = 0;
#pragma unroll
        for (unsigned i = 0; i < LIMBS; i++, carry >>= 64)
            other.limb[i] = static_cast<uint64_t>(carry += __uint128_t{limb[i]} + other.limb[i]);
        return other;
    }

    __device__ Number operator-(Number other) const {
#pragma unroll
        for (unsigned i = 0; i < LIMBS; i++)
            other.limb[i] = ~other.limb[i];
        return *this + other + Number{{1}};
    }

    __device__ bool operator<(const Number &other) const {
        bool is_below = false;
#pragma unroll
        for (unsigned i = 0; i < LIMBS; i++)
            is_below = limb[i] == other.limb[i] ? is_below : limb[i] < other.limb[i];
        return is_below;
    }

    __device__ Number operator>>(unsigned bits) const {
        Number out = *this;
        for (unsigned step; (step = min(bits, 64U)); bits -= step)
#pragma unroll
            for (unsigned i = 0; i < LIMBS; i++)
                out.limb[i] = static_cast<uint64_t>(
                    (__uint128_t{i + 1 < LIMBS ? out.limb[i + 1] : 0} << 64 | out.limb[i]) >> step);
        return out;
    }

    __device__ Number operator<<(unsigned bits) const {
        Number out = *this;
        for (unsigned step; (step = min(bits, 64U)); bits -= step)
#pragma unroll
            for (int i = LIMBS - 1; i >= 0; i--)
                out.limb[i] = static_cast<uint64_t>(
                    (__uint128_t{out.limb[i]} << 64 | (i ? out.limb[i - 1] : 0)) << step >> 64);
        return out;
    }

    __device__ Number low_bits(unsigned bits) const {
        Number out = *this;
#pragma unroll
        for (unsigned i = 0; i < LIMBS; i++)
            if (bits < 64 * (i + 1))
                out.limb[i] &= (uint64_t{1} << (bits - min(bits, 64 * i))) - 1;
        return out;
    }
};

/* A rank as a fraction of its node's lines. Where children have lines in proportion to their
 * weights, nothing else matters, so a place takes a multiplication and no long division.
 *
 * It has 32 bits more than the lines can, so neighbouring ranks are at least 2^32 steps apart. It
 * starts 2^16 steps too high. Rounding loses under a step in each place, and so never a rank. */
template <unsigned LIMBS>
struct Fraction {
    static constexpr int WORDS = 2 * LIMBS + 1;
    uint32_t word[WORDS];

    /* `reciprocal` has RECIPROCAL_LIMBS(), all of them after the point. */
    __device__ Fraction(const Number<LIMBS> &rank, const uint64_t *reciprocal) {
        constexpr unsigned PRODUCT_LIMBS = RECIPROCAL_LIMBS(LIMBS);
        Number<PRODUCT_LIMBS> product = {};
        product.limb[LIMBS] = uint64_t{1} << (32 + 16);
#pragma unroll
        for (unsigned i = 0; i < LIMBS; i++) {
            if (!rank.limb[i])
                continue;
            __uint128_t carry = 0;
#pragma unroll
            for (unsigned at = i; at < PRODUCT_LIMBS; at++, carry >>= 64) {
                carry +=
                    __uint128_t{rank.limb[i]} * __ldg(reciprocal + (at - i)) + product.limb[at];
                product.limb[at] = static_cast<uint64_t>(carry);
            }
        }
#pragma unroll
        for (int i = 0; i < WORDS; i++)
            word[i] = static_cast<uint32_t>(product.limb[LIMBS + (i + 1) / 2] >> (i % 2 ? 0 : 32));
    }

    /* Returns which of so many equal parts holds the rank, and becomes a fraction of that part. */
    __device__ uint32_t enter_part(uint32_t parts) {
        uint64_t carry = 0;
#pragma unroll
        for (int i = 0; i < WORDS; i++, carry >>= 32)
            word[i] = static_cast<uint32_t>(carry += uint64_t{word[i]} * parts);
        return static_cast<uint32_t>(carry);
    }

    /* For a part that is number `index` of `parts` which make one child: becomes a fraction of it.
     * It divides half a word at a time, since a division of 64 bits is a long routine. */
    __device__ void widen(uint32_t index, uint32_t parts) {
        if (parts == 1)
            return;
#pragma unroll
        for (int i = WORDS - 1; i >= 0; i--) {
            const uint32_t high = index << 16 | word[i] >> 16;
            const uint32_t low = high % parts << 16 | (word[i] & 0xFFFF);
            word[i] = high / parts << 16 | low / parts;
            index = low % parts;
        }
    }
};

#endif
