/* A static function that both halves of the program have a copy of. */
#ifndef HPCPROF_TESTS_NAMESAKES_H
#define HPCPROF_TESTS_NAMESAKES_H

#include "units.h"

namespace grid
{
static INLINED void shared()
{
    USE_UNITS(1);
}
} // namespace grid

void other_half();

#endif
