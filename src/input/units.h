/* Splits a line into units: characters, bytes or tokens. */
#ifndef INPUT_UNITS_H
#define INPUT_UNITS_H

#include "input/lines.h"

enum line_fault { FAULT_NONE, FAULT_NUL, FAULT_ENCODING, FAULT_TOO_LONG };

/* NFC makes no text more than three times as long, or its decomposition four times. */
struct splitter {
    int32_t code_points[4 * LINE_PART_MAX_BYTES];
    uint8_t normal[3 * LINE_PART_MAX_BYTES];
};

struct split {
    enum line_fault fault;
    size_t units; /* all of them, even if too many; with FAULT_TOO_LONG or FAULT_NONE */
    bool trimmed; /* blanks around the word were dropped */
};

struct line line_of(struct bytes text);

/* Checks the text and brings it to NFC, as far as the rules ask for that. The result may point into
 * the splitter. The line is at most LINE_PART_MAX_BYTES. */
enum line_fault units_normalise(struct splitter *splitter, const struct input_rules *rules,
                                struct line line, struct bytes *text);

struct split units_to_phrase(struct splitter *splitter, const struct input_rules *rules,
                             struct line line, struct phrase *phrase);

/* `scratch` is left with no meaning. */
struct split units_to_word(struct splitter *splitter, const struct input_rules *rules,
                           struct line line, struct phrase *scratch, struct word *word);

/* The rules for grapheme clusters change from one version to the next. */
const char *units_unicode_version(void);

#endif
