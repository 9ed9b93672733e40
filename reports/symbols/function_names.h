/* A linker's name for a function, as its programmer would write it. All results are interned. */
#ifndef HPCPROF_REPORTS_FUNCTION_NAMES_H
#define HPCPROF_REPORTS_FUNCTION_NAMES_H

#include "src/common/base.h"

/* After the name of the function that an OpenMP body was written in. */
#define OPENMP_MARK " [OpenMP]"

/* `helper.3.constprop.0` is a clone of the function with the base `helper` and the serial `.3`. */
struct symbol_parts {
    const char *base; /* NULL for clang's OpenMP bodies, which do not name their function */
    uint64_t serial;  /* a hash of what the compiler added to keep namesakes apart, or 0 */
    bool is_clone, is_outlined;
};

/* Cuts only at the suffixes that compilers add, since some languages have dots in their names. */
struct symbol_parts symbol_split(const char *symbol);

/* By C++ or Rust. */
bool symbol_is_mangled(const char *base);

/* Whether a mangled name may mean something else in another source file. */
bool symbol_is_internal(const char *base);

/* Demangles C++, Rust and Fortran modules; has no parameters. */
const char *function_name(const char *base);

/* Bounds a finished name, and keeps its OpenMP mark. */
const char *function_name_bounded(const char *name);

/* The function that an OpenMP body was written in; any other name as it is. */
const char *function_name_unmarked(const char *name);

/* A finished name without the parameters and the place that tell it from its namesakes. */
const char *function_name_unqualified(const char *name);

#endif
