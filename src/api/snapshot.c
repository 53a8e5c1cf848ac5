#include "api/snapshot.h"

#include <stdlib.h>

static bool measure_range(struct snapshot *snapshot, struct big *bytes, const struct stop *stop,
                          struct error *error) {
    const struct range *range = &snapshot->selection.range;
    struct catalog_reader *reader = catalog_reader_new(snapshot->selection.catalog, stop);
    struct big end;
    big_add(&end, &range->first, &range->lines);
    const bool measured =
        reader ? catalog_bytes_before(reader, &range->first, &snapshot->bytes_before, error) &&
                     catalog_bytes_before(reader, &end, bytes, error)
               : fail_memory(error);
    catalog_reader_free(reader);
    if (measured)
        big_subtract(bytes, bytes, &snapshot->bytes_before);
    return measured;
}

static bool measure(struct snapshot *snapshot, const struct stop *stop, struct error *error) {
    const struct selection *selection = &snapshot->selection;
    const struct catalog *catalog = selection->catalog;
    struct big lines, bytes;
    selection_lines(selection, &lines);
    big_format(&lines, snapshot->lines);
    if (catalog->line_bytes || big_is_zero(&lines))
        big_scale(&bytes, &lines, catalog->line_bytes, 1);
    else if (big_compare(&lines, &catalog->lines) == 0)
        big_copy(&bytes, &catalog->text_bytes);
    else if (selection_is_drawn(selection))
        return true;
    else if (!measure_range(snapshot, &bytes, stop, error))
        return false;
    big_format(&bytes, snapshot->text_bytes);
    return true;
}

/* NOLINTNEXTLINE(misc-no-recursion): once, for that of the text */
void snapshot_release(struct snapshot *snapshot) {
    if (--snapshot->holders)
        return;
    numbered_free(&snapshot->numbered);
    if (snapshot->text)
        snapshot_release(snapshot->text);
    preflight_free(&snapshot->preflight);
    job_free(snapshot->job);
    free(snapshot);
}

struct snapshot *snapshot_new(struct job *job, struct caller *caller) {
    struct snapshot *snapshot = calloc(1, sizeof *snapshot);
    if (!snapshot) {
        job_free(job);
        return fail_memory(&caller->error), NULL;
    }
    snapshot->holders = 1;
    snapshot->job = job;
    preflight_init(&snapshot->preflight, job, caller);
    snapshot->preflight.wants_catalog = true;
    const bool is_selected = preflight_select(&snapshot->preflight);
    snapshot->selection = snapshot->preflight.selection;
    if (!is_selected || !measure(snapshot, &caller->stop, &caller->error))
        return snapshot_release(snapshot), NULL;
    preflight_notes(&snapshot->preflight);
    return snapshot;
}

struct snapshot *snapshot_as_numbers(struct snapshot *other, struct numbering numbering,
                                     const struct stop *stop, struct error *error) {
    struct snapshot *text = snapshot_of_text(other), *snapshot = calloc(1, sizeof *snapshot);
    if (!snapshot)
        return fail_memory(error), NULL;
    snapshot->holders = 1;
    snapshot->text = text;
    text->holders++;
    const bool is_made =
        numbered_make(&snapshot->numbered, text->selection.catalog, numbering, stop, error);
    snapshot->selection = text->selection;
    snapshot->selection.catalog = snapshot->numbered.catalog;
    if (!is_made || !measure(snapshot, stop, error))
        return snapshot_release(snapshot), NULL;
    return snapshot;
}
