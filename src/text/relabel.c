#include "text/relabel.h"

#include "core/bounds.h"

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#define FOR_TARGET(features) __attribute__((target(features)))

static bool always(void) {
    return true;
}

static void relabel_portable(uint8_t *out, struct bytes indices, struct bytes labels,
                             struct text_hash *hash) {
    (void)hash;
    for (size_t i = 0; i < indices.size; i++)
        out[i] = labels.data[indices.data[i]];
}

#if defined(__x86_64__)

/* A byte shuffle looks up 16 labels, and gives 0 for a negative index. With more labels, table g
 * holds group g XOR group g - 1, and sees the index less 16 g: all tables up to the index's own
 * then answer, and their answers cancel down to the right label. */

enum { GROUP = 16, MAX_GROUPS = RELABEL_MAX_LABELS / GROUP };

static ALWAYS_INLINE __m128i group_table(const uint8_t *labels, size_t group) {
    const __m128i *groups = (const __m128i *)labels;
    const __m128i own = _mm_loadu_si128(groups + group);
    return group ? _mm_xor_si128(own, _mm_loadu_si128(groups + group - 1)) : own;
}

FOR_TARGET("ssse3")
static void relabel_ssse3(uint8_t *out, struct bytes indices, struct bytes labels,
                          struct text_hash *hash) {
    (void)hash;
    __m128i table[MAX_GROUPS] = {group_table(labels.data, 0)};
    const size_t groups = (labels.size + GROUP - 1) / GROUP;
    for (size_t g = 1; g < groups; g++)
        table[g] = group_table(labels.data, g);
    for (size_t i = 0; i < indices.size; i += sizeof(__m128i)) {
        __m128i index = _mm_loadu_si128((const __m128i *)(indices.data + i));
        __m128i text = _mm_shuffle_epi8(table[0], index);
        for (size_t g = 1; g < groups; g++) {
            index = _mm_sub_epi8(index, _mm_set1_epi8(GROUP));
            text = _mm_xor_si128(text, _mm_shuffle_epi8(table[g], index));
        }
        _mm_storeu_si128((__m128i *)(out + i), text);
    }
}

FOR_AVX2
static ALWAYS_INLINE void relabel_256(uint8_t *out, const uint8_t *indices, const __m256i *table,
                                      size_t groups) {
    __m256i index = _mm256_loadu_si256((const __m256i *)indices);
    __m256i text = _mm256_shuffle_epi8(table[0], index);
#pragma GCC unroll 8
    for (size_t g = 1; g < groups; g++) {
        index = _mm256_sub_epi8(index, _mm256_set1_epi8(GROUP));
        text = _mm256_xor_si256(text, _mm256_shuffle_epi8(table[g], index));
    }
    _mm256_storeu_si256((__m256i *)out, text);
}

/* `groups` is a constant at each call, so that the tables stay in registers. */
FOR_AVX2
static ALWAYS_INLINE void relabel_groups(uint8_t *out, struct bytes indices, const uint8_t *labels,
                                         size_t groups, struct text_hash *hash) {
    __m256i table[MAX_GROUPS];
#pragma GCC unroll 8
    for (size_t g = 0; g < groups; g++)
        table[g] = _mm256_broadcastsi128_si256(group_table(labels, g));
    const size_t lead = hash ? MIN(indices.size, HASH_LAG_BYTES) : indices.size;
#pragma GCC unroll 2
    for (size_t i = 0; i < lead; i += sizeof(__m256i))
        relabel_256(out + i, indices.data + i, table, groups);
    if (lead == indices.size)
        return;
    struct text_hash local = *hash;
    for (size_t i = lead; i < indices.size; i += sizeof(__m256i)) {
        relabel_256(out + i, indices.data + i, table, groups);
        text_hash_stripe(&local);
    }
    *hash = local;
}

FOR_AVX2
static void relabel_avx2(uint8_t *out, struct bytes indices, struct bytes labels,
                         struct text_hash *hash) {
    const size_t groups = (labels.size + GROUP - 1) / GROUP;
    if (groups == 1)
        relabel_groups(out, indices, labels.data, 1, hash);
    else if (groups == 2)
        relabel_groups(out, indices, labels.data, 2, hash);
    else if (groups == 3)
        relabel_groups(out, indices, labels.data, 3, hash);
    else if (groups == 4)
        relabel_groups(out, indices, labels.data, 4, hash);
    else if (groups <= 6)
        relabel_groups(out, indices, labels.data, 6, hash);
    else
        relabel_groups(out, indices, labels.data, MAX_GROUPS, hash);
}

FOR_TARGET("avx512bw,avx512vbmi")
static ALWAYS_INLINE void relabel_512(uint8_t *out, const uint8_t *indices, __m512i low,
                                      __m512i high, size_t label_count) {
    const __m512i index = _mm512_loadu_si512(indices);
    _mm512_storeu_si512(out, label_count <= 64 ? _mm512_permutexvar_epi8(index, low)
                                               : _mm512_permutex2var_epi8(low, index, high));
}

FOR_TARGET("avx512bw,avx512vbmi")
static void relabel_avx512(uint8_t *out, struct bytes indices, struct bytes labels,
                           struct text_hash *hash) {
    const __m512i low = _mm512_loadu_si512(labels.data),
                  high = _mm512_loadu_si512(labels.data + 64);
    const size_t lead = hash ? MIN(indices.size, HASH_LAG_BYTES) : indices.size;
    for (size_t i = 0; i < lead; i += sizeof(__m512i))
        relabel_512(out + i, indices.data + i, low, high, labels.size);
    if (lead == indices.size)
        return;
    struct text_hash local = *hash;
    for (size_t i = lead; i < indices.size; i += sizeof(__m512i)) {
        relabel_512(out + i, indices.data + i, low, high, labels.size);
        text_hash_stripe(&local);
        text_hash_stripe(&local);
    }
    *hash = local;
}

static bool has_ssse3(void) {
    return __builtin_cpu_supports("ssse3");
}

static bool has_avx2(void) {
    return __builtin_cpu_supports("avx2");
}

static bool has_avx512(void) {
    return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vbmi");
}

#elif defined(__aarch64__)

static void relabel_neon(uint8_t *out, struct bytes indices, struct bytes labels,
                         struct text_hash *hash) {
    (void)hash;
    const uint8x16x4_t low = vld1q_u8_x4(labels.data), high = vld1q_u8_x4(labels.data + 64);
    for (size_t i = 0; i < indices.size; i += sizeof(uint8x16_t)) {
        const uint8x16_t index = vld1q_u8(indices.data + i);
        uint8x16_t text =
            labels.size <= 16 ? vqtbl1q_u8(low.val[0], index) : vqtbl4q_u8(low, index);
        if (labels.size > 64)
            text = vqtbx4q_u8(text, high, vsubq_u8(index, vdupq_n_u8(64)));
        vst1q_u8(out + i, text);
    }
}

#endif

const struct instruction_set *instruction_set_at(size_t index) {
    static const struct instruction_set sets[] = {
#if defined(__x86_64__)
        {"avx512", has_avx512, relabel_avx512, .uses_avx2 = true},
        {"avx2", has_avx2, relabel_avx2, .is_slowed_by_labels = true, .uses_avx2 = true},
        {"ssse3", has_ssse3, relabel_ssse3, .is_slowed_by_labels = true},
#elif defined(__aarch64__)
        {"neon", always, relabel_neon, .is_slowed_by_labels = false},
#endif
        {"portable", always, relabel_portable, .is_slowed_by_labels = true},
    };
    for (size_t i = 0; i < LENGTH_OF(sets); i++)
        if (sets[i].is_supported() && index-- == 0)
            return &sets[i];
    return NULL;
}
