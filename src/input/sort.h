/* Puts units in order, as a word. With `keep_duplicates`, equal units stay separate kinds. */
#ifndef INPUT_SORT_H
#define INPUT_SORT_H

#include "core/word.h"

enum { SORT_ASCII_MAX = UINT8_MAX };

/* The quick way for a word of up to that many ASCII characters. */
void sort_ascii(struct bytes text, bool keep_duplicates, struct word *word);

/* Leaves the kinds in the order in which they first come. */
void keep_phrase_order(const struct phrase *phrase, bool keep_duplicates, struct word *word);

/* Reorders the phrase. */
void sort_phrase(struct phrase *phrase, bool keep_duplicates, struct word *word);

#endif
