#include "preflight/pass.h"

#include "preflight/notes.h"

#include <stdlib.h>

bool pass_open(struct pass *pass, const struct job *job, struct caller *caller,
               enum pass_kind kind) {
    const struct reader_setup setup = {
        .lists = job->lists,
        .list_count = job->list_count,
        .rules = &job->input,
        .stop = &caller->stop,
        .on_oddity = note_oddity,
        .oddity_context = caller,
        .again = kind == PASS_AGAIN,
        .announce_waits = kind == PASS_PROMPTLY,
    };
    *pass = (struct pass){.caller = caller, .reader = reader_new(&setup)};
    if (!pass->reader)
        return fail_memory(&caller->error);
    caller_begin_phase(caller, PERMGEN_COUNTING, &reader_report(pass->reader)->words, 0);
    pass->sections = sections_new(&job->lines, reader_source(pass->reader), &caller->stop);
    return pass->sections || fail_memory(&caller->error);
}

bool pass_plan(struct pass *pass, const struct selection *selection, size_t chunk_size,
               struct error *error) {
    pass->planner = planner_new(pass->sections, selection, chunk_size);
    return pass->planner || fail_memory(error);
}

void pass_close(struct pass *pass) {
    if (pass->caller)
        caller_end_phase(pass->caller);
    free(pass->planner);
    sections_free(pass->sections);
    reader_free(pass->reader);
    *pass = (struct pass){0};
}

void pass_findings(const struct pass *pass, struct findings *findings) {
    findings->input = *reader_report(pass->reader);
    findings->unused = pass->sections->unused;
}
