/* Ranks of any size within the current section, and the bytes before them. Each of these can take
 * seconds, and fails if it is stopped. None needs the node to be anywhere in particular. */
#ifndef PLAN_RANKS_H
#define PLAN_RANKS_H

#include "plan/sections.h"

/* Takes the node down to the largest subtree that starts with the line at `rank`. */
bool section_go_to(struct sections *sections, const struct big *rank, struct error *error);

/* These write the lines at some ranks, with their endings. `out` needs VECTOR_SLACK after them.
 * They return the end, or NULL on failure. */
uint8_t *section_write_line(struct sections *sections, const struct big *rank, uint8_t *out,
                            struct error *error);
uint8_t *section_write_lines(struct sections *sections, const __uint128_t *ranks, size_t count,
                             uint8_t *out, struct error *error);

/* The rank of the first line below the node, which stays where it is. */
bool section_rank_here(struct sections *sections, struct big *rank, struct error *error);

/* The size of the text before `rank`, which may be one past the last. */
bool section_bytes_before(struct sections *sections, const struct big *rank, struct big *bytes,
                          struct error *error);

bool section_text_bytes(struct sections *sections, struct big *bytes, struct error *error);

/* `offset` must be within the section, and becomes relative to the line. */
bool section_rank_at_byte(struct sections *sections, struct big *offset, struct big *rank,
                          struct error *error);

#endif
