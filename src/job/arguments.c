#include "job/arguments.h"

#include "input/units.h"

#include <stdlib.h>

static bool accept(const char *option, enum line_fault fault, struct error *error) {
    return fault == FAULT_NONE ||
           fail_usage(error, "--%s: %s", option,
                      fault == FAULT_TOO_LONG ? "is over 1,024 units or 4,096 bytes"
                                              : "is not valid UTF-8 (see --bytes)");
}

bool argument_split(const struct input_rules *rules, const char *option, const char *text,
                    struct phrase *phrase, struct error *error) {
    if (strlen(text) > LINE_PART_MAX_BYTES)
        return accept(option, FAULT_TOO_LONG, error);
    struct splitter *splitter = malloc(sizeof *splitter);
    if (!splitter)
        return fail_memory(error);
    const struct split split = units_to_phrase(splitter, rules, line_of(bytes_of(text)), phrase);
    free(splitter);
    return accept(option, split.fault, error);
}

bool argument_normalise(const struct input_rules *rules, const char *option, const char *text,
                        char *normal, struct error *error) {
    struct splitter *splitter = malloc(sizeof *splitter);
    if (!splitter)
        return fail_memory(error);
    struct bytes result;
    const enum line_fault fault =
        units_normalise(splitter, rules, line_of(bytes_of(text)), &result);
    if (!fault)
        *put_bytes((uint8_t *)normal, result) = '\0';
    free(splitter);
    return accept(option, fault, error);
}
