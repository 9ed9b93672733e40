#include "src/runtime/output/shrink.h"

#include "src/format/shrink.h"

/* Kept between writes: unmapping memory would interrupt all of the program's threads. */
static struct folding_memory memory;

bool shrink(struct snapshot *snapshot, unsigned step)
{
    return record_shrink(&snapshot->record, step, &memory);
}
