/* Finds out whether all of a section's lines have one size, though its units differ in width. */
#ifndef PLAN_WIDTHS_H
#define PLAN_WIDTHS_H

#include "plan/sections.h"

/* That size, or else 0, given the size of all the section's text. Where only a walk can tell, each
 * node takes one of the `steps`, and the answer is 0 once they have run out. */
size_t section_common_width(struct sections *sections, const struct big *text_bytes,
                            uint64_t *steps);

#endif
