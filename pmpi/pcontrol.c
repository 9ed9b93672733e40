#include "pmpi/pcontrol.h"

#include <stdio.h>

#include "src/runtime/assembly/output/output.h"
#include "src/runtime/base/names.h"
#include "src/runtime/base/notes.h"
#include "src/runtime/core/markers/ignored.h"
#include "src/runtime/core/process.h"
#include "src/runtime/core/regions.h"
#include "src/runtime/core/switch.h"

enum { LEVEL_PAUSE, LEVEL_RESUME, LEVEL_CHECKPOINT, LEVEL_FIRST_REGION = 5 };

/* Formatting the number would cost more than the region itself. */
static uint64_t key_of(unsigned number)
{
    static uint64_t small_keys[256];
    uint64_t key = number < COUNT_OF(small_keys) ? PEEK(small_keys[number]) : 0;
    if (key)
        return key;
    char digits[16];
    size_t length = (size_t)snprintf(digits, sizeof digits, "%u", number);
    key = region_key(MARKER_PCONTROL, name_intern("MPI_Pcontrol", strlen("MPI_Pcontrol")),
                     name_intern(digits, length));
    if (number < COUNT_OF(small_keys))
        POKE(small_keys[number], key);
    return key;
}

static bool is_obeyed(const struct site *caller)
{
    const struct module *module = caller->address.module;
    return settings.pcontrol == PCONTROL_ALL ||
           (settings.pcontrol == PCONTROL_MAIN && module && module->is_executable);
}

void pcontrol_apply(struct thread *thread, const struct site *caller, int level)
{
    if (!is_obeyed(caller))
        return;
    if (level == LEVEL_PAUSE) {
        switch_hold(HOLD_PROGRAM, BY_PCONTROL);
    } else if (level == LEVEL_RESUME) {
        switch_lift(HOLD_PROGRAM, BY_PCONTROL);
    } else if (level == LEVEL_CHECKPOINT) {
        output_write();
    } else if (level >= LEVEL_FIRST_REGION) {
        uint64_t key = key_of((unsigned)level);
        if (!region_try_begin(thread, key))
            region_begin(thread, key, 0);
    } else if (level > -LEVEL_FIRST_REGION) {
        note_add("MPI_Pcontrol(%d) was ignored: that level has no meaning.", level);
    } else if (!region_end(thread, (struct region_match){.key = key_of(-(unsigned)level)})) {
        static struct ignored_kind unmatched = {
            "MPI_Pcontrol was ignored for further regions that were not open."};
        if (ignored_is_first(&unmatched, (uint32_t)level))
            note_add("MPI_Pcontrol(%d) was ignored: that region was not open.", level);
    }
}
