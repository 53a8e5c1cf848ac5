#include "plan/numbered.h"

#include <inttypes.h>
#include <stdlib.h>

static uint32_t value_of(struct numbering numbering, uint32_t spelling) {
    return numbering.values ? numbering.values[spelling] : spelling;
}

static bool check_numbering(const struct catalog *text, struct numbering numbering,
                            struct error *error) {
    if (numbering.bytes != 1 && numbering.bytes != 2 && numbering.bytes != 4)
        return fail_usage(error, "a number has 1, 2 or 4 bytes, and not %zu", numbering.bytes);
    if (text->sections && !text->has_one_word)
        return fail_usage(error,
                          "rows of numbers need one word or --pool, and the job has several words");
    uint32_t largest = 0;
    for (uint32_t s = 0; s < catalog_spellings(text); s++)
        largest = MAX(largest, value_of(numbering, s));
    return !((uint64_t)largest >> 8 * numbering.bytes) ||
           fail_usage(error, "the numbers go up to %" PRIu32 ", which does not fit %zu byte%s",
                      largest, numbering.bytes, plural(numbering.bytes));
}

static bool blank_affixes(struct numbered *numbered) {
    struct line_rules *rules = &numbered->rules;
    struct affixes *const all[] = {&rules->prefixes, &rules->joins, &rules->suffixes};
    struct affix *next = numbered->affixes =
        calloc(all[0]->count + all[1]->count + all[2]->count, sizeof *next);
    for (size_t side = 0; next && side < LENGTH_OF(all); next += all[side++]->count) {
        for (unsigned i = 0; i < all[side]->count; i++)
            next[i] = (struct affix){bytes_of(""), all[side]->each[i].length};
        all[side]->each = next;
    }
    return next != NULL;
}

/* A word becomes a pool too, since only a pool has lengths that are not those of its text. */
static bool spell_as_numbers(struct numbered *numbered, const struct tree *names,
                             struct numbering numbering) {
    const uint16_t width = (uint16_t)numbering.bytes;
    struct pool *pool = &numbered->pool;
    if (names->word->pool)
        *pool = *names->word->pool;
    pool->spellings = names->spellings;
    pool->spelling = malloc(names->spellings * sizeof *pool->spelling);
    pool->kind = malloc(names->kinds * sizeof *pool->kind);
    pool->text = calloc(1, (size_t)names->spellings * width + VECTOR_SLACK);
    if (!pool->spelling || !pool->kind || !pool->text)
        return false;
    for (uint32_t k = 0; k < names->kinds; k++)
        pool->kind[k] = (struct kind){names->kind[k].count, width};
    for (uint32_t s = 0; s < names->spellings; s++) {
        pool->spelling[s] =
            (struct spelling){s * width, names->spelling[s].kind, width, names->spelling[s].length};
        put_le(pool->text + pool->spelling[s].start, value_of(numbering, s), width);
    }
    numbered->word =
        (struct word){names->word->units, names->kinds, names->word->origin, .pool = pool};
    numbered->rules.names = names;
    return true;
}

/* `self` points to the word, and then to NULL. */
static enum pull pull_once(void *self, const struct word **word, struct error *error) {
    const struct word **next = self;
    (void)error;
    *word = *next;
    *next = NULL;
    return *word ? PULL_ITEM : PULL_END;
}

bool numbered_make(struct numbered *numbered, const struct catalog *text,
                   struct numbering numbering, const struct stop *stop, struct error *error) {
    if (!check_numbering(text, numbering, error))
        return false;
    numbered->rules = *text->rules;
    const struct word *word = text->has_one_word ? &numbered->word : NULL;
    struct sections *sections =
        blank_affixes(numbered) && (!word || spell_as_numbers(numbered, &text->tree, numbering))
            ? sections_new(&numbered->rules, (struct word_source){pull_once, &word}, stop)
            : NULL;
    if (!sections)
        return fail_memory(error);
    struct catalog *rows = numbered->catalog =
        catalog_new(sections, text->words.most_memory * CATALOG_MEMORY_DIVISOR, error);
    sections_free(sections);
    return rows && catalog_finish(rows, stop, error) &&
           (rows->line_bytes || !rows->sections ||
            fail_usage(error,
                       "rows of numbers need as many units in each line; give --take one K"));
}

void numbered_free(struct numbered *numbered) {
    catalog_free(numbered->catalog);
    free(numbered->affixes);
    free(numbered->pool.spelling);
    free(numbered->pool.kind);
    free(numbered->pool.text);
}
