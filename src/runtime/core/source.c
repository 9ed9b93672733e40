#include "src/runtime/core/source.h"

#include "src/runtime/core/regions.h"
#include "src/runtime/core/thread.h"

/* So that states of different sources share no cache line in a thread. */
enum { THREAD_STATE_ALIGNMENT = 64, REGION_STATE_ALIGNMENT = sizeof(uint64_t) };

struct active_sources active_sources;

/* Returns where a state of `bytes` starts, after the `used` bytes so far. */
static size_t add_state(size_t *used, size_t bytes, size_t alignment)
{
    size_t offset = round_up(*used, alignment);
    if (bytes)
        *used = offset + bytes;
    return offset;
}

typedef void any_hook(void);

static any_hook *hook_at(const struct source_hooks *hooks, size_t offset)
{
    any_hook *hook;
    memcpy(&hook, (const char *)hooks + offset, sizeof hook);
    return hook;
}

/* Puts each of the hooks in the first listener that has none of its kind yet. */
static void add_listener(const struct source_hooks *hooks)
{
    for (size_t offset = 0; offset < sizeof *hooks; offset += sizeof(any_hook *)) {
        any_hook *hook = hook_at(hooks, offset);
        struct source_hooks *listener = active_sources.listeners;
        while (hook_at(listener, offset))
            listener++;
        memcpy((char *)listener + offset, &hook, sizeof hook);
    }
}

void sources_start(struct source *const list[], size_t count)
{
    active_sources.thread_bytes = sizeof(struct thread);
    active_sources.region_bytes = sizeof(struct region);
    for (size_t i = 0; i < count; i++) {
        struct source *source = list[i];
        if (source->start && !source->start())
            continue;
        source->thread_offset =
            add_state(&active_sources.thread_bytes, source->thread_bytes, THREAD_STATE_ALIGNMENT);
        source->region_offset =
            add_state(&active_sources.region_bytes, source->region_bytes, REGION_STATE_ALIGNMENT);
        add_listener(&source->on);
    }
}
