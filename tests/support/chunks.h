/* A trial's job as the planner cuts it, for tests of what is made of each chunk. */
#ifndef TESTS_CHUNKS_H
#define TESTS_CHUNKS_H

#include "core/chunk.h"
#include "trial.h"

/* Whether the chunks have as much text as the trial, and each matches its part of that. */
bool chunks_match(const struct trial *trial, uint32_t chunk_size,
                  bool (*matches)(const struct chunk *chunk, const struct text *expected));

#endif
