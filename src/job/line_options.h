/* Resolves the options whose values are sets: the affixes, and the units that lines must hold. Each
 * value's `number` is set to its hash, for the identity. */
#ifndef JOB_LINE_OPTIONS_H
#define JOB_LINE_OPTIONS_H

#include "job/job.h"
#include "job/values.h"

/* The result borrows the value's text, and points into `storage`. */
bool resolve_affixes(const struct input_rules *rules, const char *option, struct value *value,
                     struct affix_storage *storage, struct affixes *affixes, struct error *error);

bool resolve_demands(struct job *job, struct value *require, struct value *place,
                     struct error *error);

#endif
