/* The one vector operation that enumerating needs: out[i] = labels[indices[i]]. */
#ifndef TEXT_RELABEL_H
#define TEXT_RELABEL_H

#include "core/bytes.h"
#include "text/text_hash.h"

enum { RELABEL_MAX_LABELS = 128 };

/* Works in whole vectors, so all three arrays need VECTOR_SLACK after them. Unless `hash`
 * is NULL, it has not passed `out`, and may be moved on through some of the text, which
 * that overwrites. */
typedef void relabel_fn(uint8_t *out, struct bytes indices, struct bytes labels,
                        struct text_hash *hash);

struct instruction_set {
    const char *name;
    bool (*is_supported)(void);
    relabel_fn *relabel;
    bool is_slowed_by_labels; /* so much that a long prefix is better copied */
    bool uses_avx2;           /* in the other loops that hash, too */
};

/* The sets that this processor supports, best first; NULL after the last, which is "portable". */
const struct instruction_set *instruction_set_at(size_t index);

#endif
