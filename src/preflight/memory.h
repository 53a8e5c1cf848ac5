/* Shares out the memory of a write, less what its preflight holds so far. */
#ifndef PREFLIGHT_MEMORY_H
#define PREFLIGHT_MEMORY_H

#include "pipeline/budget.h"
#include "preflight/preflight.h"

static inline bool share_out_memory(struct budget *budget, const struct preflight *preflight) {
    const struct selection *selection = &preflight->selection;
    const struct catalog *catalog = preflight->catalog;
    const struct held_memory held = {
        sample_bytes(&selection->sample) + (catalog ? catalog_memory(catalog) : 0) +
            preflight->split.lines.size,
        catalog && selection_is_drawn(selection)
            ? MIN(catalog->counter_bytes, catalog->rules->counting_bytes)
            : 0};
    return budget_plan(budget, preflight->job, held, &preflight->caller->error);
}

#endif
