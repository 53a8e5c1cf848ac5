/* The public interface's promises: ranges, batches, callbacks, cancelling and threads. */
#include "support/jobs.h"

#include <fcntl.h>
#include <gmp.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ENDLESS "abcdefghijklmnopqrstuvwxyz"

static bool pulls(permgen_job *job, const char *expected) {
    struct text got = {0};
    const bool passed = pull_all(job, &got) && strcmp(got.data, expected) == 0;
    text_free(&got);
    return passed;
}

static void test_ranges(void) {
    permgen_job *job = job_on("abc");
    ok(!permgen_set_range(job, "2", "4") && pulls(job, "bac\nbca\n"), "a range is half-open");
    ok(pulls(job, "bac\nbca\n"), "after the end, batches start again");
    ok(!permgen_set_range(job, "5", NULL) && pulls(job, "cba\n"), "a range may have no end");
    ok(permgen_set_range(job, "4", "2") == PERMGEN_BAD_USAGE && *permgen_message(job) &&
           permgen_set(job, "skip", "x") == PERMGEN_BAD_USAGE &&
           permgen_set(job, "skip", NULL) == PERMGEN_BAD_USAGE &&
           permgen_set(job, "nonesuch", "1") == PERMGEN_BAD_USAGE && pulls(job, "cba\n") &&
           !*permgen_message(job),
       "a refused value changes nothing");
    ok(permgen_write_fd(job, -1, "nowhere") == PERMGEN_FAILED && access("nowhere", F_OK) != 0,
       "a bad descriptor is an error");
    permgen_free(job);

    const char *text;
    size_t size;
    job = job_on(ENDLESS);
    ok(!permgen_next_lines(job, &text, &size) && size > 1000 && text[size - 1] == '\n' &&
           !permgen_set_range(job, "1e25", NULL) && !permgen_next_lines(job, &text, &size) &&
           memcmp(text, "ar", 2) == 0,
       "a jump may come between batches");
    permgen_free(job);
}

static void test_joins_and_one_of(void) {
    permgen_job *job = job_on("ab");
    ok(!permgen_add_join(job, "+") && !permgen_add_join(job, "") &&
           pulls(job, "a+b\nb+a\nab\nba\n"),
       "joins add up");
    ok(!permgen_set(job, "join", "-") && pulls(job, "a-b\nb-a\n"), "setting one replaces them all");
    permgen_free(job);

    job = permgen_new();
    ok(permgen_make_one_of(job) == PERMGEN_BAD_USAGE && strstr(permgen_message(job), "no list"),
       "only a list can be made one unit");
    ok(!permgen_add_list(job, "x\ny\n", 4, "list") && !permgen_make_one_of(job) &&
           !permgen_add_word(job, "ab") && pulls(job, "abx\naby\nxab\nyab\n"),
       "and the job is then a pool");
    permgen_free(job);
}

static void test_results_as_arguments(void) {
    const char *result;
    size_t size;
    permgen_job *job = job_on("abc");
    ok(!permgen_count(job, &result) && !permgen_set(job, "skip", result) &&
           !permgen_count(job, &result) && !permgen_set_range(job, result, NULL) &&
           !permgen_rank(job, "bca", &result) && !permgen_set(job, "limit", result) &&
           !permgen_measure(job, NULL, NULL, NULL) &&
           !permgen_set(job, "skip", permgen_figure(job, PERMGEN_LINES)) &&
           pulls(job, "bca\ncab\ncba\n"),
       "a count, a position or a figure can be the next call's argument");
    ok(!permgen_set_range(job, "5", NULL) && !permgen_next_lines(job, &result, &size) &&
           !permgen_add_list(job, result, size, "batch") && !permgen_count(job, &result) &&
           strcmp(result, "7") == 0,
       "so can a batch");
    ok(permgen_set(job, "x", NULL) && permgen_set(job, "skip", permgen_message(job)) &&
           strstr(permgen_message(job), "'unknown option 'x'' is not"),
       "and a message");
    const char *path = "tests/unit/library.zst";
    ok(!permgen_set(job, "force", NULL) && !permgen_write_file(job, path) &&
           !permgen_verify(job, (const char *[]){permgen_figure(job, PERMGEN_PATH)}, 1) &&
           remove(path) == 0,
       "and a path");
    permgen_free(job);
}

static void test_unset(void) {
    const char *count;
    permgen_job *job = job_on("abc\n");
    set(job, "tokens", NULL);
    set(job, "suffix", "1");
    set(job, "suffix", "2");
    set(job, "limit", "1");
    ok(!permgen_unset(job, "tokens") && !permgen_unset(job, "suffix") &&
           !permgen_unset(job, "limit") && !permgen_unset(job, "seed") &&
           !permgen_count(job, &count) && strcmp(count, "6") == 0 &&
           permgen_unset(job, "limits") == PERMGEN_BAD_USAGE,
       "an option of any sort goes back to its default");
    permgen_free(job);
}

static void test_pipe_input(void) {
    int ends[2];
    const char *count;
    permgen_job *job = permgen_new();
    REQUIRE(job && pipe(ends) == 0 && write(ends[1], "abc\n", 4) == 4 && close(ends[1]) == 0);
    ok(!permgen_add_fd(job, ends[0], "pipe") && !permgen_count(job, &count) &&
           strcmp(count, "6") == 0 && permgen_count(job, &count) == PERMGEN_FAILED,
       "a pipe that is used up is an error, not an empty list");
    permgen_free(job);
    ok(close(ends[0]) == 0, "its descriptor stays the caller's");
}

struct run {
    permgen_job *job;
    int fd;
    atomic_bool is_under_way;
    permgen_status status;
    struct text output;
};

static void *run_to_fd(void *argument) {
    struct run *run = argument;
    run->status = permgen_write_fd(run->job, run->fd, "output");
    return NULL;
}

static void note_progress(void *context, const permgen_progress *progress) {
    ((struct run *)context)->is_under_way = progress->text_bytes > 0;
}

static bool cancels(permgen_job *job, int fd) {
    struct run run = {.job = job, .fd = fd};
    pthread_t thread;
    permgen_on_progress(job, note_progress, &run);
    REQUIRE(pthread_create(&thread, NULL, run_to_fd, &run) == 0);
    while (!run.is_under_way)
        usleep(1000);
    permgen_cancel(job);
    pthread_join(thread, NULL);
    permgen_on_progress(job, NULL, NULL);
    return run.status == PERMGEN_CANCELLED;
}

static void cancel_at_once(void *job, const permgen_progress *progress) {
    if (progress->phase == PERMGEN_COUNTING && progress->steps == 1 && !progress->text_bytes)
        permgen_cancel(job);
}

/* Left alone, this takes minutes. */
static bool cancels_a_question(void) {
    struct text word = {0};
    for (int i = 0; i < 36; i++)
        text_add(&word, ENDLESS "é", sizeof(ENDLESS "é") - 1);
    permgen_job *job = job_on(word.data);
    set(job, "take", "400-900");
    set(job, "shard", "2/3");
    permgen_on_progress(job, cancel_at_once, job);
    const bool passed = permgen_measure(job, "out.txt", NULL, NULL) == PERMGEN_CANCELLED;
    permgen_free(job);
    text_free(&word);
    return passed;
}

static void test_cancelling(void) {
    ok(cancels_a_question(), "a question reports its phase, and can be cancelled in it");
    const char *count;
    const int null = open("/dev/null", O_WRONLY);
    permgen_job *job = job_on(ENDLESS);
    set(job, "backend", "cpu");
    set(job, "format", "zstd");
    ok(cancels(job, null), "another thread cancels an endless job, once it reports progress");
    ok(!permgen_count(job, &count), "the job can be used again");
    permgen_cancel(job);
    ok(permgen_count(job, &count) == PERMGEN_CANCELLED, "a cancel that comes early is not lost");
    permgen_free(job);

    int ends[2];
    job = job_on("ab");
    REQUIRE(pipe(ends) == 0 && permgen_add_fd(job, ends[0], "silent") == PERMGEN_OK);
    ok(cancels(job, null), "so is a job that waits for input");
    permgen_free(job);

    job = job_on(ENDLESS);
    ok(cancels(job, ends[1]) && strstr(permgen_message(job), "far behind"),
       "and one whose reader has stalled");
    permgen_free(job);

    job = job_on(ENDLESS);
    signal(SIGPIPE, SIG_DFL);
    close(ends[0]);
    ok(permgen_write_fd(job, ends[1], "pipe") == PERMGEN_CLOSED_PIPE,
       "a closed pipe is a status, not a signal");
    close(ends[1]);
    close(null);
    permgen_free(job);
}

static void *run_to_memory(void *argument) {
    struct run *run = argument;
    run->status = write_all_to(run->job, &run->output) ? PERMGEN_OK : PERMGEN_FAILED;
    return NULL;
}

static void test_two_jobs(void) {
    struct run runs[] = {{.job = job_on("abcdefghi\nñandú")}, {.job = job_on("перемога\nabcd")}};
    pthread_t threads[2];
    for (size_t i = 0; i < 2; i++) {
        set(runs[i].job, "format", "zstd");
        set(runs[i].job, "chunk-size", "50K");
        REQUIRE(pthread_create(&threads[i], NULL, run_to_memory, &runs[i]) == 0);
    }
    for (size_t i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
    for (size_t i = 0; i < 2; i++) {
        struct text alone = {0};
        ok(!runs[i].status && write_all_to(runs[i].job, &alone) &&
               same_text(runs[i].output.data, runs[i].output.size, &alone),
           "job %zu of two at once writes what it does alone", i + 1);
        text_free(&alone);
        text_free(&runs[i].output);
        permgen_free(runs[i].job);
    }
}

static size_t gmp_allocations;

static void *count_allocation(size_t size) {
    gmp_allocations++;
    return malloc(size);
}

static void test_largest_numbers(void) {
    struct text list = {0}, line = {0};
    for (int i = 0; i < 1024; i++)
        text_add(&list, (char[]){(char)('A' + i / 32), (char)('A' + i % 32), ' '}, 3);
    permgen_job *job = job_on(list.data);
    const char *count;
    mp_set_memory_functions(count_allocation, NULL, NULL);
    set(job, "tokens", NULL);
    ok(!permgen_count(job, &count) && strlen(count) == 2640 &&
           strncmp(count, "5418528796", 10) == 0,
       "1,024 distinct units make 1024! lines");
    set(job, "sample", "2");
    ok(pull_all(job, &line) && line.size == 2 * list.size && !gmp_allocations,
       "GMP never allocates, so it can never abort");
    text_free(&list);
    text_free(&line);
    permgen_free(job);
}

static bool size_reads(const char *bytes, const char *expected) {
    char text[32];
    return strcmp(permgen_size_text(bytes, text), expected) == 0;
}

int main(void) {
    test_ranges();
    test_joins_and_one_of();
    test_results_as_arguments();
    test_unset();
    test_pipe_input();
    test_cancelling();
    test_two_jobs();
    test_largest_numbers();
    ok(size_reads("0", "0 B") && size_reads("999", "999 B") && size_reads("1000", "1.00 kB") &&
           size_reads("87178291200", "87.1 GB") && size_reads("302000000000000000000", "302 EB") &&
           size_reads("1230000000000000000000", "1.23e21 B"),
       "sizes read well");
    char version[32];
    snprintf(version, sizeof version, "%d.%d.%d", PERMGEN_VERSION_MAJOR, PERMGEN_VERSION_MINOR,
             PERMGEN_VERSION_PATCH);
    ok(strcmp(version, PERMGEN_VERSION) == 0 && strcmp(version, permgen_version()) == 0,
       "the header has the library's version");
    return done_testing();
}
