#include "job/caller.h"

#include "core/system.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#define REPORT_SECONDS 0.1
#define SHORT_CALL_SECONDS 0.5 /* until then, only text that is done gets a report */

static void report(struct caller *caller, double earliest_time) {
    const struct activity *activity = &caller->activity;
    if (!caller->on_progress || !activity->is_shown || atomic_exchange(&caller->is_reporting, true))
        return;
    const double now = seconds_now();
    if (now >= earliest_time && now >= caller->next_progress_time) {
        const permgen_progress progress = {activity->text_bytes,
                                           activity->resumed_text_bytes,
                                           activity->total_text_bytes,
                                           activity->phase,
                                           activity->steps ? *activity->steps : 0,
                                           activity->total_steps,
                                           activity->lines};
        caller->next_progress_time = now + REPORT_SECONDS;
        caller->on_progress(caller->progress_context, &progress);
    }
    caller->is_reporting = false;
}

/* At each stop_check(). */
static void watch_the_time(void *self) {
    static const struct error too_long = {PERMGEN_FAILED, "it takes too long"};
    struct caller *caller = self;
    const double long_time = caller->start_time + SHORT_CALL_SECONDS;
    if (!caller->is_attempting)
        report(caller, long_time);
    else if (seconds_now() >= long_time)
        stop_for_failure(&caller->stop, &too_long);
}

static void pass_note_on(void *caller, const char *note, int vital) {
    caller_note(caller, vital, "%s", note);
}

void caller_reset(struct caller *caller) {
    error_clear(&caller->error);
    for (size_t i = 0; i < FIGURES; i++)
        caller->figures.text[i][0] = '\0';
    caller->oddities = (struct oddity_log){.on_note = pass_note_on, .context = caller};
    caller->stop.on_check = watch_the_time;
    caller->stop.check_context = caller;
    caller->start_time = caller->on_progress ? seconds_now() : 0;
    caller_end_phase(caller);
}

void caller_note(const struct caller *caller, bool vital, const char *format, ...) {
    if (!caller->on_note)
        return;
    char note[MESSAGE_MAX_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note, sizeof note, format, arguments);
    va_end(arguments);
    caller->on_note(caller->note_context, note, vital);
}

void caller_begin_phase(struct caller *caller, permgen_phase phase, const uint64_t *steps,
                        uint64_t total_steps) {
    caller->activity = (struct activity){true, phase, steps, .total_steps = total_steps};
}

void caller_end_phase(struct caller *caller) {
    caller->activity = (struct activity){0};
}

void caller_begin_attempt(struct caller *caller) {
    caller->is_attempting = true;
}

void caller_end_attempt(struct caller *caller) {
    caller->is_attempting = false;
    stop_forget_failure(&caller->stop);
    error_clear(&caller->error);
}

void caller_begin_work(struct caller *caller, uint64_t resumed_text_bytes,
                       double total_text_bytes) {
    caller->activity = (struct activity){.is_shown = true,
                                         .phase = PERMGEN_WORKING,
                                         .text_bytes = resumed_text_bytes,
                                         .resumed_text_bytes = resumed_text_bytes,
                                         .total_text_bytes = total_text_bytes};
}

void caller_progress(struct caller *caller, uint64_t lines, uint64_t text_bytes) {
    caller->activity.lines = lines;
    caller->activity.text_bytes = text_bytes;
    report(caller, 0);
}

void caller_set_figure(struct caller *caller, permgen_figure_id figure, uint64_t value) {
    snprintf(caller->figures.text[figure], sizeof *caller->figures.text, "%" PRIu64, value);
}

void caller_set_text_figure(struct caller *caller, permgen_figure_id figure, const char *value) {
    snprintf(caller->figures.text[figure], sizeof *caller->figures.text, "%s", value);
}
