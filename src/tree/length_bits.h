/* The lengths of a pool's spellings, laid out so that 64 are compared with a limit at once: a
 * number holds the same bit of each of 64 lengths. */
#ifndef TREE_LENGTH_BITS_H
#define TREE_LENGTH_BITS_H

#include "tree/tree.h"

enum { LENGTHS_AT_ONCE = 64 };

struct length_bits;

/* NULL if memory ran out. Free it with free(). */
struct length_bits *length_bits_new(const struct tree *tree);

/* Which of the 64 spellings from `first` on have a length from `least` to `most`, as a bit for
 * each. `first` is a multiple of 64. Bits past the last spelling mean nothing. */
uint64_t length_bits_within(const struct length_bits *bits, uint32_t first, unsigned least,
                            unsigned most);

#endif
