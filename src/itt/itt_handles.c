#include "src/itt/itt_handles.h"

#include "src/runtime/base/index.h"
#include "src/runtime/core/process.h"

/* One for each name, for whichever use it is asked for. */
struct handles {
    __itt_domain domain;
    __itt_string_handle string;
};

/* Readers take no lock. */
static struct {
    struct lock lock;
    struct arena arena;
    struct index *by_name;
} registry = {.by_name = &index_empty};

static struct handles *add(uint32_t name)
{
    static struct handles without_memory;
    struct handles *handles = index_find(registry.by_name, name);
    if (handles)
        return handles;
    if (!(handles = arena_take(&registry.arena, sizeof *handles)))
        return &without_memory;
    handles->domain = (__itt_domain){.flags = 1, .nameA = name_text(name)};
    handles->string = (__itt_string_handle){.strA = name_text(name), .extra1 = (int)name};
    index_set(&registry.by_name, &registry.arena, name, (uintptr_t)handles);
    return handles;
}

static struct handles *handles_for(const char *text)
{
    static struct handles in_forked_child = {.domain.nameA = "", .string.strA = ""};
    if (!process_is_profiled())
        return &in_forked_child;
    uint32_t name = name_intern(text, strlen(text));
    struct handles *handles = index_find(ACQUIRE(registry.by_name), name);
    if (handles)
        return handles;
    lock_take(&registry.lock);
    handles = add(name);
    lock_release(&registry.lock);
    return handles;
}

__itt_domain *handles_create_domain(const char *name)
{
    return name ? &handles_for(name)->domain : NULL;
}

__itt_string_handle *handles_create_string(const char *name)
{
    return name ? &handles_for(name)->string : NULL;
}

static bool belongs_to_a_runtime(const char *domain)
{
    return strstr(domain, "$omp$") || strcmp(domain, "OMP Metadata") == 0 ||
           strcmp(domain, "tbb") == 0 || starts_with(domain, "tbb.");
}

uint32_t handles_domain_number(const __itt_domain *domain)
{
    uint32_t number = (uint32_t)PEEK(domain->extra1);
    if (number)
        return number;
    const char *name = domain->nameA ? domain->nameA : "";
    number = belongs_to_a_runtime(name) && !settings.runtime_domains
                 ? DOMAIN_HIDDEN
                 : name_intern(name, strlen(name));
    POKE(((__itt_domain *)domain)->extra1, (int)number);
    return number;
}

uint32_t handles_string_number(const __itt_string_handle *handle)
{
    if (!handle || !handle->strA)
        return NAME_UNNAMED;
    uint32_t number = (uint32_t)PEEK(handle->extra1);
    if (!number) {
        number = name_intern(handle->strA, strlen(handle->strA));
        POKE(((__itt_string_handle *)handle)->extra1, (int)number);
    }
    return number;
}
