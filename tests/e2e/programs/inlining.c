/* Built twice, with and without -DSECOND, for a program of two units. The rare branch puts the
 * inlined code in several pieces. */
#include "units.h"

void second_unit(void);

#ifdef SECOND
#define outer second_unit
#define inner second_inner
#endif

static volatile int rare;

static INLINED void inner(void)
{
    if (__builtin_expect(rare, 0))
        puts("rare");
    USE_UNITS(3); /* the inner line */
}

APART void outer(void)
{
    inner(); /* the call */
    USE_UNITS(1);
}

#ifndef SECOND
int main(void)
{
    outer();
    second_unit();
    return 0;
}
#endif
