#include "plan/takes.h"

#include <limits.h>

/* The most units in a line that is within --max-length. */
static int64_t most_units_in_length(const struct tree *tree) {
    const struct line_rules *rules = tree->rules;
    const int64_t join = (int64_t)text_length(rules->join, rules->length_is_bytes);
    return (rules->max_length + join) / (tree->shortest + join);
}

static bool length_keeps_lines_narrow(const struct tree *tree) {
    enum { MOST_BYTES_A_CHARACTER = 4 };
    const bool length_is_width = tree->total_length == tree->total_bytes;
    return tree->rules->limits_length &&
           tree->rules->max_length * (length_is_width ? 1 : MOST_BYTES_A_CHARACTER) <=
               WORD_MAX_BYTES;
}

static bool check_units(const struct tree *tree, unsigned take, struct error *error) {
    return take <= WORD_MAX_UNITS ||
           fail_input(error,
                      "the pool has %u units, and a line can have at most 1,024; say how many to "
                      "use with --take, as in --take=2 or --take=1-3",
                      tree->word->units);
}

static bool check_bytes(const struct tree *tree, unsigned take, struct error *error) {
    if (take * tree->widest <= WORD_MAX_BYTES || length_keeps_lines_narrow(tree) ||
        tree_widest_line(tree, take) <= WORD_MAX_BYTES)
        return true;
    char where[PATH_MAX] = "the pool";
    if (!tree->groups)
        origin_text(tree->word->origin, where, sizeof where);
    return fail_input(
        error,
        "%s: %u of its units can be over 4,096 bytes, which is the most in a line; use "
        "fewer with --take",
        where, take);
}

bool takes_narrow(struct takes *takes, const struct tree *tree, unsigned *cuts,
                  struct error *error) {
    const struct line_rules *rules = tree->rules;
    if (!check_units(tree, takes->first, error))
        return false;
    if (rules->limits_length)
        takes->last = (unsigned)MIN(takes->last, most_units_in_length(tree));
    if (takes->first > takes->last) {
        *cuts |= CUT_BY_LENGTH;
        return true;
    }
    return check_units(tree, takes->last, error) && check_bytes(tree, takes->last, error);
}
