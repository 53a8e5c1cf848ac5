#include "plan/split.h"

#include "plan/seek.h"

static bool refuse_parts(struct split_rules rules, struct error *error) {
    return fail_usage(error, "--split-%s: would make over 1,000,000 parts; make them larger",
                      rules.lines ? "lines" : "bytes");
}

static bool is_over_most_parts(const struct big *total, uint64_t most_in_part) {
    struct big most;
    big_set(&most, most_in_part);
    big_scale(&most, &most, SPLIT_MAX_PARTS, 1);
    return big_compare(total, &most) > 0;
}

/* Takes as many of the lines that are `left` as there are, up to `lines`. */
static bool add_part(struct split_parts *split, uint64_t lines, struct big *left,
                     struct error *error) {
    struct big taken;
    lines = MIN(lines, big_clamp(left));
    big_set(&taken, lines);
    big_subtract(left, left, &taken);
    split->parts++;
    return buffer_append(&split->lines, &lines, sizeof lines) || fail_memory(error);
}

static bool split_evenly(struct split_parts *split, uint64_t lines, const struct range *range,
                         struct error *error) {
    struct big left = range->lines;
    while (add_part(split, lines, &left, error))
        if (big_is_zero(&left))
            return true;
    return false;
}

static bool split_by_bytes(struct split_parts *split, struct split_rules rules,
                           struct catalog_reader *reader, const struct range *range,
                           struct error *error) {
    struct big first = range->first, left = range->lines, end, bytes, lines;
    while (!big_is_zero(&left)) {
        if (split->parts == SPLIT_MAX_PARTS)
            return refuse_parts(rules, error);
        big_copy(&end, &first);
        big_set(&bytes, rules.bytes);
        if (!stop_check(reader->sections->stop, error) ||
            !catalog_go_to(reader, &first, &lines, error) ||
            !sections_pass_bytes(reader->sections, &end, &bytes, NULL, error))
            return false;
        big_subtract(&lines, &end, &first);
        if (!add_part(split, MAX(big_clamp(&lines), 1), &left, error))
            return false;
        big_add_small(&first, split_lines(split, split->parts - 1));
    }
    return true;
}

bool split_plan(struct split_parts *split, struct split_rules rules, const struct catalog *catalog,
                const struct range *range, const struct big *text_bytes, const struct stop *stop,
                struct error *error) {
    if (rules.lines || catalog->line_bytes || big_is_zero(&range->lines)) {
        const uint64_t lines =
            rules.lines ? rules.lines : MAX(rules.bytes / MAX(catalog->line_bytes, 1), 1);
        return is_over_most_parts(&range->lines, lines) ? refuse_parts(rules, error)
                                                        : split_evenly(split, lines, range, error);
    }
    if (is_over_most_parts(text_bytes, MAX(rules.bytes, catalog->widest_line)) ||
        is_over_most_parts(&range->lines, MAX(rules.bytes / catalog->narrowest_line, 1)))
        return refuse_parts(rules, error);
    struct catalog_reader *reader = catalog_reader_new(catalog, stop);
    const bool done =
        reader ? split_by_bytes(split, rules, reader, range, error) : fail_memory(error);
    catalog_reader_free(reader);
    return done;
}
