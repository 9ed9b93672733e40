#include "reports/symbols/ranges.h"

void ranges_add(struct ranges *ranges, uint64_t start, uint64_t end, uint64_t value, uint64_t rank)
{
    /* The linker moves the ranges of code that it has discarded to 0. */
    if (start && end > start)
        ARRAY_PUSH(ranges->list, (struct range){start, end, value, rank});
}

static int by_start(const void *a, const void *b)
{
    const struct range *x = a, *y = b;
    return x->start != y->start ? COMPARE(x->start, y->start) : COMPARE(y->rank, x->rank);
}

void ranges_sort(struct ranges *ranges)
{
    ARRAY_SORT(ranges->list, by_start);
}

uint64_t ranges_find(const struct ranges *ranges, uint64_t address)
{
    enum { NESTED_MAX = 8 };
    size_t low = 0, high = ranges->list.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (ranges->list.rows[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    for (size_t back = 1; back <= SMALLER(low, NESTED_MAX); back++)
        if (address < ranges->list.rows[low - back].end)
            return ranges->list.rows[low - back].value;
    return 0;
}
