#include "api/snapshot.h"

#include "api/handle.h"

#include <stdlib.h>

static bool measure_range(struct snapshot *snapshot, struct big *bytes, struct caller *caller) {
    const struct range *range = &snapshot->preflight.selection.range;
    struct catalog_reader *reader = catalog_reader_new(snapshot->preflight.catalog, &caller->stop);
    struct big end;
    big_add(&end, &range->first, &range->lines);
    const bool measured = reader ? catalog_bytes_before(reader, &range->first,
                                                        &snapshot->bytes_before, &caller->error) &&
                                       catalog_bytes_before(reader, &end, bytes, &caller->error)
                                 : fail_memory(&caller->error);
    catalog_reader_free(reader);
    if (measured)
        big_subtract(bytes, bytes, &snapshot->bytes_before);
    return measured;
}

static bool measure(struct snapshot *snapshot, struct caller *caller) {
    const struct selection *selection = &snapshot->preflight.selection;
    const struct catalog *catalog = snapshot->preflight.catalog;
    struct big lines, bytes;
    selection_lines(selection, &lines);
    big_format(&lines, snapshot->lines);
    snapshot->is_range = !selection->is_sampled && !selection->is_shuffled;
    if (catalog->line_bytes || big_is_zero(&lines))
        big_scale(&bytes, &lines, catalog->line_bytes, 1);
    else if (big_compare(&lines, &catalog->lines) == 0)
        big_copy(&bytes, &catalog->text_bytes);
    else if (!snapshot->is_range)
        return true;
    else if (!measure_range(snapshot, &bytes, caller))
        return false;
    big_format(&bytes, snapshot->text_bytes);
    return true;
}

struct snapshot *snapshot_new(struct job *job, struct caller *caller) {
    struct snapshot *snapshot = calloc(1, sizeof *snapshot);
    if (!snapshot) {
        job_free(job);
        fail_memory(&caller->error);
        return NULL;
    }
    snapshot->holders = 1;
    snapshot->job = job;
    preflight_init(&snapshot->preflight, job, caller);
    snapshot->preflight.wants_catalog = true;
    if (!preflight_select(&snapshot->preflight) || !measure(snapshot, caller)) {
        snapshot_release(snapshot);
        return NULL;
    }
    preflight_notes(&snapshot->preflight);
    return snapshot;
}

void snapshot_release(struct snapshot *snapshot) {
    if (--snapshot->holders)
        return;
    preflight_free(&snapshot->preflight);
    job_free(snapshot->job);
    free(snapshot);
}
