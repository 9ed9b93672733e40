/* A library whose one function is named when it is compiled. */
#include "work.h"

#ifndef FUNCTION
#define FUNCTION plugin
#endif

WORKER(FUNCTION)
