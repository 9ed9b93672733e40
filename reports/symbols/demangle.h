/* C++ and Rust symbols as text, in bounded time and memory. A symbol refers back to its own parts,
 * so its text can be exponentially longer than it. */
#ifndef HPCPROF_REPORTS_DEMANGLE_H
#define HPCPROF_REPORTS_DEMANGLE_H

#include "src/common/base.h"

enum { NAME_BYTES_MAX = 1000 };

/* Interned and bounded; NULL if the symbol is in neither language's form. `in_full` adds what tells
 * overloads apart: C++'s parameters, or Rust's hash. */
const char *demangle(const char *symbol, bool in_full);

/* The text, interned. One that is too long is cut, and ends in a hash of the whole. */
const char *name_bounded(const char *text);

#endif
