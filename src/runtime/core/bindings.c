#include "src/runtime/core/bindings.h"

#include <dlfcn.h>
#include <unwind.h>

enum { LEVELS_MAX = 8, FRAME_MAX_BYTES = 4096 };

/* Return addresses from the wrapper's upwards, each with the stack position of its call. */
struct walk {
    uintptr_t addresses[LEVELS_MAX], frames[LEVELS_MAX];
    size_t count;
};

static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *argument)
{
    struct walk *walk = argument;
    uintptr_t frame = _Unwind_GetCFA(context);
    if (frame <= walk->frames[0])
        return _URC_NO_REASON;
    walk->addresses[walk->count] = _Unwind_GetIP(context);
    walk->frames[walk->count++] = frame;
    return walk->count < LEVELS_MAX ? _URC_NO_REASON : _URC_END_OF_STACK;
}

/* The end of the word that holds `address`, searching down from the top of a frame. It is the top
 * word on x86-64; on AArch64 it is wherever the link register was saved. */
static uintptr_t find_saved(uintptr_t address, uintptr_t top, uintptr_t bottom)
{
    for (; top > bottom; top -= sizeof address)
        if (((const uintptr_t *)top)[-1] == address)
            return top;
    return 0;
}

static void learn(struct thread *thread, uintptr_t address, uintptr_t distance)
{
    uintptr_t known = index_get(thread->binding_frames, address);
    if (!distance || distance > FRAME_MAX_BYTES || (known && known != distance))
        distance = FRAME_OF_VARYING_SIZE;
    index_set(&thread->binding_frames, &thread->arena, address, distance);
}

/* Remembering the user's addresses spares the loader's lock where sites are past their cap. */
static bool is_in_binding(struct thread *thread, uintptr_t address)
{
    uintptr_t known = index_get(thread->binding_frames, address);
    if (known)
        return known != FRAME_OF_USER;
    if (module_is_binding(module_at(address)))
        return true;
    learn(thread, address, FRAME_OF_USER);
    return false;
}

uintptr_t bindings_unwind(struct thread *thread, uintptr_t return_address, uintptr_t frame)
{
    if (!is_in_binding(thread, return_address))
        return return_address;
    struct walk walk = {{return_address}, {frame}, 1};
    _Unwind_Backtrace(visit, &walk);
    size_t level = 1;
    for (; level < walk.count; level++) {
        uintptr_t saved =
            find_saved(walk.addresses[level], walk.frames[level], walk.frames[level - 1]);
        learn(thread, walk.addresses[level - 1], saved && frame ? saved - frame : 0);
        frame = saved;
        if (!is_in_binding(thread, walk.addresses[level]))
            return walk.addresses[level];
    }
    return walk.addresses[level - 1];
}

bool bindings_made_query(const char *function, uintptr_t return_address)
{
    Dl_info caller;
    return module_is_binding(module_at(return_address)) &&
           dladdr((void *)return_address, &caller) && caller.dli_sname &&
           caller.dli_sname[0] != '_' && !strcasestr(caller.dli_sname, function + strlen("MPI_"));
}
