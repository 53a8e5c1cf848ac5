/* xxHash, inlined: its states then need no allocation, and short keys no call. */
#ifndef CORE_HASH_H
#define CORE_HASH_H

#ifdef __clang_analyzer__ /* it finds false faults inside the library */
#define XXH_STATIC_LINKING_ONLY
#else
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>

#endif
