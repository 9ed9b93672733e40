/* MPI's Fortran and C++ bindings sit between the user's code and our wrappers. The user's return
 * address is found once by unwinding, and afterwards by its distance on the stack. */
#ifndef HPCPROF_RUNTIME_BINDINGS_H
#define HPCPROF_RUNTIME_BINDINGS_H

#include "src/runtime/core/regions.h"
#include "src/runtime/core/sites.h"

/* Values of thread->binding_frames other than a distance. */
enum { FRAME_OF_USER = 1, FRAME_OF_VARYING_SIZE = 2 };

/* Steps over the binding frames whose size is known, to a site that the region knows; or NULL. A
 * wrong guess leads to a word that is no known call site. */
HOT_INLINE struct site *bindings_known_site(struct thread *thread, unsigned function_id,
                                            uintptr_t return_address, uintptr_t frame)
{
    for (uintptr_t distance;
         (distance = index_get(thread->binding_frames, return_address)) > FRAME_OF_VARYING_SIZE;) {
        frame += distance;
        return_address = ((const uintptr_t *)frame)[-1];
        struct site *site =
            index_find(thread->region->sites, site_key(return_address, function_id));
        if (site)
            return site;
    }
    return NULL;
}

/* The first return address outside the bindings, starting at the wrapper's own. */
uintptr_t bindings_unwind(struct thread *thread, uintptr_t return_address, uintptr_t frame);

/* Whether a call to the query `function` comes from the binding of some other function. */
bool bindings_made_query(const char *function, uintptr_t return_address);

#endif
