/* Matrix products by whichever BLAS it is linked with. */
#include "units.h"

void dgemm_(const char *, const char *, const int *, const int *, const int *, const double *,
            const double *, const int *, const double *, const int *, const double *, double *,
            const int *);

enum { ORDER = 500 };

static double a[ORDER * ORDER], b[ORDER * ORDER], c[ORDER * ORDER];

static APART void solver(void)
{
    const int n = ORDER;
    const double one = 1;
    for (double until = cpu_time() + 8 * UNIT_S; cpu_time() < until;)
        dgemm_("N", "N", &n, &n, &n, &one, a, &n, b, &n, &one, c, &n);
}

int main(void)
{
    solver();
    return 0;
}
