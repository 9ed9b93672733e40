#include "src/runtime/core/markers/ignored.h"

#include "src/runtime/base/notes.h"

bool ignored_is_first(struct ignored_kind *kind, uint32_t this_case)
{
    uint64_t first = 0, own = (uint64_t)this_case + 1;
    if (__atomic_compare_exchange_n(&kind->first_case, &first, own, false, __ATOMIC_RELAXED,
                                    __ATOMIC_RELAXED))
        return true;
    if (first != own && !__atomic_exchange_n(&kind->has_further, true, __ATOMIC_RELAXED))
        note_add("%s", kind->further);
    return false;
}
