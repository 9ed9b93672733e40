#include "pmpi/wrapper.h"

struct site *wrapper_find_site(unsigned id, uintptr_t caller, uintptr_t frame)
{
    struct site *site = library_is_native() ? call_find_site(&functions[id], caller, frame) : NULL;
    for (enum entry entry = ENTRY_MPI; site && entry < ENTRIES; entry++)
        if (!PEEK(library_entries[id][entry]))
            POKE(library_entries[id][entry], library_bind(entry, id));
    return site;
}
