/* OpenMP bodies in overloads, in an inlined function and after a lambda. It also builds as C.
 */
#include "units.h"

APART void flow(void)
{
#pragma omp parallel num_threads(1)
    {
        USE_UNITS(1);
#pragma omp task
        USE_UNITS(2);
    }
}

static INLINED void inlined(void)
{
#pragma omp parallel num_threads(1)
    USE_UNITS(2);
}

#ifdef __cplusplus
APART void solve(int)
{
    auto before = [] { USE_UNITS(1); };
    before();
#pragma omp parallel for num_threads(1)
    for (int i = 0; i < 2; i++)
        USE_UNITS(1);
}

APART void solve(double)
{
#pragma omp parallel num_threads(1)
    USE_UNITS(4);
}
#endif

int main(void)
{
    flow();
    inlined();
#ifdef __cplusplus
    solve(1);
    solve(1.0);
#endif
    return 0;
}
