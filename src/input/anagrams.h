/* The words met so far, for --skip-anagrams. A list may have tens of millions, so each takes only
 * its units and about 16 bytes, with no value or size beside it.
 *
 * A set of that size is in no cache, and waiting for memory would take most of the time. So a
 * word's hash is the sum of its units' hashes: as their order does not matter, a line that has not
 * been sorted, or even split off, already tells which slot to fetch. */
#ifndef INPUT_ANAGRAMS_H
#define INPUT_ANAGRAMS_H

#include "core/stop.h"
#include "core/table.h"
#include "core/word.h"

/* All zeros has none. */
struct anagrams {
    struct hash_index index; /* of places in `keys`, from 1 */
    struct buffer keys;
    uint64_t byte_hash[256]; /* of the units of one byte; set with the first slots */
};

/* The word's kinds must be sorted. */
bool anagrams_add(struct anagrams *anagrams, const struct word *word, bool *is_new,
                  const struct stop *stop, struct error *error);

/* Starts to fetch what the first few lines of `text` will need, if their units are its bytes.
 * Returns how many lines that was. It changes nothing but the speed, so the text may be any. */
size_t anagrams_prefetch(const struct anagrams *anagrams, struct bytes text);

void anagrams_free(struct anagrams *anagrams);

#endif
