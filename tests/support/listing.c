/* The reference for a trial: it lists every arrangement, and keeps those that the options allow. */
#include "drawn.h"

#include <stdlib.h>

/* One word's distinct spellings in order, and how many uses each unit has left. */
struct listing {
    struct trial *trial;
    size_t spellings, take;
    struct item spelling[MOST_ITEMS]; /* `line` is the first of the equal lines */
    size_t uses_left[MOST_ITEMS];     /* by that line */
    const char *prefix, *suffix;
    const struct item *chosen[MOST_TAKE];
};

static const struct item *find_spelling(const struct listing *listing, const char *text) {
    for (size_t i = 0; i < listing->spellings; i++)
        if (strcmp(listing->spelling[i].text, text) == 0)
            return &listing->spelling[i];
    return NULL;
}

static int compare_items(const void *a, const void *b) {
    return strcmp(((const struct item *)a)->text, ((const struct item *)b)->text);
}

static void load_word(struct listing *listing, const struct written *word) {
    listing->spellings = 0;
    memset(listing->uses_left, 0, sizeof listing->uses_left);
    for (size_t i = 0; i < word->items; i++) {
        const struct item *known =
            drawn.keep_duplicates ? NULL : find_spelling(listing, word->item[i].text);
        if (!known)
            listing->spelling[listing->spellings++] = word->item[i];
        if (!i || word->item[i].line != word->item[i - 1].line)
            listing->uses_left[known ? known->line : word->item[i].line] +=
                drawn.repeat ? MOST_TAKE : 1;
    }
    if (!drawn.keep_order)
        qsort(listing->spelling, listing->spellings, sizeof *listing->spelling, compare_items);
}

static bool meets_demands(const struct listing *listing) {
    const int take = (int)listing->take;
    for (size_t d = 0; d < drawn.demands; d++) {
        const struct item *wanted = find_spelling(listing, drawn.demand[d].unit);
        const int place = drawn.demand[d].place;
        bool is_met = false;
        for (int i = 0; wanted && i < take; i++)
            is_met |= listing->chosen[i]->line == wanted->line &&
                      (!place || place == i + 1 || place == i - take);
        if (!is_met)
            return false;
    }
    for (size_t i = 0; i < drawn.start_units; i++)
        if (i >= listing->take || strcmp(listing->chosen[i]->text, drawn.word[0].item[i].text) != 0)
            return false;
    return true;
}

static void add_units(const struct listing *listing, const char *join, struct text *out) {
    for (size_t i = 0; i < listing->take; i++) {
        add_string(out, i ? join : "");
        add_string(out, listing->chosen[i]->text);
    }
}

static void offer_line(const struct listing *listing) {
    struct trial *trial = listing->trial;
    const size_t start = trial->all.size;
    add_string(&trial->all, listing->prefix);
    add_units(listing, drawn.join ? drawn.join : drawn.pool ? "" : word_join(), &trial->all);
    add_string(&trial->all, listing->suffix);
    size_t length = 0;
    for (size_t at = start; at < trial->all.size; at++)
        length += (trial->all.data[at] & 0xC0) != 0x80;
    if (length < drawn.min_length || (drawn.max_length && length > drawn.max_length) ||
        !meets_demands(listing)) {
        trial->all.size = start;
        return;
    }
    add_string(&trial->all, "\n");
    if (!drawn.pool || drawn.separator || listing->take == 1)
        add_units(listing, word_join(), &trial->phrases);
    text_add(&trial->phrases, "", 1);
    trial->lines++;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void list_from(struct listing *listing, size_t place) {
    if (place == listing->take) {
        offer_line(listing);
        return;
    }
    for (size_t i = 0; i < listing->spellings; i++) {
        size_t *left = &listing->uses_left[listing->spelling[i].line];
        if (!*left)
            continue;
        listing->chosen[place] = &listing->spelling[i];
        --*left;
        list_from(listing, place + 1);
        ++*left;
    }
}

/* Whether an affix was given before, and so does not count again. */
static bool is_repeated(const struct affixes *affixes, size_t index) {
    for (size_t i = 0; i < index; i++)
        if (strcmp(affixes->text[i], affixes->text[index]) == 0)
            return true;
    return false;
}

static void list_word(struct listing *listing, const struct written *word) {
    static const struct affixes none = {1, {""}};
    const struct affixes *prefixes = drawn.prefixes.count ? &drawn.prefixes : &none;
    const struct affixes *suffixes = drawn.suffixes.count ? &drawn.suffixes : &none;
    load_word(listing, word);
    for (size_t i = 0; i < prefixes->count * suffixes->count; i++) {
        if (is_repeated(prefixes, i / suffixes->count) ||
            is_repeated(suffixes, i % suffixes->count))
            continue;
        listing->prefix = prefixes->text[i / suffixes->count];
        listing->suffix = suffixes->text[i % suffixes->count];
        for (listing->take = drawn.take_min ? drawn.take_min : word->lines;
             listing->take <= last_take(word); listing->take++)
            list_from(listing, 0);
    }
}

static size_t occurrences(const struct written *word, const char *text) {
    size_t count = 0;
    for (size_t i = 0; i < word->items; i++)
        count += strcmp(word->item[i].text, text) == 0;
    return count;
}

static bool is_anagram_of_earlier(const struct written *word) {
    for (const struct written *other = drawn.word; other < word; other++) {
        bool is_same = other->items == word->items;
        for (size_t i = 0; i < word->items; i++)
            is_same &=
                occurrences(word, word->item[i].text) == occurrences(other, word->item[i].text);
        if (is_same)
            return true;
    }
    return false;
}

void list_lines(struct trial *trial) {
    static struct listing listing;
    listing.trial = trial;
    text_add(&trial->all, "", 0);
    for (size_t w = 0; w < drawn.words; w++)
        if (!drawn.skip_anagrams || !is_anagram_of_earlier(&drawn.word[w]))
            list_word(&listing, &drawn.word[w]);
    trial->line_start = calloc(trial->lines + 1, sizeof *trial->line_start);
    REQUIRE(trial->line_start);
    for (size_t at = 0, line = 0; at < trial->all.size; at++)
        if (trial->all.data[at] == '\n')
            trial->line_start[++line] = at + 1;
}
