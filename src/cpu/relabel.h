/* The one vector operation that enumerating needs: out[i] = labels[indices[i]]. */
#ifndef CPU_RELABEL_H
#define CPU_RELABEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { RELABEL_MAX_LABELS = 128 };

/* Works in whole vectors, so all three arrays need VECTOR_SLACK after them. */
typedef void relabel_fn(uint8_t *out, const uint8_t *indices, size_t size, const uint8_t *labels,
                        size_t label_count);

struct instruction_set {
    const char *name;
    bool (*is_supported)(void);
    relabel_fn *relabel;
};

/* The sets that this processor supports, best first; NULL after the last, which is "portable". */
const struct instruction_set *instruction_set_at(size_t index);

#endif
