#include "trial.h"

#include <stdlib.h>
#include <string.h>

#define PICK(array) (array)[random_below(sizeof(array) / sizeof *(array))]

enum {
    MOST_WORDS = 4,
    MOST_LETTERS = 7,
    MOST_TAKE = 9,
    MOST_ITEMS = 1300,
    MOST_DEMANDS = 4,
    MOST_AFFIXES = 3,
    NAME_BYTES = 24,
};

/* A word's units, or a pool's spellings, as they are written. Items of one line share `line`. */
struct written {
    size_t items, lines;
    struct item {
        const char *text;
        size_t line;
    } item[MOST_ITEMS];
};

struct affixes {
    size_t count;
    const char *text[MOST_AFFIXES];
};

static struct {
    struct written word[MOST_WORDS];
    size_t words;
    char names[MOST_ITEMS][NAME_BYTES];

    const char *separator; /* NULL: characters, or whole lines of a pool */
    const char *join;      /* NULL: the default */
    bool pool, repeat, keep_order, keep_duplicates, skip_anagrams;
    size_t take_min, take_max; /* 0: not given, and no end */
    size_t start_units;        /* of the first word, for --starts-with */
    struct affixes prefixes, suffixes;
    size_t demands;
    struct {
        int place; /* 0: --require */
        const char *unit;
    } demand[MOST_DEMANDS];
    size_t min_length, max_length; /* 0: not given */
} options;

static struct text description;

/* ---- The reference */

/* One word's distinct spellings in order, and how many uses each unit has left. */
struct listing {
    struct trial *trial;
    size_t spellings, take;
    struct item spelling[MOST_ITEMS]; /* `line` is the first of the equal lines */
    size_t uses_left[MOST_ITEMS];     /* by that line */
    const char *prefix, *suffix;
    const struct item *chosen[MOST_TAKE];
};

static const char *word_join(void) {
    return options.separator ? options.separator : "";
}

static void add_string(struct text *text, const char *string) {
    text_add(text, string, strlen(string));
}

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
            options.keep_duplicates ? NULL : find_spelling(listing, word->item[i].text);
        if (!known)
            listing->spelling[listing->spellings++] = word->item[i];
        if (!i || word->item[i].line != word->item[i - 1].line)
            listing->uses_left[known ? known->line : word->item[i].line] +=
                options.repeat ? MOST_TAKE : 1;
    }
    if (!options.keep_order)
        qsort(listing->spelling, listing->spellings, sizeof *listing->spelling, compare_items);
}

static bool meets_demands(const struct listing *listing) {
    const int take = (int)listing->take;
    for (size_t d = 0; d < options.demands; d++) {
        const struct item *wanted = find_spelling(listing, options.demand[d].unit);
        const int place = options.demand[d].place;
        bool is_met = false;
        for (int i = 0; wanted && i < take; i++)
            is_met |= listing->chosen[i]->line == wanted->line &&
                      (!place || place == i + 1 || place == i - take);
        if (!is_met)
            return false;
    }
    for (size_t i = 0; i < options.start_units; i++)
        if (i >= listing->take ||
            strcmp(listing->chosen[i]->text, options.word[0].item[i].text) != 0)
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
    add_units(listing, options.join ? options.join : options.pool ? "" : word_join(), &trial->all);
    add_string(&trial->all, listing->suffix);
    size_t length = 0;
    for (size_t at = start; at < trial->all.size; at++)
        length += (trial->all.data[at] & 0xC0) != 0x80;
    if (length < options.min_length || (options.max_length && length > options.max_length) ||
        !meets_demands(listing)) {
        trial->all.size = start;
        return;
    }
    add_string(&trial->all, "\n");
    if (!options.pool || options.separator || listing->take == 1)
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

static size_t last_take(const struct written *word) {
    const bool may_pass_length = options.repeat || options.take_max < word->lines;
    return options.take_max && may_pass_length ? options.take_max : word->lines;
}

/* Whether an affix was given before, and so does not count again. */
static bool is_repeated(const struct affixes *affixes, size_t index) {
    for (size_t i = 0; i < index; i++)
        if (strcmp(affixes->text[i], affixes->text[index]) == 0)
            return true;
    return false;
}

static void list_word(struct listing *listing, const struct written *word) {
    const struct affixes none = {1, {""}};
    const struct affixes *prefixes = options.prefixes.count ? &options.prefixes : &none;
    const struct affixes *suffixes = options.suffixes.count ? &options.suffixes : &none;
    load_word(listing, word);
    for (size_t i = 0; i < prefixes->count * suffixes->count; i++) {
        if (is_repeated(prefixes, i / suffixes->count) ||
            is_repeated(suffixes, i % suffixes->count))
            continue;
        listing->prefix = prefixes->text[i / suffixes->count];
        listing->suffix = suffixes->text[i % suffixes->count];
        for (listing->take = options.take_min ? options.take_min : word->lines;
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
    for (const struct written *other = options.word; other < word; other++) {
        bool is_same = other->items == word->items;
        for (size_t i = 0; i < word->items; i++)
            is_same &=
                occurrences(word, word->item[i].text) == occurrences(other, word->item[i].text);
        if (is_same)
            return true;
    }
    return false;
}

static void list_lines(struct trial *trial) {
    static struct listing listing;
    listing.trial = trial;
    text_add(&trial->all, "", 0);
    for (size_t w = 0; w < options.words; w++)
        if (!options.skip_anagrams || !is_anagram_of_earlier(&options.word[w]))
            list_word(&listing, &options.word[w]);
    trial->line_start = calloc(trial->lines + 1, sizeof *trial->line_start);
    REQUIRE(trial->line_start);
    for (size_t at = 0, line = 0; at < trial->all.size; at++)
        if (trial->all.data[at] == '\n')
            trial->line_start[++line] = at + 1;
}

/* ---- Drawing the options */

static bool one_in(uint64_t count) {
    return random_below(count) == 0;
}

static const char *random_unit(uint64_t alphabet) {
    /* Each is one grapheme cluster in NFC, whatever stands next to it. */
    static const char *const ascii[] = {"a", "b", "c", "d", "e", "f", "Z", "1"};
    static const char *const cyrillic[] = {"а", "б", "р", "ї", "я"};
    static const char *const mixed[] = {"a",  "n",  "ñ",    "é",  "q\xCC\x87",
                                        "語", "한", "🙂", "🇺🇦", "👩‍🔬"};
    static const char *const tokens[] = {"a", "ab", "abc", "to", "be", "naïve", "seventeen"};
    return options.separator ? PICK(tokens)
           : alphabet == 0   ? PICK(cyrillic)
           : alphabet == 1   ? PICK(mixed)
                             : PICK(ascii);
}

static void draw_words(void) {
    const uint64_t alphabet = random_below(4);
    const struct written *first = options.word;
    options.words = 1 + random_below(MOST_WORDS);
    for (struct written *word = options.word; word < first + options.words; word++) {
        const bool is_anagram = word > first && one_in(4);
        word->items = word->lines = is_anagram ? first->items : 1 + random_below(MOST_LETTERS);
        for (size_t i = 0; i < word->items; i++)
            word->item[i] = (struct item){
                is_anagram ? first->item[(i + 1) % first->items].text : random_unit(alphabet), i};
    }
    options.skip_anagrams = one_in(4);
    if (one_in(5))
        options.start_units = 1 + random_below(first->items) / 2;
}

/* A spelling that no other has: the item's number in letters, after a run of a's and é's. A few
 * are far longer than the rest, so that a limit on length can leave just those. */
static const char *new_name(size_t item, size_t most_padding) {
    char *name = options.names[item], *end = name;
    for (size_t padding = one_in(12) ? 7 : random_below(most_padding + 1); padding--;)
        end = stpcpy(end, one_in(8) ? "é" : "a");
    for (size_t rest = item * 7 % MOST_ITEMS + 1; rest; rest /= 25)
        *end++ = (char)('b' + rest % 25);
    *end = '\0';
    return name;
}

static void repeat_line(struct written *pool) {
    const size_t line = random_below(pool->lines);
    for (size_t i = pool->items; i--;) /* backwards, since the order of spellings does not matter */
        if (pool->item[i].line == line)
            pool->item[pool->items++] = (struct item){pool->item[i].text, pool->lines};
}

static void draw_pool(enum trial_size size) {
    struct written *pool = options.word;
    const size_t lines = size == TRIAL_VAST ? 1025 + random_below(50)
                                            : 1 + random_below(size == TRIAL_WIDE ? 100 : 7);
    const size_t most_padding = random_below(4), repeats = one_in(2)             ? 0
                                                           : size == TRIAL_SMALL ? 3
                                                                                 : 20;
    const bool has_heavy_line = size == TRIAL_WIDE && one_in(3);
    options.words = 1;
    for (; pool->lines < lines; pool->lines++) {
        const bool is_spelled = options.separator && one_in(size == TRIAL_VAST ? 100 : 3);
        size_t spellings = is_spelled ? 2 + random_below(2) : 1;
        if (options.separator && has_heavy_line && pool->lines + 1 == lines)
            spellings = 65 + random_below(40);
        if (pool->lines && repeats && one_in(repeats)) {
            repeat_line(pool);
            continue;
        }
        for (; spellings--; pool->items++)
            pool->item[pool->items] =
                (struct item){new_name(pool->items, most_padding), pool->lines};
    }
}

static void draw_affixes(struct affixes *affixes) {
    static const char *const texts[] = {"", "a", "2019", "né ", "!"};
    affixes->count = one_in(4) ? 1 + random_below(MOST_AFFIXES) : 0;
    for (size_t i = 0; i < affixes->count; i++)
        affixes->text[i] = PICK(texts);
}

static void draw_demands(void) {
    const size_t reach = options.take_min ? options.take_min + 1 : options.word->lines;
    for (size_t count = one_in(2) ? 1 + random_below(1 + random_below(MOST_DEMANDS)) : 0;
         count--;) {
        const int place = one_in(2) ? 0 : (1 + (int)random_below(reach)) * (one_in(3) ? -1 : 1);
        bool is_taken = false;
        for (size_t d = 0; d < options.demands; d++)
            is_taken |= place && options.demand[d].place == place;
        options.demand[options.demands].place = place;
        options.demand[options.demands].unit =
            options.word->item[random_below(options.word->items)].text;
        options.demands += !is_taken;
    }
}

/* No fewer than the lines that the reference would go through. */
static double arrangements(void) {
    double total = 0;
    for (const struct written *word = options.word; word < options.word + options.words; word++) {
        double lines = 1;
        for (size_t i = 0; i < last_take(word); i++)
            lines *= (double)(word->items - (options.repeat ? 0 : i));
        total += last_take(word) > MOST_TAKE ? 1e9 : lines;
    }
    return total * (double)(options.prefixes.count + !options.prefixes.count) *
           (double)(options.suffixes.count + !options.suffixes.count);
}

static void draw_options(enum trial_size size) {
    static const char *const separators[] = {NULL, NULL, NULL, " ", " ", ", "};
    static const char *const joins[] = {"", "-", "→", " and "};
    memset(&options, 0, sizeof options);
    options.separator = PICK(separators);
    options.join = one_in(3) ? PICK(joins) : NULL;
    options.pool = size != TRIAL_SMALL || one_in(2);
    if (options.pool)
        draw_pool(size);
    else
        draw_words();
    options.repeat = one_in(5);
    options.keep_order = one_in(4);
    if (!one_in(3)) {
        options.take_min = 1 + random_below(5);
        options.take_max = one_in(6) ? 0 : options.take_min + random_below(4);
    }
    draw_affixes(&options.prefixes);
    draw_affixes(&options.suffixes);
    draw_demands();
    if (one_in(2)) {
        const size_t length = 1 + random_below(5 * last_take(options.word));
        options.min_length = one_in(3) ? 0 : length;
        options.max_length = one_in(3) ? 0 : length + random_below(6);
    }
    options.keep_duplicates = !options.start_units && !options.repeat && !options.demands &&
                              !(options.pool && options.separator) && one_in(3);
}

/* Half of them have a window on lengths, about the middle one. */
static void draw_long_options(void) {
    static const struct {
        size_t words, take;
    } sizes[] = {{11, 6}, {15, 5}, {26, 4}, {70, 3}, {600, 2}};
    static const char *const joins[] = {NULL, " ", "→", ", and then after it "};
    const size_t size = random_below(sizeof sizes / sizeof *sizes), take = sizes[size].take;
    const size_t most_padding = 1 + random_below(7);
    const bool has_accents = one_in(2);
    struct written *pool = options.word;
    memset(&options, 0, sizeof options);
    options.pool = true;
    options.words = 1;
    options.join = PICK(joins);
    options.repeat = take < 5 && one_in(4);
    options.take_min = options.take_max = take;
    for (; pool->lines < sizes[size].words; pool->lines++, pool->items++) {
        char *name = options.names[pool->items];
        snprintf(name, NAME_BYTES, "%03zu%s%.*s", pool->items, has_accents && one_in(3) ? "é" : "",
                 (int)random_below(most_padding + 1), "abcdefg");
        pool->item[pool->items] = (struct item){name, pool->lines};
    }
    if (one_in(2)) {
        const size_t middle =
            take * (6 + most_padding) / 2 + (take - 1) * (options.join ? strlen(options.join) : 0);
        options.min_length = middle - random_below(most_padding + 1);
        options.max_length = middle + random_below(most_padding + 1);
    }
}

/* ---- The job */

static void give(permgen_job *job, const char *option, const char *value) {
    set(job, option, value);
    add_string(&description, " --");
    add_string(&description, option);
    add_string(&description, value ? "='" : "");
    add_string(&description, value ? value : "");
    add_string(&description, value ? "'" : "");
}

static void give_if(permgen_job *job, const char *option, bool is_wanted) {
    if (is_wanted)
        give(job, option, NULL);
}

static void give_length(permgen_job *job, const char *option, size_t length) {
    char digits[24];
    snprintf(digits, sizeof digits, "%zu", length);
    if (length)
        give(job, option, digits);
}

static void write_word(const struct written *word, size_t items, struct text *out) {
    for (size_t i = 0; i < items; i++) {
        const bool starts_line = i && options.pool && word->item[i].line != word->item[i - 1].line;
        add_string(out, starts_line ? "\n" : i ? word_join() : "");
        add_string(out, word->item[i].text);
    }
}

static void give_filters(permgen_job *job) {
    char value[64];
    for (size_t d = 0; d < options.demands; d++) {
        snprintf(value, sizeof value, "%d:%s", options.demand[d].place, options.demand[d].unit);
        if (options.demand[d].place)
            give(job, "place", value);
        else
            give(job, "require", options.demand[d].unit);
    }
    give_length(job, "min-length", options.min_length);
    give_length(job, "max-length", options.max_length);
    struct text start = {0};
    write_word(options.word, options.start_units, &start);
    if (start.size)
        give(job, "starts-with", start.data);
    text_free(&start);
}

static permgen_job *make_job(void) {
    text_free(&description);
    for (size_t w = 0; w < options.words; w++) {
        write_word(&options.word[w], options.word[w].items, &description);
        add_string(&description, "\n");
    }
    permgen_job *job = job_on(description.data);
    char take[48];
    snprintf(take, sizeof take, options.take_max ? "%zu-%zu" : "%zu-", options.take_min,
             options.take_max);
    if (options.take_min)
        give(job, "take", take);
    if (options.separator)
        give(job, *options.separator == ' ' ? "tokens" : "separator",
             *options.separator == ' ' ? NULL : options.separator);
    if (options.join)
        give(job, "join", options.join);
    give_if(job, "pool", options.pool);
    give_if(job, "repeat", options.repeat);
    give_if(job, "keep-order", options.keep_order);
    give_if(job, "keep-duplicates", options.keep_duplicates);
    give_if(job, "skip-anagrams", options.skip_anagrams);
    for (size_t i = 0; i < options.prefixes.count; i++)
        give(job, "prefix", options.prefixes.text[i]);
    for (size_t i = 0; i < options.suffixes.count; i++)
        give(job, "suffix", options.suffixes.text[i]);
    give_filters(job);
    set(job, "backend", "cpu");
    return job;
}

/* Most draws that leave no line are drawn again, since they test little. */
static void draw_options_within_bounds(enum trial_size size) {
    static const double most_arrangements[] = {
        [TRIAL_SMALL] = 2e4, [TRIAL_WIDE] = 1e5, [TRIAL_VAST] = 1.4e6};
    do
        draw_options(size);
    while (arrangements() > most_arrangements[size] ||
           (size == TRIAL_VAST && last_take(options.word) != 2));
}

void trial_draw(struct trial *trial, enum trial_size size) {
    *trial = (struct trial){0};
    do {
        trial_free(trial);
        if (size == TRIAL_LONG)
            draw_long_options();
        else
            draw_options_within_bounds(size);
        list_lines(trial);
    } while (!trial->lines && !one_in(5));
    trial->job = make_job();
}

void trial_free(struct trial *trial) {
    permgen_free(trial->job);
    text_free(&trial->all);
    text_free(&trial->phrases);
    free(trial->line_start);
    *trial = (struct trial){0};
}

void trial_describe(void) {
    for (char *end = description.data; (end = strchr(end, '\n'));)
        *end = '/';
    diagnose("%s", description.data);
}

struct text trial_slice(const struct trial *trial, size_t first, size_t end) {
    return (struct text){.data = trial->all.data + trial->line_start[first],
                         .size = trial->line_start[end] - trial->line_start[first]};
}
