/* Region and domain names as small numbers: equal texts get equal numbers, on any thread. */
#ifndef HPCPROF_RUNTIME_NAMES_H
#define HPCPROF_RUNTIME_NAMES_H

#include "src/common/base.h"

/* Numbers start at 1. These three always exist. */
enum { NAME_OTHER = 1, NAME_EMPTY, NAME_UNNAMED, NAMES_MAX = 1 << 17 };

/* Longer names are cut to the format's limit; past NAMES_MAX, new ones become NAME_OTHER. */
uint32_t name_intern(const char *text, size_t length);
const char *name_text(uint32_t name);

/* Whether it is one of very many that differ only in their digits, like "step 8192". */
bool name_is_serial(uint32_t name);

#endif
