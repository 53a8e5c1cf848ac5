/* Notes on input that is accepted, but may not be read as the user meant it. A misread whole unit
 * makes a search miss its answer, so the notes on whole units are vital. */
#ifndef INPUT_ODDITIES_H
#define INPUT_ODDITIES_H

#include "core/word.h"
#include "input/input_rules.h"

enum oddity {
    /* Of a word that is split into characters. */
    ODDITY_TRIMMED,
    ODDITY_NORMALISED,
    /* Of a whole unit. */
    ODDITY_BLANKS_DROPPED,
    ODDITY_BLANK_UNIT,
    ODDITY_EMPTY_HEX,
    ODDITY_QUOTES,
    ODDITY_BTCRECOVER_MARK,
    /* Of either. */
    ODDITY_BROKEN_HEX,
    /* Of a line, or a list. */
    ODDITY_ONLY_SEPARATORS,
    ODDITY_JOHN_COMMENT,
    ODDITY_OWN_FILE,
    /* Of all the input. */
    ODDITY_NO_SEPARATOR,
    ODDITY_SINGLE_TOKENS,
    ODDITY_POOL_OF_ONE,
    ODDITY_SHARED_SPELLING,
    ODDITIES,
};

enum { MOST_CHARACTERS_NOTED = 8 };

/* Where the notes go, and which have been given: one of each sort, and one for each invisible
 * character, however many passes meet them. */
struct oddity_log {
    permgen_note_fn *on_note;
    void *context;
    unsigned sorts_noted; /* a bit for each */
    unsigned characters_noted;
    int32_t character[MOST_CHARACTERS_NOTED];
};

/* The line that the notes are about. */
struct oddity_site {
    struct oddity_log *log; /* NULL for an option's text, which gets no notes */
    const struct input_rules *rules;
    struct origin origin;
};

void note_oddity(const struct oddity_site *site, enum oddity oddity);

/* Looks at a line as it was written or, of a long one, at its first part. */
void note_line_oddities(const struct oddity_site *site, struct bytes line);

/* Looks at a token or a pool's line. One that is given in hexadecimal is taken to be meant. */
void note_unit_oddities(const struct oddity_site *site, struct bytes unit);

#endif
