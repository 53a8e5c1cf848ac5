/* Ranks of any size within the current section, and the bytes before them. Each of these can take
 * seconds, and fails if it is stopped. None needs the node to be anywhere in particular. */
#ifndef PLAN_RANKS_H
#define PLAN_RANKS_H

#include "plan/sections.h"

/* Takes the node down to the largest subtree that starts with the line at `rank`. */
bool section_go_to(struct sections *sections, const struct big *rank, struct error *error);

/* The line at `rank`, without its newline. It lasts until the node moves. */
bool section_line_at(struct sections *sections, const struct big *rank, struct bytes *line,
                     struct error *error);

/* The rank of the first line below the node, which stays where it is. */
bool section_rank_here(struct sections *sections, struct big *rank, struct error *error);

/* The size of the text before `rank`, which may be one past the last. */
bool section_bytes_before(struct sections *sections, const struct big *rank, struct big *bytes,
                          struct error *error);

bool section_text_bytes(struct sections *sections, struct big *bytes, struct error *error);

/* Moves `position` on, through later sections too, by as many whole lines as fit in `bytes`, and
 * leaves there what they did not fill. It stops at the end of the lines, and may stop once it is
 * past `end`, unless that is NULL. */
bool sections_pass_bytes(struct sections *sections, struct big *position, struct big *bytes,
                         const struct big *end, struct error *error);

#endif
