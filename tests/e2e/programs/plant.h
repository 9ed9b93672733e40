/* Shared by the test programs: planted delays that report how long they really took, and a choice
 * of scenario by the first argument. */
#ifndef HPCPROF_TESTS_PLANT_H
#define HPCPROF_TESTS_PLANT_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static int rank;

#define CHECK(condition)                                            \
    do {                                                            \
        if (!(condition)) {                                         \
            fprintf(stderr, "line %d: %s\n", __LINE__, #condition); \
            exit(99);                                               \
        }                                                           \
    } while (0)

static inline double seconds_on(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static inline double now(void)
{
    return seconds_on(CLOCK_MONOTONIC);
}

static inline double spin(double seconds)
{
    double start = now(), end;
    while ((end = now()) < start + seconds)
        continue;
    return end - start;
}

static inline double nap(double seconds)
{
    double start = now();
    CHECK(usleep((useconds_t)(seconds * 1e6)) == 0);
    return now() - start;
}

static inline void truth(const char *name, double value)
{
    printf("truth %d %s %.9f\n", rank, name, value);
    fflush(stdout);
}

struct scenario {
    const char *name;
    void (*run)(void);
};

#define SCENARIO(function)  \
    {                       \
#function, function \
    }

static inline void run_scenario(const struct scenario *scenarios, size_t count, const char *name)
{
    size_t i = 0;
    while (name && i < count && strcmp(scenarios[i].name, name) != 0)
        i++;
    CHECK(name && i < count);
    scenarios[i].run();
}

#define RUN_SCENARIO(scenarios, name) \
    run_scenario(scenarios, sizeof(scenarios) / sizeof *(scenarios), name)

#endif
