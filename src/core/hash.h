/* xxHash, inlined: its states then need no allocation, and short keys no call. */
#ifndef CORE_HASH_H
#define CORE_HASH_H

#define XXH_INLINE_ALL
#include <xxhash.h>

#endif
