/* The CPU back end: turns a chunk into its text, or into the checksum of that text.
 *
 * A plain piece is cut into subtrees of a few kilobytes. The text of each is a table of label
 * indices, built once for its shape, passed through a byte shuffle with the subtree's own labels.
 * Other pieces are written a row at a time, or from their tails (tree/tails.h). */
#ifndef TEXT_ENUMERATOR_H
#define TEXT_ENUMERATOR_H

#include "core/chunk.h"
#include "core/stop.h"
#include "text/relabel.h"

/* About the most memory that one enumerator touches, until it meets a piece that is not plain. */
enum { ENUMERATOR_BYTES = 3 << 20 };

/* For one thread at a time, and the chunks of one pass. */
struct enumerator;

/* NULL if memory ran out. */
struct enumerator *enumerator_new(const struct instruction_set *instructions,
                                  const struct stop *stop);
void enumerator_free(struct enumerator *enumerator);

/* The three calls below can fail only on a piece that is not plain. */

/* `out` needs VECTOR_SLACK after the text. */
bool enumerate_text(struct enumerator *enumerator, const struct chunk *chunk, uint8_t *out,
                    struct error *error);

/* The same, but it may stop once it has written `size` bytes. */
bool enumerate_start(struct enumerator *enumerator, const struct chunk *chunk, uint8_t *out,
                     size_t size, struct error *error);
/* The text is hashed in slices, and never leaves the cache. */
bool enumerate_checksum(struct enumerator *enumerator, const struct chunk *chunk,
                        uint32_t *checksum, struct error *error);

#endif
