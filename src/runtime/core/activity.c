#include "src/runtime/core/activity.h"

unsigned activity_interests;

void activity_watch(unsigned interests)
{
    __atomic_fetch_or(&activity_interests, interests, __ATOMIC_RELAXED);
}

void activity_forget_in_child(void)
{
    activity_interests = 0;
}
