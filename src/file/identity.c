#include "file/identity.h"

#include <assert.h>
#include <stdio.h>

/* Takes the next "name=value" off the front of a line. */
static struct bytes take_setting(const char **line) {
    const struct bytes setting = {(const uint8_t *)*line, strcspn(*line, " ")};
    *line += setting.size + ((*line)[setting.size] == ' ');
    return setting;
}

static bool has_setting(const char *line, struct bytes setting) {
    while (*line)
        if (bytes_equal(take_setting(&line), setting))
            return true;
    return false;
}

static void drop_settings(char *line, const char *unwanted) {
    char *end = line;
    for (const char *rest = line; *rest;) {
        const struct bytes setting = take_setting(&rest);
        if (has_setting(unwanted, setting))
            continue;
        if (end != line)
            *end++ = ' ';
        end = (char *)memmove(end, setting.data, setting.size) + setting.size;
    }
    *end = '\0';
}

void identity_from_version_1(struct identity *identity) {
    drop_settings(identity->job,
                  "take=0-0 join= keep-duplicates=0 starts-with=0 skip=0 limit= sample= seed=0");
    drop_settings(identity->encoding, "level=0 no-check=0 chunk-size=8388608");
}

void settings_add(char line[SETTINGS_MAX_BYTES], const char *name, const char *value) {
    const size_t used = strlen(line);
    assert(used + strlen(name) + strlen(value) + sizeof " =" <= SETTINGS_MAX_BYTES);
    snprintf(line + used, SETTINGS_MAX_BYTES - used, "%s%s=%s", used ? " " : "", name, value);
}

struct bytes settings_get(const char *line, const char *name) {
    const size_t length = strlen(name);
    while (*line) {
        const struct bytes setting = take_setting(&line);
        if (setting.size > length && setting.data[length] == '=' &&
            bytes_start_with(setting, bytes_of(name)))
            return (struct bytes){setting.data + length + 1, setting.size - length - 1};
    }
    return bytes_of("");
}

/* Names the first setting of `line` that `other` lacks. */
static bool name_missing(const char *line, const char *other, char name[SETTING_NAME_BYTES]) {
    while (*line) {
        const char *start = line;
        if (!has_setting(other, take_setting(&line))) {
            snprintf(name, SETTING_NAME_BYTES, "%.*s", (int)strcspn(start, "= "), start);
            return true;
        }
    }
    return false;
}

/* Options come before the words and the versions in a line. */
bool settings_differ(const char *a, const char *b, char name[SETTING_NAME_BYTES]) {
    if (name_missing(a, b, name) && strcmp(name, "words") != 0 && !strstr(name, "-version"))
        return true;
    return name_missing(b, a, name) || name_missing(a, b, name);
}
