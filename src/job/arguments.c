#include "job/arguments.h"

#include "input/units.h"

#include <stdlib.h>

static bool accept(const char *option, enum line_fault fault, struct error *error) {
    return fault == FAULT_NONE ||
           fail_usage(error, "--%s: %s", option,
                      fault == FAULT_TOO_LONG ? "is over 1,024 units or 4,096 bytes"
                                              : "is not valid UTF-8 (see --bytes)");
}

bool argument_split(const struct input_rules *rules, const char *option, struct bytes text,
                    struct phrase *phrase, struct error *error) {
    if (text.size > LINE_PART_MAX_BYTES)
        return accept(option, FAULT_TOO_LONG, error);
    struct splitter *splitter = malloc(sizeof *splitter);
    if (!splitter)
        return fail_memory(error);
    const struct line_units split = units_to_phrase(splitter, rules, line_of(text), phrase);
    free(splitter);
    return accept(option, split.fault, error);
}

static enum line_fault add_unit(struct splitter *splitter, const struct input_rules *rules,
                                struct bytes text, struct phrase *phrase, size_t *used) {
    if (text.size > LINE_PART_MAX_BYTES)
        return FAULT_TOO_LONG;
    const enum line_fault fault = units_normalise(splitter, rules, line_of(text), &text);
    if (fault || phrase->units == WORD_MAX_UNITS || *used + text.size > WORD_MAX_BYTES)
        return fault ? fault : FAULT_TOO_LONG;
    phrase->unit[phrase->units++] = (struct bytes){phrase->text + *used, text.size};
    *used = (size_t)(put_bytes(phrase->text + *used, text) - phrase->text);
    return FAULT_NONE;
}

bool argument_split_at(const struct input_rules *rules, const char *option, const char *text,
                       const char *join, struct phrase *phrase, struct error *error) {
    struct splitter *splitter = malloc(sizeof *splitter);
    if (!splitter)
        return fail_memory(error);
    enum line_fault fault = FAULT_NONE;
    phrase->units = 0;
    for (size_t used = 0; *text && !fault;) {
        /* A unit is never empty, so one that looks like the join is a unit: a---b is a, - and b. */
        const char *end = strstr(text + 1, join);
        const struct bytes unit = {(const uint8_t *)text,
                                   end ? (size_t)(end - text) : strlen(text)};
        fault = add_unit(splitter, rules, unit, phrase, &used);
        text += unit.size + (end ? strlen(join) : 0);
    }
    free(splitter);
    return accept(option, fault, error);
}

static bool normalise(const struct input_rules *rules, const char *option, struct bytes text,
                      char *normal, struct error *error) {
    struct splitter *splitter = malloc(sizeof *splitter);
    if (!splitter)
        return fail_memory(error);
    const enum line_fault fault = units_normalise(splitter, rules, line_of(text), &text);
    if (!fault && normal)
        *put_bytes((uint8_t *)normal, text) = '\0';
    free(splitter);
    return accept(option, fault, error);
}

bool argument_normalise(const struct input_rules *rules, const char *option, const char *text,
                        char *normal, struct error *error) {
    return normalise(rules, option, bytes_of(text), normal, error);
}

bool argument_check(const struct input_rules *rules, const char *option, struct bytes text,
                    struct error *error) {
    return normalise(rules, option, text, NULL, error);
}
