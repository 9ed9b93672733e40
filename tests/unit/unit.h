/* cmocka, and random numbers that are the same in every run. */
#ifndef HPCPROF_TESTS_UNIT_H
#define HPCPROF_TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "src/common/base.h"

static inline uint64_t random_below(uint64_t limit)
{
    static uint64_t state = 0x2545f4914f6cdd1d;
    return next_random(&state) % limit;
}

#endif
