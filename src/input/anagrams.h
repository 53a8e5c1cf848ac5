/* The words met so far, for --skip-anagrams. A list may have tens of millions, so each takes only
 * its units and about 16 bytes, where core/table.h would take 100. */
#ifndef INPUT_ANAGRAMS_H
#define INPUT_ANAGRAMS_H

#include "core/stop.h"
#include "core/word.h"

/* All zeros has none. */
struct anagrams {
    uint64_t
        *slot; /* the top bits of a key's hash, and its place in `keys`, from 1; 0 if it is free */
    size_t slots, count;
    struct buffer keys;
};

/* The word's kinds must be sorted. */
bool anagrams_add(struct anagrams *anagrams, const struct word *word, bool *is_new,
                  const struct stop *stop, struct error *error);

void anagrams_free(struct anagrams *anagrams);

#endif
