/* What a file was made from, as two lines of "name=value" settings (doc/file-format.md). */
#ifndef FILE_IDENTITY_H
#define FILE_IDENTITY_H

#include "core/error.h"

#include <stddef.h>

enum { SETTINGS_MAX_BYTES = 10000 }; /* three numbers of any size, and a join */

struct identity {
    char job[SETTINGS_MAX_BYTES];      /* all that decides the text, but for the shard */
    char encoding[SETTINGS_MAX_BYTES]; /* all that decides its bytes as zstd */
};

/* Appends a setting to one of those lines. */
void settings_add(char line[SETTINGS_MAX_BYTES], const char *name, const char *value);

/* The room that settings_differ() needs for a name. */
enum { SETTING_NAME_BYTES = 32 };

/* Whether two lines of settings differ, and if so the name of the first setting that does. */
bool settings_differ(const char *a, const char *b, char name[SETTING_NAME_BYTES]);

#endif
