/* The limits that every stage may rely on. */
#ifndef CORE_BOUNDS_H
#define CORE_BOUNDS_H

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define LENGTH_OF(array) (sizeof(array) / sizeof((array)[0]))
#define DIVIDE_UP(size, step) (((size) + (step)-1) / (step))
#define ROUND_UP(size, step) (DIVIDE_UP(size, step) * (step))

enum {
    WORD_MAX_UNITS = 1024, /* a CUDA block has at most this many threads */
    WORD_MAX_BYTES = 4096,
    POOL_MAX_SPELLINGS = 1 << 20,
    POOL_MAX_BYTES = 16 << 20,
    JOIN_MAX_BYTES = 256,
    AFFIX_MAX_BYTES = 256,     /* of a prefix or a suffix */
    OPTION_MAX_USES = 1024,    /* of an option that can be repeated */
    COMMENTS_MAX_BYTES = 4096, /* of all --comment texts, with one more for each */
    ENCODING_NAME_MAX_BYTES = 200,
    LINE_MAX_BYTES =
        WORD_MAX_BYTES + (WORD_MAX_UNITS - 1) * JOIN_MAX_BYTES + 2 * AFFIX_MAX_BYTES + 1,
    CHUNK_MAX_BYTES = 8 << 20, /* the window that every zstd decoder must support */
    /* Vector code may read this far past a plan or a word, and write this far past its text. */
    VECTOR_SLACK = 128,
    VECTOR_ALIGNMENT = 64, /* so that no vector lies across two lines of the cache */
};

#endif
