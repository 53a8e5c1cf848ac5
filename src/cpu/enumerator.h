/* The CPU back end: turns a chunk into its text, or into the checksum of that text.
 *
 * A piece is cut into subtrees of a few kilobytes. The text of each is a table of label indices,
 * built once for its shape, passed through a byte shuffle with the subtree's own labels. */
#ifndef CPU_ENUMERATOR_H
#define CPU_ENUMERATOR_H

#include "core/chunk.h"
#include "cpu/relabel.h"

/* About the most memory that one enumerator touches. */
enum { ENUMERATOR_BYTES = 3 << 20 };

/* For one thread at a time. */
struct enumerator;

/* NULL if memory ran out. */
struct enumerator *enumerator_new(const struct instruction_set *instructions);
void enumerator_free(struct enumerator *enumerator);

/* `out` needs VECTOR_SLACK after the text. */
void enumerate_text(struct enumerator *enumerator, const struct chunk *chunk, uint8_t *out);

/* The text is hashed in slices, and never leaves the cache. */
uint32_t enumerate_checksum(struct enumerator *enumerator, const struct chunk *chunk);

#endif
