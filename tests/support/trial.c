#include "drawn.h"

#include <inttypes.h>
#include <stdlib.h>

static struct text description;

static void describe(const char *option, const char *value) {
    add_string(&description, " --");
    add_string(&description, option);
    add_string(&description, value ? "='" : "");
    add_string(&description, value ? value : "");
    add_string(&description, value ? "'" : "");
}

static void give(permgen_job *job, const char *option, const char *value) {
    set(job, option, value);
    describe(option, value);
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
        const bool starts_line = i && drawn.pool && word->item[i].line != word->item[i - 1].line;
        add_string(out, starts_line ? "\n" : i ? word_join() : "");
        add_string(out, word->item[i].text);
    }
}

static void give_filters(permgen_job *job) {
    char value[64];
    for (size_t d = 0; d < drawn.demands; d++) {
        snprintf(value, sizeof value, "%d:%s", drawn.demand[d].place, drawn.demand[d].unit);
        if (drawn.demand[d].place == PLACE_ANYWHERE)
            give(job, "anywhere", drawn.demand[d].unit);
        else if (drawn.demand[d].place)
            give(job, "place", value);
        else
            give(job, "require", drawn.demand[d].unit);
    }
    give_length(job, "min-length", drawn.min_length);
    give_length(job, "max-length", drawn.max_length);
    struct text start = {0};
    write_word(drawn.word, drawn.start_units, &start);
    if (start.size)
        give(job, "starts-with", start.data);
    text_free(&start);
}

static permgen_job *make_job(void) {
    text_free(&description);
    for (size_t w = 0; w < drawn.words; w++) {
        write_word(&drawn.word[w], drawn.word[w].items, &description);
        add_string(&description, "\n");
    }
    permgen_job *job = job_on(description.data);
    char take[48];
    snprintf(take, sizeof take, drawn.take_max ? "%zu-%zu" : "%zu-", drawn.take_min,
             drawn.take_max);
    if (drawn.take_min)
        give(job, "take", take);
    if (drawn.separator)
        give(job, *drawn.separator == ' ' ? "tokens" : "separator",
             *drawn.separator == ' ' ? NULL : drawn.separator);
    for (size_t i = 0; i < drawn.joins.count; i++) {
        REQUIRE(permgen_add_join(job, drawn.joins.text[i]) == PERMGEN_OK);
        describe("join", drawn.joins.text[i]);
    }
    char swaps[24];
    snprintf(swaps, sizeof swaps, "%zu", drawn.max_swaps);
    if (drawn.by_swaps)
        give(job, "max-swaps", swaps);
    give_if(job, "in-order", drawn.in_order);
    give_if(job, "pool", drawn.pool);
    give_if(job, "repeat", drawn.repeat);
    give_if(job, "keep-order", drawn.keep_order);
    give_if(job, "keep-duplicates", drawn.keep_duplicates);
    give_if(job, "skip-anagrams", drawn.skip_anagrams);
    for (size_t i = 0; i < drawn.prefixes.count; i++)
        give(job, "prefix", drawn.prefixes.text[i]);
    for (size_t i = 0; i < drawn.suffixes.count; i++)
        give(job, "suffix", drawn.suffixes.text[i]);
    give_filters(job);
    set(job, "backend", "cpu");
    return job;
}

/* Most draws that leave no line are drawn again, since they test little. */
void trial_draw(struct trial *trial, enum trial_size size) {
    *trial = (struct trial){0};
    do {
        trial_free(trial);
        draw_job(size);
        list_lines(trial);
    } while (!trial->lines && !one_in(5));
    trial->job = make_job();
    for (size_t i = 0; i < MOST_AFFIXES; i++)
        trial->has_affixes |= (i < drawn.prefixes.count && *drawn.prefixes.text[i]) ||
                              (i < drawn.suffixes.count && *drawn.suffixes.text[i]);
}

void trial_free(struct trial *trial) {
    permgen_free(trial->job);
    text_free(&trial->all);
    text_free(&trial->phrases);
    text_free(&trial->ranks);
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

bool trial_holds(bool (*property)(const struct trial *, permgen_job *), uint64_t rounds) {
    bool passed = true;
    for (uint64_t seed = 1; passed && seed <= rounds; seed++) {
        struct trial trial;
        seed_random((seed + rounds) * 0x9E3779B97F4A7C15);
        trial_draw(&trial, seed % 100 == 0   ? TRIAL_VAST
                           : seed % 36 == 0  ? TRIAL_SPELLED
                           : seed % 36 == 18 ? TRIAL_ORDERED
                           : seed % 5 == 0   ? TRIAL_WIDE
                                             : TRIAL_SMALL);
        passed = property(&trial, trial.job);
        if (!passed) {
            diagnose("seed %" PRIu64, seed);
            trial_describe();
        }
        trial_free(&trial);
    }
    return passed;
}
