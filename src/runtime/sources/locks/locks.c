#include "src/runtime/sources/locks/locks.h"

#include <errno.h>

#include "src/runtime/core/activity.h"
#include "src/runtime/core/bindings.h"
#include "src/runtime/core/thread_part.h"

enum { FIRST_ID = 0xff00, OBJECTS_PER_THREAD = 2048 };

/* A critical section cannot be tried first, so one that is entered this quickly counts as free. */
enum { UNCONTENDED_NS = 250 };

#define AS_FUNCTION(name) {#name, FIRST_ID + WAIT_##name, FUNCTION_LOCK},
static const struct function wait_functions[] = {WAIT_FUNCTIONS(AS_FUNCTION)};

static struct site *find_site(struct thread *thread, const struct function *function,
                              uintptr_t caller, uintptr_t frame)
{
    sites_check_modules(thread);
    struct site *site = index_find(thread->region->sites, site_key(caller, function->id));
    if (!site && frame)
        site = bindings_known_site(thread, function->id, caller, frame);
    return site ? site : site_find(thread, function, caller, frame);
}

static struct lock_waits *find_waits(struct thread *thread, const struct site *site,
                                     uintptr_t object)
{
    struct waiting_thread *waiting = &thread->waiting;
    struct lock_waits *waits = index_find(waiting->by_key, object << 16 ^ (site->number + 1));
    if (waits)
        return waits;
    if (object && waiting->by_key->count >= OBJECTS_PER_THREAD)
        return find_waits(thread, site, 0);
    if (!(waits = index_add_new(&waiting->by_key, &thread->arena, object << 16 ^ (site->number + 1),
                                sizeof *waits)))
        return NULL;
    struct code_address variable = module_locate(object, ADDRESS_EXACT);
    *waits = (struct lock_waits){NULL, site, variable.module,
                                 variable.module ? variable.offset : object};
    LIST_PUSH(waiting->all, waits);
    return waits;
}

/* MPI's and OpenMP's own waits are already counted as theirs. */
void wait_begin(enum wait_function function, const void *object, uintptr_t caller, uintptr_t frame)
{
    struct thread *thread = thread_if_attached();
    if (!thread || thread->waiting.depth++ || thread->call_frame || thread->in_profiler ||
        thread->openmp.is_waiting)
        return;
    int saved_errno = errno;
    struct waiting_thread *waiting = &thread->waiting;
    const struct site *site =
        function == WAIT_IDLE ? NULL : find_site(thread, &wait_functions[function], caller, frame);
    struct lock_waits *waits =
        site && !site->silent ? find_waits(thread, site, (uintptr_t)object) : NULL;
    activity_wait_begins(thread);
    waiting->is_counted = true;
    POKE(waiting->since, clock_now());
    PUBLISH(waiting->open, waits);
    errno = saved_errno;
}

void wait_end(void)
{
    struct thread *thread = thread_if_attached();
    if (!thread || !thread->waiting.depth || --thread->waiting.depth || !thread->waiting.is_counted)
        return;
    struct waiting_thread *waiting = &thread->waiting;
    struct lock_waits *waits = waiting->open;
    uint64_t ticks = difference(clock_now(), waiting->since);
    POKE(waiting->open, NULL);
    waiting->is_counted = false;
    if (waits && ticks &&
        (waits->site->function->id < FIRST_ID + WAIT_omp_set_lock ||
         clock_to_ns(ticks) > UNCONTENDED_NS)) {
        BUMP(waits->calls, 1);
        BUMP(waits->ticks, ticks);
    }
    activity_wait_ends(thread);
}

void waits_add_rows(const struct part *part, const struct lock_waits *all)
{
    const struct waiting_thread *waiting = &part->thread->waiting;
    for (const struct lock_waits *waits = all; waits; waits = waits->next) {
        const struct site *site = waits->site;
        uint64_t calls = PEEK(waits->calls), ticks = PEEK(waits->ticks);
        uint64_t open =
            ACQUIRE(waiting->open) == waits ? difference(clock_now(), PEEK(waiting->since)) : 0;
        if (calls || open)
            snapshot_add_row(part->snapshot, SECTION_LOCKS,
                             &(struct lock_row){part_region_row(part, site->region),
                                                site->address.kind, module_row_of(site->address),
                                                site->address.offset,
                                                waits->module ? waits->module->number : 0,
                                                waits->object, calls + (open > 0),
                                                clock_to_ns(ticks + open), site->function->name},
                             (uintptr_t)waits);
    }
}
