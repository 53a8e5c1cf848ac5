#include "file/identity.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

void settings_add(char line[SETTINGS_MAX_BYTES], const char *name, const char *value) {
    const size_t used = strlen(line);
    assert(used + strlen(name) + strlen(value) + sizeof " =" <= SETTINGS_MAX_BYTES);
    snprintf(line + used, SETTINGS_MAX_BYTES - used, "%s%s=%s", used ? " " : "", name, value);
}

bool settings_differ(const char *a, const char *b, char name[SETTING_NAME_BYTES]) {
    const char *setting = a;
    for (; *a == *b; a++, b++) {
        if (!*a)
            return false;
        if (*a == ' ')
            setting = a + 1;
    }
    snprintf(name, SETTING_NAME_BYTES, "%.*s", (int)strcspn(setting, "= "), setting);
    return true;
}
