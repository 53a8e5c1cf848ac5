/* Cursors, through the public interface: any read is that slice of the whole.
 *
 * Given "device" and a number of jobs, it has a GPU make most of the reads. */
#include "plan/selection.h"
#include "support/card.h"
#include "support/trial.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_READ = 600000 };

static permgen_cursor *open_on(permgen_job *job) {
    permgen_cursor *cursor;
    if (permgen_cursor_open(job, &cursor))
        diagnose("%s", permgen_message(job));
    REQUIRE(cursor);
    return cursor;
}

static permgen_status seek(permgen_cursor *cursor, bool by_byte, uint64_t target) {
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRIu64, target);
    return (by_byte ? permgen_cursor_seek_byte : permgen_cursor_seek_line)(cursor, digits);
}

static bool is_number(const char *digits, uint64_t value) {
    return digits && strtoull(digits, NULL, 10) == value;
}

static size_t row_bytes; /* while it reads numbers, or else 0 */

static bool ends_line(const char *text, size_t at) {
    return row_bytes ? (at + 1) % row_bytes == 0 : text[at] == '\n';
}

static size_t lines_in(const char *text, size_t size) {
    size_t lines = 0;
    while (size--)
        lines += ends_line(text, size);
    return lines;
}

static size_t start_of_line(const struct text *text, size_t line) {
    size_t at = 0;
    for (; line && at < text->size; at++)
        line -= ends_line(text->data, at);
    return at;
}

static bool with_device;

/* At any alignment, and no byte around the text may change. */
static permgen_status read_by_device(permgen_cursor *cursor, char *buffer, size_t capacity,
                                     bool whole_lines, size_t *size) {
    enum { MARGIN = 32 };
    static char copy[MOST_READ + 2 * MARGIN];
    const size_t first = random_below(MARGIN), all = first + capacity + MARGIN;
    char *memory = card_memory_new(all);
    card_put(memory, memset(copy, 0xFF, all), all, NULL);
    const permgen_status status =
        (whole_lines ? permgen_cursor_read_lines_to_device
                     : permgen_cursor_read_to_device)(cursor, memory + first, capacity, NULL, size);
    card_get(copy, memory, all, NULL);
    card_memory_free(memory);
    memcpy(buffer, copy + first, *size);
    for (size_t i = 0; i < all; i++)
        REQUIRE(copy[i] == (char)0xFF || (i >= first && i < first + *size));
    return status;
}

/* The buffer has no byte to spare, so that a sanitizer sees any write past it. */
static bool read_is_right(permgen_cursor *cursor, const struct text *whole, size_t *at) {
    static const size_t scales[] = {3, 40, 5000, MOST_READ};
    const size_t capacity = 1 + random_below(scales[random_below(4)]);
    const bool whole_lines = random_below(2);
    size_t wanted = capacity < whole->size - *at ? capacity : whole->size - *at, size;
    while (whole_lines && wanted && !ends_line(whole->data, *at + wanted - 1))
        wanted--;
    REQUIRE(capacity);
    char *buffer = malloc(capacity);
    REQUIRE(buffer);
    const permgen_status status =
        with_device && random_below(4)
            ? read_by_device(cursor, buffer, capacity, whole_lines, &size)
            : (whole_lines ? permgen_cursor_read_lines : permgen_cursor_read)(cursor, buffer,
                                                                              capacity, &size);
    const bool passed =
        status == (wanted || *at == whole->size ? PERMGEN_OK : PERMGEN_BAD_USAGE) &&
        same_text(buffer, size, &(struct text){.data = whole->data + *at, .size = wanted});
    free(buffer);
    *at += size;
    return passed && is_number(permgen_cursor_tell_line(cursor), lines_in(whole->data, *at));
}

static bool reads_as(permgen_cursor *cursor, const struct text *whole, bool is_in_order) {
    const size_t lines = lines_in(whole->data, whole->size);
    const char *text_bytes = permgen_cursor_text_bytes(cursor);
    bool passed = is_number(permgen_cursor_lines(cursor), lines) &&
                  (text_bytes ? is_number(text_bytes, whole->size) : !is_in_order);
    size_t at = 0;
    for (int step = 0; passed && step < 24; step++) {
        const uint64_t move = step ? random_below(3) : 0;
        const size_t target = random_below((move == 1 ? lines : whole->size) + 3);
        if (move && seek(cursor, move == 2, target) == PERMGEN_OK)
            at = move == 1              ? start_of_line(whole, target)
                 : target < whole->size ? target
                                        : whole->size;
        else if (move)
            passed = move == 2 && !is_in_order;
        passed = passed && read_is_right(cursor, whole, &at);
    }
    permgen_cursor_free(cursor);
    return passed;
}

static bool whole_reads_right(const struct trial *trial, permgen_job *job) {
    return reads_as(open_on(job), &trial->all, true);
}

static bool selection_reads_right(const struct trial *trial, permgen_job *job) {
    const uint64_t order = random_below(4);
    set_number(job, "skip", random_below(trial->lines + 2) / 2);
    if (random_below(2))
        set_number(job, "limit", random_below(trial->lines + 2) % 20000);
    if (order == 0)
        set_number(job, "limit-bytes", random_below(trial->all.size + 2));
    if (order == 1)
        set(job, "shard", "2/3");
    if (order == 2)
        set(job, "shuffle", NULL);
    if (order == 3)
        set_number(job, "sample", random_below(trial->lines + 2) % 2000);
    if (order >= 2)
        set(job, "seed", "7");
    struct text whole = {0};
    text_add(&whole, "", 0);
    const bool passed = write_all_to(job, &whole) && reads_as(open_on(job), &whole, order < 2);
    text_free(&whole);
    return passed;
}

/* ---- Rows of numbers */

/* Sets the options of a range, a shuffle or a sample, and works out the same selection. */
static void draw_selection(permgen_job *job, size_t lines, struct selection *selection) {
    const uint64_t order = random_below(4), first = order && lines ? random_below(lines) / 2 : 0;
    struct big all;
    struct error error;
    big_set(&all, lines);
    big_set(&selection->range.first, first);
    range_fit(&selection->range, &all);
    set_number(job, "skip", first);
    if (order < 2 || lines - first < 2)
        return;
    set(job, "seed", "7");
    if ((selection->is_shuffled = order == 2)) {
        set(job, "shuffle", NULL);
        shuffle_init(&selection->shuffle, &all, 7);
        return;
    }
    const size_t count = 1 + random_below(lines - first - 1) % 2000;
    set_number(job, "sample", count);
    selection->is_sampled = true;
    REQUIRE(sample_draw(&selection->sample, count, &selection->range.lines, 7, &(struct stop){0},
                        &error));
}

static void list_rows(const struct trial *trial, const struct selection *selection,
                      size_t number_bytes, const uint32_t *values, struct text *rows) {
    struct big lines, offset, position;
    selection_lines(selection, &lines);
    text_add(rows, "", 0);
    for (big_set(&offset, 0); big_compare(&offset, &lines) < 0; big_add_small(&offset, 1)) {
        selection_position(selection, &offset, &position);
        const uint32_t *rank =
            (const uint32_t *)trial->ranks.data + big_clamp(&position) * trial->most_take;
        for (size_t i = 0; i < trial->most_take; i++)
            text_add(rows, values ? &values[rank[i]] : &rank[i], number_bytes);
    }
}

static size_t jobs_with_rows;

static bool numbers_read_right(const struct trial *trial, permgen_job *job) {
    static uint32_t own_values[2000];
    struct selection selection = {0};
    draw_selection(job, trial->lines, &selection);
    permgen_cursor *text = open_on(job), *numbers;
    const size_t spellings = permgen_cursor_spellings(text), number_bytes = 1 << random_below(3);
    const uint32_t *values = random_below(3) ? NULL : own_values;
    REQUIRE(spellings <= LENGTH_OF(own_values));
    for (size_t i = 0; i < spellings; i++)
        own_values[i] = (uint32_t)random_below((uint64_t)1 << 8 * number_bytes);
    const permgen_status status = permgen_cursor_open_numbers(text, number_bytes, values, &numbers);
    permgen_cursor_free(text);
    bool passed = status == PERMGEN_BAD_USAGE && !numbers;
    if (trial->words <= 1 && trial->least_take == trial->most_take &&
        (values || number_bytes > 1 || spellings <= 256)) {
        struct text rows = {0};
        list_rows(trial, &selection, number_bytes, values, &rows);
        row_bytes = trial->most_take * number_bytes;
        jobs_with_rows += rows.size != 0;
        passed = !status && permgen_cursor_line_bytes(numbers) == row_bytes &&
                 reads_as(numbers, &rows, true);
        row_bytes = 0;
        text_free(&rows);
    }
    sample_free(&selection.sample);
    return passed;
}

/* Numbers are narrower than the lengths that the limits go by, which text never is. */
static bool tight_numbers_read_right(uint64_t rounds) {
    bool passed = true;
    for (uint64_t seed = 1; passed && seed <= rounds; seed++) {
        struct trial trial;
        seed_random(seed);
        trial_draw(&trial, seed % 4 ? TRIAL_TIGHT : TRIAL_LONG);
        if (!(passed = numbers_read_right(&trial, trial.job)))
            trial_describe();
        trial_free(&trial);
    }
    return passed;
}

static bool has_spelling(const permgen_cursor *cursor, size_t rank, const char *wanted) {
    size_t size;
    const char *text = permgen_cursor_spelling(cursor, rank, &size);
    return text && size == strlen(wanted) && memcmp(text, wanted, size) == 0;
}

static void test_spellings(void) {
    permgen_job *job = job_on("rex Rex\n19\n");
    set(job, "pool", NULL);
    set(job, "tokens", NULL);
    permgen_cursor *text = open_on(job), *numbers, *wider;
    size_t size = 1;
    ok(permgen_cursor_spellings(text) == 3 && has_spelling(text, 0, "19") &&
           has_spelling(text, 2, "rex") && !permgen_cursor_spelling(text, 3, &size) && !size,
       "each rank has its text");
    ok(permgen_cursor_open_numbers(text, 3, NULL, &numbers) == PERMGEN_BAD_USAGE &&
           permgen_cursor_open_numbers(text, 1, (uint32_t[]){0, 256, 1}, &numbers) ==
               PERMGEN_BAD_USAGE &&
           strstr(permgen_cursor_message(text), "256, which does not fit 1 byte"),
       "a number has one of three sizes, and must fit it");
    REQUIRE(!permgen_cursor_open_numbers(text, 1, NULL, &numbers));
    permgen_cursor_free(text);
    permgen_free(job);
    ok(!permgen_cursor_open_numbers(numbers, 4, NULL, &wider) &&
           permgen_cursor_line_bytes(wider) == 8 && has_spelling(wider, 1, "Rex"),
       "a cursor of numbers outlasts that of the text, and can stand for it");
    permgen_cursor_free(numbers);
    permgen_cursor_free(wider);
}

/* ---- Many words, in little memory */

/* So the words go to a file, and few sections have marks. */
static permgen_job *crowded_job(const char *last_words) {
    struct text list = {0};
    for (int word = 0; word < 1500; word++) {
        static const char *const units[] = {"a", "b", "c", "é", "語", "👩‍👩‍👧‍👦"};
        for (uint64_t length = 1 + random_below(4); length--;) {
            const char *unit = units[random_below(6)];
            text_add(&list, unit, strlen(unit));
        }
        text_add(&list, word % 100 ? "\n" : "dddddddddddddddddddd\n", word % 100 ? 1 : 21);
    }
    text_add(&list, last_words, strlen(last_words) + 1);
    permgen_job *job = job_on(list.data);
    text_free(&list);
    set(job, "suffix", "");
    set(job, "suffix", "!!");
    set(job, "memory", "100K");
    return job;
}

static bool crowd_reads_right(bool is_shuffled) {
    permgen_job *job = crowded_job("");
    set(job, "take", "2-3");
    if (is_shuffled) {
        set(job, "shuffle", NULL);
        set(job, "seed", "1");
    }
    permgen_cursor *cursor = open_on(job);
    struct text whole = {0};
    bool passed = !permgen_unset(job, "memory") && write_all_to(job, &whole);
    permgen_free(job);
    for (int round = 0; round < 10; round++)
        passed = passed && reads_as(permgen_cursor_open_another(cursor), &whole, !is_shuffled);
    permgen_cursor_free(cursor);
    text_free(&whole);
    return passed;
}

/* The marks grow wider twice on the way. */
static bool far_places_agree(void) {
    static const char *const lines[] = {"5000", "3e20", "4e26", "5e26", "3e35", "1e41", "5e41"};
    permgen_job *job = crowded_job("abcdefghijklmnopqrstuvwxyzé\nxy\n"
                                   "abcdefghijklmnopqrstuvwxyz0123456789é\nabc\n");
    set(job, "take", "2-");
    REQUIRE(!permgen_unset(job, "suffix") && !permgen_set(job, "memory", "1M"));
    permgen_cursor *cursor = open_on(job);
    REQUIRE(!permgen_unset(job, "memory"));
    bool passed = true;
    for (size_t i = 0; passed && i < sizeof lines / sizeof *lines; i++) {
        char by_line[300], by_byte[300];
        size_t size;
        struct text wanted = {0};
        passed =
            !permgen_set_range(job, "0", lines[i]) &&
            !permgen_measure(job, "out.txt", NULL, NULL) &&
            !permgen_cursor_seek_byte(cursor, permgen_figure(job, PERMGEN_TEXT_BYTES)) &&
            strcmp(permgen_cursor_tell_line(cursor), permgen_figure(job, PERMGEN_LINES)) == 0 &&
            !permgen_cursor_read(cursor, by_byte, sizeof by_byte, &size) &&
            !permgen_cursor_seek_line(cursor, lines[i]) &&
            !permgen_cursor_read(cursor, by_line, sizeof by_line, &size) &&
            !permgen_set(job, "skip", lines[i]) && !permgen_set(job, "limit", "150") &&
            pull_all(job, &wanted) && size == sizeof by_line &&
            memcmp(by_line, wanted.data, size) == 0 && memcmp(by_byte, by_line, size) == 0;
        text_free(&wanted);
    }
    permgen_cursor_free(cursor);
    permgen_free(job);
    return passed;
}

/* ---- The contract */

static bool reads(permgen_cursor *cursor, size_t capacity, const char *wanted) {
    char text[64];
    size_t size;
    return !permgen_cursor_read(cursor, text, capacity, &size) && size == strlen(wanted) &&
           memcmp(text, wanted, size) == 0 && !*permgen_cursor_message(cursor);
}

static void test_contract(void) {
    permgen_job *job = job_on("a\nbb\nc\n");
    set(job, "pool", NULL);
    set(job, "take", "2");
    set(job, "prefix", "<");
    permgen_cursor *first = open_on(job), *failed = first;
    set(job, "prefix", "other");
    set(job, "require", "none");
    ok(permgen_cursor_open(job, &failed) == PERMGEN_BAD_INPUT && !failed &&
           strstr(permgen_message(job), "no unit"),
       "a cursor that cannot be opened is NULL, and the job says why");
    permgen_free(job);
    ok(reads(first, 7, "<abb\n<a"), "a cursor outlasts its job");

    permgen_cursor *second = permgen_cursor_open_another(first);
    ok(reads(second, 2, "<a") && reads(first, 3, "c\n<") && reads(first, 0, ""),
       "another on the same text starts at the top, and goes its own way");
    permgen_cursor_free(first);
    ok(permgen_cursor_seek_line(second, "-1") == PERMGEN_BAD_USAGE &&
           strstr(permgen_cursor_message(second), "count") && reads(second, 3, "bb\n"),
       "it outlasts the first, and a bad position does not move it");

    char text[8];
    size_t size = 1;
    REQUIRE(!permgen_cursor_seek_byte(second, "11"));
    permgen_cursor_cancel(second);
    ok(permgen_cursor_read(second, text, sizeof text, &size) == PERMGEN_CANCELLED && !size &&
           reads(second, 4, "ba\n<"),
       "a cancel ends one call, and the cursor keeps its place");
    ok(!permgen_cursor_seek_byte(second, "1e9999") && reads(second, 9, "") &&
           is_number(permgen_cursor_tell_line(second), 6),
       "past the end is the end");
    permgen_cursor_free(second);
    permgen_cursor_free(NULL);
}

struct racer {
    pthread_t thread;
    const permgen_cursor *source;
    struct text text;
};

static void *read_backwards(void *argument) {
    enum { STEP = 4099 };
    struct racer *racer = argument;
    permgen_cursor *cursor = permgen_cursor_open_another(racer->source);
    for (size_t steps = racer->text.size / STEP + 1, size; steps--;) {
        char text[STEP];
        REQUIRE(!seek(cursor, true, steps * STEP) &&
                !permgen_cursor_read(cursor, text, STEP, &size));
        memcpy(racer->text.data + steps * STEP, text, size);
    }
    permgen_cursor_free(cursor);
    return NULL;
}

static bool threads_agree(void) {
    permgen_job *job = job_on("one\ntwo\nthree\nfour\nfive\nsix\nseven\neight\nnine\n");
    set(job, "pool", NULL);
    set(job, "take", "3-5");
    set(job, "max-length", "20");
    permgen_cursor *cursor = open_on(job);
    struct text whole = {0};
    struct racer racer[4];
    bool passed = pull_all(job, &whole);
    for (size_t i = 0; i < 4; i++) {
        racer[i] = (struct racer){.source = cursor,
                                  .text = {.data = calloc(whole.size, 1), .size = whole.size}};
        REQUIRE(racer[i].text.data &&
                !pthread_create(&racer[i].thread, NULL, read_backwards, &racer[i]));
    }
    for (size_t i = 0; i < 4; i++) {
        pthread_join(racer[i].thread, NULL);
        passed = passed && same_text(racer[i].text.data, whole.size, &whole);
        free(racer[i].text.data);
    }
    permgen_cursor_free(cursor);
    permgen_free(job);
    text_free(&whole);
    return passed;
}

int main(int count, char **arguments) {
    with_device = count > 2 && strcmp(arguments[1], "device") == 0;
    REQUIRE(!with_device || card_use(0));
    const uint64_t rounds = with_device ? strtoull(arguments[2], NULL, 10) : is_quick() ? 40 : 400;
    ok(trial_holds(whole_reads_right, rounds),
       "any read of a random job is that slice of its text");
    ok(trial_holds(selection_reads_right, rounds), "so it is in a range, a shuffle or a sample");
    ok(trial_holds(numbers_read_right, 2 * rounds) && jobs_with_rows > rounds / 4,
       "and in rows of numbers, or those are refused");
    if (with_device)
        return done_testing();
    ok(tight_numbers_read_right(rounds / 10), "so it is where limits on length cut most lines");
    test_spellings();
    ok(crowd_reads_right(false) && crowd_reads_right(true),
       "and in many words, with little memory");
    ok(far_places_agree(), "lines and bytes past 2^64 and 2^128 are where a count puts them");
    test_contract();
    ok(threads_agree(), "cursors on several threads share a pool");
    return done_testing();
}
