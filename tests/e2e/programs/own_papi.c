/* A program that counts an event with PAPI itself. Exits 0 if it could. */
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
    PAPI_shutdown();
    return !counted;
}
