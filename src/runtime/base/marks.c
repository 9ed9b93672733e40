#include "src/runtime/base/marks.h"

#include "src/runtime/base/launch_time.h"
#include "src/runtime/base/sharing.h"

/* A loop of pauses must leave room for the user's marks. */
enum { SWITCHES_MAX = 256, MARKS_MAX = 512 };

static struct lock lock;
static struct mark_row marks[MARKS_MAX];
static size_t count;

void mark_add(enum mark_kind kind, const char *name)
{
    size_t limit = kind == MARK_NAMED ? MARKS_MAX : SWITCHES_MAX;
    if (PEEK(count) >= limit || !lock_take_within(&lock, NS_PER_SECOND / 10))
        return;
    if (count < limit) {
        marks[count] = (struct mark_row){launch_time_now(), kind, name};
        PUBLISH(count, count + 1);
    }
    lock_release(&lock);
}

size_t marks_get(const struct mark_row **rows)
{
    *rows = marks;
    return ACQUIRE(count);
}
