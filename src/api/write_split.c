/* One pipeline makes all the parts of a stretch, so that no worker waits where a part ends. */
#include "api/write_split.h"

#include "pipeline/pipeline.h"
#include "preflight/memory.h"
#include "preflight/space.h"
#include "sink/parts.h"

struct splitting {
    struct budget budget;
    struct preflight preflight;
    struct parts_sink *parts;
    struct pass pass;
    struct stretch stretch; /* what is left of it to plan */
};

static void plan_first_part(struct splitting *splitting) {
    const struct stretch *stretch = &splitting->stretch;
    struct big offset = stretch->offset;
    big_add_small(&offset, stretch->resumed_lines);
    planner_jump(splitting->pass.planner, &offset);
    planner_limit(splitting->pass.planner,
                  split_lines(&splitting->preflight.split, stretch->first) -
                      stretch->resumed_lines);
}

static enum pull next_chunk(void *self, struct chunk **chunk, struct error *error) {
    struct splitting *splitting = self;
    struct stretch *stretch = &splitting->stretch;
    struct planner *planner = splitting->pass.planner;
    if (planner_is_done(planner)) {
        big_add_small(&stretch->offset, split_lines(&splitting->preflight.split, stretch->first));
        stretch->resumed_lines = 0;
        if (++stretch->first == stretch->end)
            return PULL_END;
        plan_first_part(splitting);
    }
    const enum pull pulled = planner_next(planner, chunk, error);
    if (pulled == PULL_ITEM)
        (*chunk)->ends_part = planner_is_done(planner);
    return pulled;
}

/* The first pipeline is made before any file, so that the lack of a GPU leaves no trace. */
static bool write_stretches(struct splitting *splitting, struct caller *caller) {
    for (bool is_first = true;; is_first = false) {
        struct pipeline *pipeline =
            pipeline_new(&splitting->budget, &splitting->preflight.selection, caller);
        if (!pipeline)
            return false;
        if (is_first)
            parts_begin(splitting->parts, big_to_double(&splitting->preflight.sizes->text_bytes));
        enum pull pulled = parts_next_stretch(splitting->parts, &splitting->stretch);
        if (pulled == PULL_ITEM) {
            plan_first_part(splitting);
            if (!pipeline_run(pipeline, (struct chunk_source){next_chunk, splitting},
                              (struct output_consumer){parts_take, splitting->parts}))
                pulled = PULL_FAILED;
        }
        pipeline_free(pipeline);
        if (pulled == PULL_FAILED || parts_are_complete(splitting->parts))
            return pulled != PULL_FAILED;
    }
}

static bool write_parts(struct splitting *splitting, const char *pattern) {
    const struct preflight *preflight = &splitting->preflight;
    const struct job *job = preflight->job;
    splitting->parts =
        parts_sink_new(&(struct parts_setup){job, preflight->caller, pattern, &preflight->split,
                                             &preflight->selection.range, preflight->words});
    if (!splitting->parts)
        return false;
    if (!parts_are_complete(splitting->parts) &&
        !(check_space(preflight, pattern, parts_free_bytes(splitting->parts)) &&
          preflight_open_last_pass(preflight, &splitting->pass, PASS_ONCE,
                                   splitting->budget.output.chunk_size) &&
          write_stretches(splitting, preflight->caller)))
        return false;
    parts_report(splitting->parts);
    return true;
}

bool write_split(const struct job *job, struct caller *caller, struct destination destination) {
    if (destination.is_descriptor || !strstr(destination.name, "{n}"))
        return fail_usage(&caller->error,
                          "--split-%s needs -o with a name that holds {n}, as in out-{n}.zst",
                          job->split.lines ? "lines" : "bytes");
    struct splitting splitting = {0};
    struct preflight *preflight = &splitting.preflight;
    preflight_init(preflight, job, caller);
    bool written = share_out_memory(&splitting.budget, preflight) && preflight_measure(preflight) &&
                   share_out_memory(&splitting.budget, preflight);
    if (written) {
        preflight_notes(preflight);
        written = write_parts(&splitting, destination.name);
    }
    parts_sink_free(splitting.parts);
    pass_close(&splitting.pass);
    preflight_free(preflight);
    return written;
}
