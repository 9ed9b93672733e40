/* A program that counts an event with PAPI itself. Exits 0 if it could; a second argument lists the
 * PMUs. */
#include <papi.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    int set = PAPI_NULL;
    long long value;
    int counted = PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT &&
                  PAPI_create_eventset(&set) == PAPI_OK &&
                  PAPI_add_named_event(set, argv[1]) == PAPI_OK && PAPI_start(set) == PAPI_OK &&
                  PAPI_stop(set, &value) == PAPI_OK;
    const PAPI_component_info_t *cpu = counted ? PAPI_get_component_info(0) : NULL;
    for (int i = 0; cpu && argc > 2 && i < PAPI_PMU_MAX && cpu->pmu_names[i]; i++)
        puts(cpu->pmu_names[i]);
    PAPI_shutdown();
    return !counted;
}
