#include "job/caller.h"

#include "os/clock.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

void caller_reset(struct caller *caller) {
    error_clear(&caller->error);
    for (size_t i = 0; i < FIGURES; i++)
        caller->figure[i][0] = '\0';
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

void caller_progress(struct caller *caller, permgen_progress progress) {
    if (!caller->on_progress)
        return;
    const double now = seconds_now();
    if (now < caller->next_progress_time)
        return;
    caller->next_progress_time = now + 0.1;
    caller->on_progress(caller->progress_context, &progress);
}

void caller_set_figure(struct caller *caller, permgen_figure_id figure, uint64_t value) {
    snprintf(caller->figure[figure], sizeof *caller->figure, "%" PRIu64, value);
}

void caller_set_text_figure(struct caller *caller, permgen_figure_id figure, const char *value) {
    snprintf(caller->figure[figure], sizeof *caller->figure, "%s", value);
}
