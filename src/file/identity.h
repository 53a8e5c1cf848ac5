/* What a file was made from, as two lines of "name=value" settings (doc/file-format.md). A setting
 * at its default is left out, so that a new option changes no older job's identity. */
#ifndef FILE_IDENTITY_H
#define FILE_IDENTITY_H

#include "core/bytes.h"

enum {
    SETTINGS_MAX_BYTES = 21000, /* three numbers of any size, a join and some hashes */
    SETTING_NAME_BYTES = 32,
};

struct identity {
    char job[SETTINGS_MAX_BYTES];      /* all that decides the text, but for the shard */
    char encoding[SETTINGS_MAX_BYTES]; /* all else that decides its bytes as zstd */
};

/* Format version 1 spelled out every setting. This drops those at their defaults. */
void identity_from_version_1(struct identity *identity);

void settings_add(char line[SETTINGS_MAX_BYTES], const char *name, const char *value);

/* The value of a setting, within the line. It is empty if the line has none. */
struct bytes settings_get(const char *line, const char *name);

/* Whether two lines differ, and if so the name of a setting that does. That is an option if any
 * differs, and otherwise the words or a version. */
bool settings_differ(const char *a, const char *b, char name[SETTING_NAME_BYTES]);

#endif
