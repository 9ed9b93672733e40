/* The entry that Intel's static libittnotify calls, once for each copy of it in the process, after
 * opening the library named in INTEL_LIBITTNOTIFY64. */
#include <pthread.h>

#include "src/common/base.h"
#include "src/itt/collector.h"

struct api_entry {
    const char *name;
    void **pointer;
    void *initialiser;
    void *fallback; /* absent from builds up to OLDEST_LAYOUT */
    int group;
};

/* Only the leading fields, which every version has. */
struct api_state {
    unsigned char magic[8];
    unsigned long major, minor, build;
    long initialised, mutex_initialised, counter;
    pthread_mutex_t mutex;
    void *library, *error_handler, *library_path;
    char *entries;
};

enum { OLDEST_LAYOUT = 20101001 };

EXPORTED void __itt_api_init(struct api_state *state, int groups);

void __itt_api_init(struct api_state *state, int groups)
{
    if (!state)
        return;
    bool has_fallback = state->build > OLDEST_LAYOUT;
    size_t stride = sizeof(struct api_entry) - (has_fallback ? 0 : sizeof(void *));
    for (char *at = state->entries; ((struct api_entry *)at)->name; at += stride) {
        const struct api_entry *entry = (const struct api_entry *)at;
        void *ours = starts_with(entry->name, "__itt_")
                         ? hpcprof_itt_find(entry->name + strlen("__itt_"))
                         : NULL;
        *entry->pointer = ours ? ours : has_fallback ? entry->fallback : NULL;
    }
}
