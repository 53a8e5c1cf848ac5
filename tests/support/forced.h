/* Forces chunks through the direct encoder, whether they suit it or not. Each frame is decoded,
 * linted, and compared with the reference's text. */
#ifndef TESTS_FORCED_H
#define TESTS_FORCED_H

#include "cases.h"
#include "encode/direct.h"
#include "lint_frames.h"

#include <stdio.h>

extern const struct stop never;
extern struct error failure;
extern struct stamp_cache cache;
extern struct direct_encoder encoder;
extern FILE *archive; /* NULL if there is none */

extern struct piece_case test; /* the case in hand, which a failure describes */

/* The last frame, its text, and what the lint found in it. */
extern uint8_t frame[3 * CHUNK_MAX_BYTES], text[CHUNK_MAX_BYTES];
extern struct frame_facts facts;

/* Unless the name is NULL, all the frames are also written to that file, for other decoders. */
void start_forcing(const char *archive_name);
/* An encoder serves the spans of only one job. */
void restart_encoder(void);
void finish_forcing(void);

/* The blocks are in place after the header. */
bool frame_matches(size_t block_bytes, const struct text *expected);

bool encodes_as(const struct chunk *chunk, const struct text *expected);

/* The same, but it frees both. */
bool chunk_matches(struct chunk *chunk, struct text *expected);

/* For a chunk of just the case in hand. */
bool case_matches(void);

#endif
