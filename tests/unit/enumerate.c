/* The CPU back end against the reference, with each instruction set that this processor has. */
#include "core/hash.h"
#include "support/cases.h"
#include "text/enumerator.h"

#include <stdlib.h>

static struct piece_case test;
static const struct stop never;

static bool chunk_matches(struct enumerator *enumerator, struct chunk *chunk,
                          struct text *expected) {
    REQUIRE(chunk);
    uint8_t *text = malloc(chunk->text_bytes + VECTOR_SLACK);
    REQUIRE(text);
    struct error error = {0};
    uint32_t checksum;
    const bool passed = enumerate_text(enumerator, chunk, text, &error) &&
                        same_text(text, chunk->text_bytes, expected) &&
                        enumerate_checksum(enumerator, chunk, &checksum, &error) &&
                        checksum == (uint32_t)XXH64(expected->data, expected->size, 0);
    if (!passed)
        case_describe(&test);
    free(text);
    free(chunk);
    text_free(expected);
    return passed;
}

static bool case_matches(struct enumerator *enumerator) {
    struct text expected = {0};
    return chunk_matches(enumerator, case_append(NULL, &test, &expected), &expected);
}

static bool all_patterns(struct enumerator *enumerator) {
    for (size_t letters = 1; letters <= (is_quick() ? 7 : 8); letters++) {
        for (unsigned pattern = 0; pattern < 1U << (letters - 1); pattern++) {
            case_of_pattern(&test, letters, pattern);
            for (test.take = 1; test.take <= letters; test.take++)
                if (!case_matches(enumerator))
                    return false;
        }
    }
    return true;
}

/* Up to the most labels that a shuffle takes, and past it. */
static bool all_widths(struct enumerator *enumerator) {
    case_of_pattern(&test, 6, 0);
    for (test.prefix_bytes = 0; test.prefix_bytes < RELABEL_MAX_LABELS + 4; test.prefix_bytes++)
        if (!case_matches(enumerator))
            return false;
    return true;
}

static bool long_words(struct enumerator *enumerator) {
    static const size_t lengths[] = {33, 64, 1024};
    for (size_t i = 0; i < LENGTH_OF(lengths); i++) {
        case_of_pattern(&test, 1, 0);
        case_add(&test, 'b', 1, lengths[i] - 2);
        case_add(&test, lengths[i] < 100 ? 'c' : 'b', 1, 1);
        if (!case_matches(enumerator))
            return false;
    }
    return true;
}

static bool random_chunks(struct enumerator *enumerator) {
    seed_random(1);
    for (int round = 0; round < (is_quick() ? 60 : 400); round++) {
        struct chunk *chunk = NULL;
        struct text expected = {0};
        for (uint64_t pieces = 1 + random_below(4); pieces--;) {
            case_at_random(&test, true, 200000);
            chunk = case_append(chunk, &test, &expected);
        }
        if (!chunk_matches(enumerator, chunk, &expected))
            return false;
    }
    return true;
}

int main(void) {
    const struct instruction_set *set, *last = NULL;
    for (size_t i = 0; (set = instruction_set_at(i)); i++, last = set) {
        struct enumerator *enumerator = enumerator_new(set, &never);
        REQUIRE(enumerator);
        ok(all_patterns(enumerator), "%s: every pattern of repeats, at every take", set->name);
        ok(all_widths(enumerator), "%s: every number of labels", set->name);
        ok(long_words(enumerator), "%s: words of 33, 64 and 1,024 units", set->name);
        ok(random_chunks(enumerator), "%s: random chunks", set->name);
        enumerator_free(enumerator);
    }
    ok(last && strcmp(last->name, "portable") == 0, "the portable version is the last resort");
    return done_testing();
}
