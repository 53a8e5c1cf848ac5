/* Reads the text of an option by the rules that the words are read by. */
#ifndef JOB_OPTION_TEXT_H
#define JOB_OPTION_TEXT_H

#include "core/word.h"
#include "input/input_rules.h"

/* Splits it into units. `option` is for messages. */
bool argument_split(const struct input_rules *rules, const char *option, struct bytes text,
                    struct phrase *phrase, struct error *error);

/* Splits it at a join, as in a line of output. */
bool argument_split_at(const struct input_rules *rules, const char *option, const char *text,
                       const char *join, struct phrase *phrase, struct error *error);

/* Checks it, and writes its normal form, which may be three times as long, and a NUL. */
bool argument_normalise(const struct input_rules *rules, const char *option, const char *text,
                        char *normal, struct error *error);

/* The check alone, for text that is written as it was given. */
bool argument_check(const struct input_rules *rules, const char *option, struct bytes text,
                    struct error *error);

#endif
