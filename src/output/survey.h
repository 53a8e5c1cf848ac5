/* Examines the names of a split's parts before any is written: which are taken, and what earlier
 * runs have left under them. */
#ifndef OUTPUT_SURVEY_H
#define OUTPUT_SURVEY_H

#include "output/sink.h"

enum part_state { PART_NEW, PART_BEGUN, PART_COMPLETE };

/* What has been found of all the parts so far. */
struct survey {
    mode_t mode;         /* as private as the lists are */
    bool replaces;       /* files that have the parts' names may go */
    bool has_old_files;  /* there are some such */
    uint64_t free_bytes; /* with what earlier runs have filled; UINT64_MAX if there is no telling */
};

void survey_init(struct survey *survey, const struct job *job);

/* Call it for each part in order, with a sink that describes the part and is not open. Refuses a
 * name that cannot be had. If the part is complete, the sink's trailer gets its totals. */
bool survey_part(struct survey *survey, struct sink *sink, enum part_state *state);

/* Fails if a file has the name of a part, but is not one of these `count`. An earlier split may
 * have had more, or wider numbers, and a pattern such as out-*.zst would take those in with the
 * rest. */
bool refuse_left_over_parts(const char *pattern, uint64_t count, struct error *error);

#endif
