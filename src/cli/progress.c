#include "cli/progress.h"

#include <float.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#define QUIET_SECONDS 0.5 /* a short job needs no bar */
#define GUESS_SECONDS 1.0 /* before that, the speed says little about the time left */
#define LOG_SECONDS 5.0   /* between lines, where there is no terminal to redraw */

enum { LEAST_BAR_WIDTH = 8, MOST_BAR_WIDTH = 40 };

static double start_time;

/* Both are guarded by the lock of stderr. */
static bool is_on_screen;
static double next_log_time;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

void stopwatch_start(void) {
    start_time = now();
}

double stopwatch_seconds(void) {
    return now() - start_time;
}

const char *bytes_text(double bytes, char out[32]) {
    char digits[DBL_MAX_10_EXP + 2];
    snprintf(digits, sizeof digits, "%.0f", bytes);
    return permgen_size_text(digits, out);
}

int terminal_columns(void) {
    struct winsize window;
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &window) != 0)
        return 0;
    return window.ws_col ? window.ws_col : 80;
}

static void print_time_left(double seconds, char *out, size_t capacity) {
    const double days = seconds / (24 * 3600);
    const unsigned whole = days < 2 ? (unsigned)(seconds + 1) : 0;
    if (days >= 730)
        snprintf(out, capacity, ", %.3g years left", days / 365.25);
    else if (days >= 2)
        snprintf(out, capacity, ", %.0f days left", days);
    else if (whole >= 3600)
        snprintf(out, capacity, ", %u:%02u:%02u left", whole / 3600, whole / 60 % 60, whole % 60);
    else
        snprintf(out, capacity, ", %u:%02u left", whole / 60, whole % 60);
}

/* Three digits, as sizes have. */
static void print_lines(uint64_t lines, char *out, size_t capacity) {
    static const char *const names[] = {"", "k", "M", "G", "T", "P", "E"};
    double count = (double)lines;
    size_t power = 0;
    for (; count >= 999.5; power++)
        count /= 1000;
    snprintf(out, capacity, "%.3g%s line%s", count, names[power], lines == 1 ? "" : "s");
}

/* A pipe takes its first half megabyte at once, so the speed is measured from a little later. */
static double speed_of(const permgen_progress *progress, double seconds, bool *is_settled) {
    static double first_time, base_time, base_bytes;
    const double done = (double)progress->text_bytes;
    if (first_time == 0)
        first_time = seconds;
    if (base_time == 0 && seconds >= first_time + QUIET_SECONDS) {
        base_time = seconds;
        base_bytes = done;
    }
    *is_settled = base_time != 0 && seconds >= base_time + GUESS_SECONDS;
    return *is_settled ? (done - base_bytes) / (seconds - base_time)
                       : (done - (double)progress->resumed_text_bytes) / seconds;
}

/* These two return the share that is done, or -1 if the total is not known. */
static double describe_work(const permgen_progress *progress, double seconds, char *out,
                            size_t capacity) {
    const double done = (double)progress->text_bytes, total = progress->total_text_bytes;
    bool is_settled;
    const double speed = speed_of(progress, seconds, &is_settled);
    char done_text[32], speed_text[32], total_text[32], lines[32], left[48] = "";
    print_lines(progress->lines, lines, sizeof lines);
    bytes_text(done, done_text);
    bytes_text(speed, speed_text);
    if (total <= 0 || total > DBL_MAX) {
        snprintf(out, capacity, "%s, %s, %s/s", done_text, lines, speed_text);
        return -1;
    }
    if (is_settled && speed > 0 && done <= total)
        print_time_left((total - done) / speed, left, sizeof left);
    const double share = done < total ? done / total : 1;
    snprintf(out, capacity, "%2d%% of %s, %s, %s/s%s", (int)(100 * share),
             bytes_text(total, total_text), lines, speed_text, left);
    return share;
}

static double describe_preparation(const permgen_progress *progress, double seconds, char *out,
                                   size_t capacity) {
    static const char *const names[] = {[PERMGEN_COUNTING] = "counting",
                                        [PERMGEN_SAMPLING] = "drawing the sample",
                                        [PERMGEN_SIZING] = "sizing the sample",
                                        [PERMGEN_ESTIMATING] = "estimating the size",
                                        [PERMGEN_SPLITTING] = "preparing the parts",
                                        [PERMGEN_CHECKING] = "checking what was written"};
    if (!progress->total_steps) {
        snprintf(out, capacity, "%s: %" PRIu64 " %s%s, %.0f s", names[progress->phase],
                 progress->steps, progress->phase == PERMGEN_SPLITTING ? "part" : "word",
                 progress->steps == 1 ? "" : "s", seconds);
        return -1;
    }
    const double share = (double)progress->steps / (double)progress->total_steps;
    snprintf(out, capacity, "%s: %d%%, %.0f s", names[progress->phase], (int)(100 * share),
             seconds);
    return share;
}

/* The bar keeps its width as the text changes, and nothing touches the last column. */
static void draw(const char *text, double share) {
    enum { TEXT_WIDTH = 54 };
    int room = terminal_columns() - 1, width = room - TEXT_WIDTH - 3;
    width = width < MOST_BAR_WIDTH ? width : MOST_BAR_WIDTH;
    fputc('\r', stderr);
    if (share >= 0 && width >= LEAST_BAR_WIDTH) {
        char bar[MOST_BAR_WIDTH];
        memset(bar, '.', sizeof bar);
        memset(bar, '#', (size_t)(share * width));
        room -= fprintf(stderr, "[%.*s] ", width, bar);
    }
    fprintf(stderr, "%.*s\033[K", room, text);
    fflush(stderr);
    is_on_screen = true;
}

void progress_show(void *context, const permgen_progress *progress) {
    (void)context;
    const double seconds = stopwatch_seconds();
    char text[160];
    const double share = (progress->phase == PERMGEN_WORKING
                              ? describe_work
                              : describe_preparation)(progress, seconds, text, sizeof text);
    flockfile(stderr);
    if (isatty(STDERR_FILENO)) {
        if (seconds >= QUIET_SECONDS)
            draw(text, share);
    } else if (seconds >= next_log_time) {
        fprintf(stderr, "permgen: %s\n", text);
        next_log_time = seconds + LOG_SECONDS;
    }
    funlockfile(stderr);
}

void progress_erase(void) {
    flockfile(stderr);
    if (is_on_screen) {
        fputs("\r\033[K", stderr);
        fflush(stderr);
    }
    is_on_screen = false;
    funlockfile(stderr);
}
