/* UTF-8, and the two normal forms that canonically equivalent texts share (UAX #15). */
#ifndef CORE_UNICODE_H
#define CORE_UNICODE_H

#include "core/bytes.h"

enum normal_form { NFC, NFD };

/* The code points that normalising a text can take: at most three for each two bytes. */
#define NORMAL_ROOM(text_bytes) (3 * (size_t)(text_bytes) / 2 + 1)

/* Decodes the character at offset `at`, and returns its size, or 0 if it is not valid UTF-8. */
size_t utf8_decode(struct bytes text, size_t at, int32_t *code_point);

bool utf8_is_valid(struct bytes text);

/* ASCII text is its own normal form. */
bool text_is_ascii(struct bytes text);

/* The text must be valid. The result is the text itself, or is in `room`, which has NORMAL_ROOM()
 * elements. A run of marks that no word can hold leaves the text as it is. */
struct bytes unicode_normalise(struct bytes text, enum normal_form form, int32_t *room);

enum letter_case { LOWER_CASE, CAPITAL_FIRST, UPPER_CASE, LETTER_CASES };

/* The bytes that a text can take in another case: at most three for each two. */
#define CASE_ROOM(text_bytes) (3 * (size_t)(text_bytes) / 2)

/* By Unicode's simple mappings, which keep one character for each. The text must be valid. */
struct bytes unicode_change_case(struct bytes text, enum letter_case letter_case, uint8_t *room);

#endif
