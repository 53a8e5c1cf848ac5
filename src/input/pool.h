/* Makes one word of all the lines of a job: each line is a unit, with one or more spellings. */
#ifndef INPUT_POOL_H
#define INPUT_POOL_H

#include "core/word.h"
#include "input/input_rules.h"

struct pool_builder;

/* Borrows the rules. NULL if memory ran out. */
struct pool_builder *pool_builder_new(const struct input_rules *rules);

/* Accepts NULL. */
void pool_builder_free(struct pool_builder *builder);

/* Adds spellings, each ended by LF, to the line in hand. */
bool pool_extend_line(struct pool_builder *builder, struct bytes spellings, struct origin origin,
                      struct error *error);

/* Starts the line in hand afresh. */
void pool_clear_line(struct pool_builder *builder);

/* Takes that line, which has a spelling, as a unit. */
bool pool_add_line(struct pool_builder *builder, struct origin origin, struct error *error);

/* For a --one-of: takes each of its lines as spellings, and then them all as a unit. That fails if
 * there are none. */
bool pool_add_spellings(struct pool_builder *builder, struct origin origin, struct error *error);
bool pool_end_one_of(struct pool_builder *builder, const char *list, struct error *error);

/* After the last line: sets `origin` to the first that has a spelling of an earlier unit, or its
 * `list` to NULL. It finds none if every unit has one spelling. Only pool_finish() may follow. */
bool pool_find_shared(struct pool_builder *builder, struct origin *origin, struct error *error);

/* Once only. `word` then points to `pool`, and has no kinds if there were no lines. */
bool pool_finish(struct pool_builder *builder, struct pool *pool, struct word *word,
                 struct error *error);

/* Accepts all zeros. */
void pool_free(struct pool *pool);

/* What a finished pool takes. */
size_t pool_memory(const struct pool *pool);

#endif
