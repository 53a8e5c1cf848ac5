#include "file/identity.h"

#include <stdio.h>
#include <string.h>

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
