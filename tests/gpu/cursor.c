/* The contract of a cursor's reads to a device. Their text is tested by unit/cursor.c.
 *
 * Given "absent", it expects no GPU to be had. Given "failing", it expects the stand-in to fail at
 * some call, and exits with 77 if that was not reached. With "crowded", it fills the card,
 * and with "forked" it tries CUDA in a child. */
#include "support/card.h"
#include "support/jobs.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TEXT_BYTES = 40320 * 9, LEFT_FREE_BYTES = 200 << 20 };

static char wanted[TEXT_BYTES], got[TEXT_BYTES];

/* Frees the job, and reads the start of its text into `wanted`. */
static permgen_cursor *cursor_of(permgen_job *job) {
    permgen_cursor *cursor;
    size_t size;
    if (getenv("STANDIN_MAX_BLOCKS"))
        set(job, "max-blocks", getenv("STANDIN_MAX_BLOCKS"));
    REQUIRE(!permgen_cursor_open(job, &cursor) &&
            !permgen_cursor_read(cursor, wanted, sizeof wanted, &size) &&
            !permgen_cursor_seek_line(cursor, "0"));
    permgen_free(job);
    return cursor;
}

static permgen_cursor *cursor_on(const char *word, bool is_shuffled) {
    permgen_job *job = job_on(word);
    if (is_shuffled) {
        set(job, "shuffle", NULL);
        set(job, "seed", "1");
    }
    return cursor_of(job);
}

static bool reads(permgen_cursor *cursor, char *buffer, size_t capacity, void *stream) {
    size_t size;
    if (permgen_cursor_read_to_device(cursor, buffer, capacity, stream, &size))
        diagnose("%s", permgen_cursor_message(cursor));
    return size == capacity;
}

static bool holds(const char *buffer, size_t first, size_t size, void *stream) {
    card_get(got, buffer, size, stream);
    return memcmp(got, wanted + first, size) == 0;
}

/* It must then be where it was, which is at byte `at`. */
static bool is_refused(permgen_cursor *cursor, void *buffer, size_t capacity, size_t at,
                       permgen_status status, const char *cause) {
    size_t size = 1;
    return permgen_cursor_read_to_device(cursor, buffer, capacity, NULL, &size) == status &&
           !size && strstr(permgen_cursor_message(cursor), cause) &&
           !permgen_cursor_read(cursor, got, 20, &size) && memcmp(got, wanted + at, 20) == 0;
}

static void test_refusals(char *buffer) {
    permgen_cursor *cursor = cursor_on("abcdefgh\n", false);
    ok(is_refused(cursor, got, 100, 0, PERMGEN_BAD_USAGE, "not in a GPU's memory") &&
           is_refused(cursor, NULL, 100, 20, PERMGEN_BAD_USAGE, "not in a GPU's memory"),
       "a host pointer is refused, and the cursor keeps its place");
    ok(reads(cursor, buffer, 0, NULL) && reads(cursor, buffer, 5, NULL) &&
           holds(buffer, 40, 5, NULL) &&
           is_refused(cursor, buffer, SIZE_MAX, 45, PERMGEN_BAD_USAGE, "allocation ends"),
       "so is a capacity past the end of the allocation");
    permgen_cursor_cancel(cursor);
    ok(is_refused(cursor, buffer, 99999, 65, PERMGEN_CANCELLED, "interrupted") &&
           reads(cursor, buffer, 99999, NULL) && holds(buffer, 85, 99999, NULL),
       "a cancel ends one call, in the middle of a line too");
    permgen_cursor_free(cursor);
}

/* The stand-in does a stream's work only when it must, so the second read would find no shapes. */
static bool streams_may_change(char *buffer, bool is_shuffled) {
    enum { HALF = TEXT_BYTES / 2 };
    permgen_cursor *cursor = cursor_on("abcdefgh\n", is_shuffled);
    void *first = card_stream_new(), *second = card_stream_new();
    bool passed = reads(cursor, buffer, HALF, first) &&
                  reads(cursor, buffer + HALF, HALF, second) &&
                  holds(buffer + HALF, HALF, HALF, second) && holds(buffer, 0, HALF, first);
    card_stream_free(first);
    passed =
        passed && !permgen_cursor_seek_byte(cursor, "7") && reads(cursor, buffer, HALF, second);
    permgen_cursor_free(cursor);
    passed = passed && holds(buffer, 7, HALF, second);
    card_stream_free(second);
    return passed;
}

static void test_contexts(char *buffer) {
    permgen_cursor *cursor = cursor_on("abcdefgh\n", false);
    const void *context = card_current_context();
    bool passed = reads(cursor, buffer, 1000, NULL) && card_current_context() == context;
    card_leave();
    passed = passed && reads(cursor, buffer + 1000, 1000, NULL) && !card_current_context();
    REQUIRE(card_use(0));
    ok(passed && holds(buffer, 0, 2000, NULL), "the thread keeps its context, or its lack of one");

    if (card_use(1)) {
        char *far = card_memory_new(1000);
        passed = reads(cursor, buffer, 1000, NULL) && card_use(0) &&
                 holds(buffer, 2000, 1000, NULL) && reads(cursor, far, 1000, NULL) &&
                 card_current_context() == context && card_use(1) && holds(far, 3000, 1000, NULL);
        card_memory_free(far);
        void *far_stream = card_stream_new();
        size_t size;
        passed = passed && permgen_cursor_read_to_device(cursor, buffer, 9, far_stream, &size) ==
                               PERMGEN_BAD_USAGE;
        card_stream_free(far_stream);
        ok(passed && card_use(0),
           "the card that has the buffer does the work, on a stream of its own");
    } else {
        skip("the card that has the buffer does the work", "there is one card");
    }
    permgen_cursor_free(cursor);
}

static void test_reserved_range(void) {
    permgen_cursor *cursor = cursor_on("abcdefgh\n", false);
    char *segment = card_segment_new(), *last = segment + CARD_MAPPED_BYTES - 1000;
    ok(is_refused(cursor, last, 1001, 0, PERMGEN_BAD_USAGE, "allocation ends") &&
           reads(cursor, last, 1000, NULL) && holds(last, 20, 1000, NULL),
       "a capacity may reach the end of what is mapped, and not into what is only reserved");
    permgen_cursor_free(cursor);
    card_segment_free(segment);
}

/* Opening, reading and freeing all make calls that a capture forbids by default. */
static void *read_beside_capture(void *buffer) {
    REQUIRE(card_use(0));
    permgen_cursor *cursor = cursor_on("abcdefgh\n", true);
    void *stream = card_stream_new();
    const bool passed = reads(cursor, buffer, TEXT_BYTES, stream);
    permgen_cursor_free(cursor);
    card_stream_free(stream);
    return passed && card_capture_mode_is_global() ? buffer : NULL;
}

static void test_capturing(char *buffer) {
    void *stream = card_stream_new(), *result;
    pthread_t thread;
    card_begin_capture(stream);
    REQUIRE(!pthread_create(&thread, NULL, read_beside_capture, buffer) &&
            !pthread_join(thread, &result));
    ok(card_end_capture(stream) && result && holds(buffer, 0, TEXT_BYTES, NULL),
       "a read works while another thread captures a graph, and spoils neither it nor its mode");

    permgen_cursor *cursor = cursor_on("abcdefgh\n", false);
    size_t size;
    card_begin_capture(stream);
    const bool is_usage =
        permgen_cursor_read_to_device(cursor, buffer, 99, stream, &size) == PERMGEN_BAD_USAGE &&
        strstr(permgen_cursor_message(cursor), "capturing");
    ok(card_end_capture(stream) && is_usage && reads(cursor, buffer, 99, stream) &&
           holds(buffer, 0, 99, stream),
       "a stream that is capturing is refused, and its graph stays valid");
    permgen_cursor_free(cursor);
    card_stream_free(stream);
}

static int read_while_failing(void) {
    REQUIRE(card_use(0));
    char *buffer = card_memory_new(TEXT_BYTES);
    permgen_cursor *cursor = cursor_on("abcdeé\n", true);
    size_t size;
    REQUIRE(!permgen_cursor_read(cursor, got, 3, &size));
    const bool has_failed = permgen_cursor_read_to_device(cursor, buffer, 3000, NULL, &size);
    const bool passed = !has_failed || (!size && is_refused(cursor, buffer, 9, 3, PERMGEN_FAILED,
                                                            "the stand-in failed"));
    permgen_cursor_free(cursor);
    return !passed ? 1 : has_failed ? 0 : 77;
}

static bool writes_as_cpu(permgen_job *job) {
    struct text on_cpu = {0}, on_gpu = {0};
    set(job, "backend", "cpu");
    bool passed = write_all_to(job, &on_cpu);
    set(job, "backend", "cuda");
    passed = passed && write_all_to(job, &on_gpu) && same_text(on_gpu.data, on_gpu.size, &on_cpu);
    text_free(&on_cpu);
    text_free(&on_gpu);
    return passed;
}

/* A write makes a context of its own, so room is kept for that, and freed just before it. */
static void test_crowded_card(char *buffer) {
    enum { CONTEXT_BYTES = 640 << 20 };
    char *for_context = card_memory_new(CONTEXT_BYTES);
    char *filler = card_memory_new(card_free_bytes() - LEFT_FREE_BYTES);
    ok(streams_may_change(buffer, false) && streams_may_change(buffer, true),
       "a cursor reads with 200 MiB free");
    card_memory_free(for_context);
    permgen_job *job = job_on("one two three four five six seven eight nine ten\n");
    set(job, "tokens", NULL);
    set(job, "threads", "16");
    bool passed = writes_as_cpu(job);
    set(job, "format", "zstd");
    ok(passed && writes_as_cpu(job), "16 threads write with little more");
    permgen_free(job);
    card_memory_free(filler);
}

static void see_fallback(void *has_fallen_back, const char *note, int vital) {
    (void)vital;
    *(bool *)has_fallen_back |= strstr(note, "went on with the CPU") != NULL;
}

/* With one thread, 12 letters are enough for auto to try the GPU. */
static bool does_without_cuda(char *buffer) {
    bool has_fallen_back = false;
    permgen_job *job = job_on("abcdefghijkl\n");
    set(job, "format", "zstd");
    set(job, "threads", "1");
    permgen_on_note(job, see_fallback, &has_fallen_back);
    const bool goes_on = !permgen_write_file(job, "/dev/null") && has_fallen_back;
    set(job, "backend", "cuda");
    return goes_on && permgen_write_file(job, "/dev/null") == PERMGEN_FAILED &&
           strstr(permgen_message(job), "CUDA") &&
           is_refused(cursor_on("abcdefgh\n", false), buffer, 100, 0, PERMGEN_FAILED, "CUDA");
}

static void test_fork(char *buffer) {
    enum { SECONDS_TO_A_HANG = 120 };
    permgen_cursor *cursor = cursor_on("abcdefgh\n", false);
    REQUIRE(reads(cursor, buffer, 1000, NULL));
    const pid_t child = fork();
    if (!child) {
        alarm(SECONDS_TO_A_HANG);
        _exit(!does_without_cuda(buffer));
    }
    int status;
    ok(child > 0 && waitpid(child, &status, 0) == child && status == 0,
       "in a forked child, auto goes on with the CPU, and the others fail");
    ok(reads(cursor, buffer, 1000, NULL) && holds(buffer, 1000, 1000, NULL), "the parent reads on");
    permgen_cursor_free(cursor);
}

/* Its pieces have too many labels to share a text, so kernels find its lines by position. The first
 * read goes on past a chunk, and ends within a line. */
static bool long_lines_are_found(const char *word) {
    enum { FIRST_BYTES = 12 << 20 };
    char prefix[257] = {0};
    struct text on_cpu = {0};
    permgen_job *job = job_on(word);
    set(job, "prefix", memset(prefix, 'p', sizeof prefix - 1));
    set(job, "take", "5");
    set(job, "skip", "210");
    set(job, "backend", "cpu");
    REQUIRE(write_all_to(job, &on_cpu));
    permgen_cursor *cursor = cursor_of(job);
    char *buffer = card_memory_new(on_cpu.size), *text = malloc(on_cpu.size);
    REQUIRE(text);
    bool passed = reads(cursor, buffer, FIRST_BYTES, NULL) &&
                  reads(cursor, buffer + FIRST_BYTES, on_cpu.size - FIRST_BYTES, NULL);
    card_get(text, buffer, on_cpu.size, NULL);
    passed = passed && same_text(text, on_cpu.size, &on_cpu);
    permgen_cursor_free(cursor);
    card_memory_free(buffer);
    free(text);
    text_free(&on_cpu);
    return passed;
}

int main(int count, char **arguments) {
    const char *mode = count > 1 ? arguments[1] : "";
    if (strcmp(mode, "failing") == 0)
        return read_while_failing();
    if (strcmp(mode, "absent") == 0) {
        permgen_cursor *cursor = cursor_on("abcdefgh\n", false);
        ok(is_refused(cursor, got, 100, 0, PERMGEN_FAILED, "CUDA"), "with no GPU, a read says why");
        permgen_cursor_free(cursor);
        return done_testing();
    }
    REQUIRE(card_use(0));
    char *buffer = card_memory_new(TEXT_BYTES);
    if (strcmp(mode, "crowded") == 0) {
        test_crowded_card(buffer);
    } else if (strcmp(mode, "forked") == 0) {
        test_fork(buffer);
    } else {
        test_refusals(buffer);
        ok(streams_may_change(buffer, false) && streams_may_change(buffer, true),
           "a read is ready on its own stream, whichever the last one had");
        ok(long_lines_are_found("abcdefghijk\n") && long_lines_are_found("aabcdefghijk\n"),
           "lines with no shape to share are found by position");
        test_contexts(buffer);
        test_reserved_range();
        test_capturing(buffer);
    }
    card_memory_free(buffer);
    return done_testing();
}
