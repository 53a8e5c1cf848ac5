#include "plan/affixes.h"

#include <stdlib.h>

static bool load_side(struct affix_side *side, struct affixes affixes) {
    for (unsigned i = 0; i < affixes.count; i++) {
        const unsigned length = affixes.each[i].length;
        unsigned number = 0;
        while (number < side->lengths && side->length[number] != length)
            number++;
        side->length[number] = (uint16_t)length;
        side->lengths += number == side->lengths;
        side->length_number[i] = (uint16_t)number;
    }
    struct affix_count *row = side->before =
        calloc((size_t)(affixes.count + 1) * MAX(side->lengths, 1), sizeof *row);
    for (unsigned i = 0; row && i < affixes.count; i++) {
        row = memcpy(row + side->lengths, row, side->lengths * sizeof *row);
        row[side->length_number[i]].affixes++;
        row[side->length_number[i]].bytes += (uint32_t)affixes.each[i].text.size;
    }
    return row != NULL;
}

static unsigned pair_bytes(const struct line_rules *rules, unsigned prefix, unsigned suffix) {
    return (unsigned)(rules->prefixes.each[prefix].text.size +
                      rules->suffixes.each[suffix].text.size);
}

static void add_pair(struct affix_classes *classes, unsigned prefix, unsigned suffix) {
    const struct affix_side *prefixes = &classes->prefixes, *suffixes = &classes->suffixes;
    const unsigned length = prefixes->length[prefixes->length_number[prefix]] +
                            suffixes->length[suffixes->length_number[suffix]];
    uint16_t *number = &classes->class_of_length[length];
    if (!*number) {
        classes->class[classes->count] = (struct affix_class){prefix, .suffix = suffix};
        *number = (uint16_t)++classes->count;
    }
    struct affix_class *class = &classes->class[*number - 1];
    const unsigned bytes = pair_bytes(classes->rules, prefix, suffix);
    const unsigned least = pair_bytes(classes->rules, class->prefix, class->suffix);
    if (bytes < least) {
        class->prefix = prefix;
        class->suffix = suffix;
        class->most_extra_bytes += least - bytes;
        class->all.extra_bytes += class->all.pairs * (least - bytes);
    } else {
        class->most_extra_bytes = MAX(class->most_extra_bytes, bytes - least);
        class->all.extra_bytes += bytes - least;
    }
    class->all.pairs++;
}

struct affix_classes *affix_classes_new(const struct line_rules *rules) {
    struct affix_classes *classes = calloc(1, sizeof *classes);
    if (classes && load_side(&classes->prefixes, rules->prefixes) &&
        load_side(&classes->suffixes, rules->suffixes)) {
        classes->rules = rules;
        for (uint32_t pair = 0; pair < affix_pairs(rules); pair++)
            add_pair(classes, pair / rules->suffixes.count, pair % rules->suffixes.count);
        classes->amount = malloc(MAX(classes->count, 1) * sizeof *classes->amount);
    }
    if (classes && classes->amount)
        return classes;
    affix_classes_free(classes);
    return NULL;
}

void affix_classes_free(struct affix_classes *classes) {
    if (!classes)
        return;
    free(classes->prefixes.before);
    free(classes->suffixes.before);
    free(classes->amount);
    free(classes);
}

/* Adds the pairs of some prefixes of one length with the suffixes before `end`. For now,
 * `extra_bytes` has all their bytes. */
static void count_pairs(const struct affix_classes *classes, unsigned length_number,
                        struct affix_count prefixes, unsigned end, struct pair_count *count) {
    const struct affix_side *side = &classes->suffixes;
    const struct affix_count *suffixes = side->before + (size_t)end * side->lengths;
    const uint16_t *class_of_length =
        classes->class_of_length + classes->prefixes.length[length_number];
    for (unsigned i = 0; i < side->lengths; i++) {
        struct pair_count *sum = &count[class_of_length[side->length[i]] - 1];
        sum->pairs += (uint64_t)prefixes.affixes * suffixes[i].affixes;
        sum->extra_bytes += (uint64_t)prefixes.bytes * suffixes[i].affixes +
                            (uint64_t)prefixes.affixes * suffixes[i].bytes;
    }
}

void amount_before_pair(const struct affix_classes *classes, uint32_t pair, struct amount *before) {
    const struct line_rules *rules = classes->rules;
    const struct affix_side *prefixes = &classes->prefixes;
    const unsigned prefix = pair / rules->suffixes.count, suffix = pair % rules->suffixes.count;
    struct pair_count count[MOST_AFFIX_CLASSES];
    memset(count, 0, classes->count * sizeof *count);
    for (unsigned i = 0; i < prefixes->lengths; i++)
        count_pairs(classes, i, prefixes->before[prefix * prefixes->lengths + i],
                    rules->suffixes.count, count);
    if (suffix)
        count_pairs(classes, prefixes->length_number[prefix],
                    (struct affix_count){1, (uint32_t)rules->prefixes.each[prefix].text.size},
                    suffix, count);
    big_set(&before->lines, 0);
    big_set(&before->bytes, 0);
    for (unsigned i = 0; i < classes->count; i++) {
        const struct affix_class *class = &classes->class[i];
        count[i].extra_bytes -= count[i].pairs * pair_bytes(rules, class->prefix, class->suffix);
        add_for_pairs(before, &classes->amount[i], count[i]);
    }
}
