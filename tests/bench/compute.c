/* Computes for the seconds given, watching the clock. A gap between two looks is an interruption,
 * and no work: prints their number and their sum, which hpcprof's samples add to. */
#include <stdlib.h>

#include "batch.h"

/* A longer gap is another process, or the hypervisor. */
enum { SHORTEST_GAP_NS = 1000, LONGEST_GAP_NS = 300000 };

int main(int argc, char **argv)
{
    double gaps = 0, lost_ns = 0, last = now_ns(), end = last + strtod(argv[1], NULL) * 1e9;
    while (last < end) {
        double now = now_ns();
        if (now - last > SHORTEST_GAP_NS && now - last < LONGEST_GAP_NS) {
            gaps++;
            lost_ns += now - last;
            end += now - last;
        }
        last = now;
    }
    printf("%.0f %.0f\n", gaps, lost_ns);
    return 0;
}
