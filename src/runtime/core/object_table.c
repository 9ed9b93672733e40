#include "src/runtime/core/object_table.h"

/* Past this many entries, a site's further objects share one, as object 0. */
enum { OBJECTS_PER_TABLE = 2048 };

static uint64_t key_of(const struct site *site, uintptr_t object)
{
    return object << UNUSED_ADDRESS_BITS ^ (site->number + 1);
}

/* NULL if memory ran out. */
static struct object_entry *obtain_entry(struct object_table *table, const struct site *site,
                                         uintptr_t object)
{
    if (!table->by_key)
        table->by_key = &index_empty;
    struct object_entry *entry = index_find(table->by_key, key_of(site, object));
    if (entry)
        return entry;
    if (object && table->by_key->count >= OBJECTS_PER_TABLE)
        return obtain_entry(table, site, 0);
    entry =
        index_add_new(&table->by_key, &site->thread->arena, key_of(site, object), sizeof *entry);
    if (!entry)
        return NULL;
    struct code_address variable = module_locate(object, ADDRESS_EXACT);
    entry->site = site;
    entry->module = variable.module;
    entry->object = variable.module ? variable.offset : object;
    LIST_PUSH(table->entries, entry);
    return entry;
}

void object_table_open(struct object_table *table, struct thread *thread,
                       const struct outside_call *call)
{
    const struct site *site =
        site_of_call(thread, &call->function->function, call->caller, call->frame);
    if (!site || site->silent)
        return;
    struct object_entry *entry = obtain_entry(table, site, call->object);
    POKE(table->open_since, clock_now());
    PUBLISH(table->open, entry);
}

void object_table_close(struct object_table *table, uint64_t bytes, uint64_t ignored_up_to_ns)
{
    struct object_entry *entry = table->open;
    if (!entry)
        return;
    uint64_t ticks = difference(clock_now(), table->open_since);
    POKE(table->open, NULL);
    bool was_in_pause = ticks == 0 && clock_stands();
    bool is_too_short = ignored_up_to_ns && clock_to_ns(ticks) <= ignored_up_to_ns;
    if (was_in_pause || is_too_short)
        return;
    BUMP(entry->closed.calls, 1);
    BUMP(entry->closed.ticks, ticks);
    BUMP(entry->closed.bytes, bytes);
}

bool object_table_read(const struct object_table *table, const struct object_entry *entry,
                       const struct thread_part *part, struct object_totals *totals)
{
    totals->calls = PEEK(entry->closed.calls);
    totals->ticks = PEEK(entry->closed.ticks);
    totals->bytes = PEEK(entry->closed.bytes);
    if (ACQUIRE(table->open) == entry) {
        uint64_t open_ticks = difference(clock_now(), PEEK(table->open_since));
        totals->calls += open_ticks ? 1 : 0;
        totals->ticks += open_ticks;
    }
    return totals->calls > 0 && part_has_region(part, entry->site->region);
}
