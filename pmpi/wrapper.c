#include "pmpi/wrapper.h"

struct site *wrapper_find_site(unsigned id, uintptr_t caller, uintptr_t frame)
{
    return library_is_native() ? call_find_site(&functions[id], caller, frame) : NULL;
}
