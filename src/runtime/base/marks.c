#include "src/runtime/base/marks.h"

#include "src/runtime/base/launch_time.h"
#include "src/runtime/base/sharing.h"

/* A loop of pauses must leave room for the user's marks. */
enum { SWITCHES_MAX = 256, MARKS_MAX = 512 };

static struct {
    struct lock lock;
    size_t count;
    struct mark_row rows[MARKS_MAX];
} marks;

void mark_add(enum mark_kind kind, const char *name)
{
    size_t limit = kind == MARK_NAMED ? MARKS_MAX : SWITCHES_MAX;
    if (PEEK(marks.count) >= limit || !lock_take_within(&marks.lock, NS_PER_SECOND / 10))
        return;
    if (marks.count < limit) {
        marks.rows[marks.count] =
            (struct mark_row){.time_ns = launch_time_now(), .kind = kind, .name = name};
        PUBLISH(marks.count, marks.count + 1);
    }
    lock_release(&marks.lock);
}

size_t marks_get(const struct mark_row **rows)
{
    *rows = marks.rows;
    return ACQUIRE(marks.count);
}
