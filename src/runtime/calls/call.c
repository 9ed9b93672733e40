#include "src/runtime/calls/call.h"

struct site *call_find_site(const struct function *function, uintptr_t return_address,
                            uintptr_t frame)
{
    struct thread *thread = thread_current;
    /* A call that is no deeper than the one on record shows that an error handler has thrown or
     * jumped out of that one. */
    if (UNLIKELY(thread->call_frame > frame))
        return NULL;
    if (UNLIKELY(PEEK(thread->attention))) {
        if (!(thread = thread_attach()))
            return NULL;
        regions_attend(thread);
    }
    return site_find(thread, function, return_address, frame);
}

void call_start_rarely(struct call *call)
{
    call_start(call);
}

void call_stop_and_finish(struct call *call)
{
    call_stop(call);
    call_finish(call);
}
