/* A linker's name for a function, as its programmer would write it. */
#ifndef HPCPROF_REPORTS_FUNCTION_NAMES_H
#define HPCPROF_REPORTS_FUNCTION_NAMES_H

/* Demangles C++ and Fortran modules, and drops parameters and the compiler's clone suffixes. */
const char *function_name(const char *symbol);

#endif
