/* What the generated wrappers are written in. */
#ifndef HPCPROF_PMPI_WRAPPER_H
#define HPCPROF_PMPI_WRAPPER_H

#include "pmpi/callbacks.h"
#include "pmpi/collectives.h"
#include "pmpi/joint.h"
#include "pmpi/lifecycle.h"
#include "pmpi/messages.h"
#include "pmpi/naming.h"
#include "pmpi/pcontrol.h"
#include "pmpi/spawn.h"
#include "pmpi/waitall.h"
#include "src/runtime/assembly/ending.h"
#include "src/runtime/assembly/mpi_span.h"

/* Every MPI argument is an integer or a pointer and takes one register or stack slot. Wrappers
 * receive and forward them as such, so the 64-bit handles of one MPI survive a build for the
 * 32-bit handles of another. */
typedef uintptr_t word;

/* NOLINTBEGIN(bugprone-macro-parentheses): declarations, and lists of arguments */
#define TYPED(declaration, name, value) \
    __attribute__((unused)) declaration = (__typeof__(name))(value)

#define RETURN_ADDRESS ((uintptr_t)__builtin_return_address(0))
#define FRAME_ADDRESS ((uintptr_t)__builtin_dwarf_cfa())

RARELY_CALLED struct site *wrapper_find_site(unsigned id, uintptr_t caller, uintptr_t frame);

/* NULL if the call is only to be passed on. */
HOT_INLINE struct site *wrapper_site(unsigned id, uintptr_t caller, uintptr_t frame)
{
    struct site *site = call_known_site(id, caller, frame);
    return LIKELY(site) ? site : wrapper_find_site(id, caller, frame);
}

#define FORTRAN_WRAPPER(name, id, parameters, arguments, stand_ins)          \
    EXPORTED void name parameters;                                           \
    void name parameters                                                     \
    {                                                                        \
        static void *cache;                                                  \
        if (!PEEK(cache))                                                    \
            POKE(cache, library_find(#name));                                \
        void(*next) parameters = PEEK(cache);                                \
        struct site *site = wrapper_site(id, RETURN_ADDRESS, FRAME_ADDRESS); \
        if (!site) {                                                         \
            next arguments;                                                  \
            return;                                                          \
        }                                                                    \
        stand_ins struct call call = call_enter(site, FRAME_ADDRESS);        \
        call_start_rarely(&call);                                            \
        next arguments;                                                      \
        call_returned(&call);                                                \
        call_stop_and_finish(&call);                                         \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
