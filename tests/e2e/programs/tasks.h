/* Shorthand for ITT tasks in one domain. */
#ifndef HPCPROF_TESTS_TASKS_H
#define HPCPROF_TESTS_TASKS_H

#include <ittnotify.h>

#define DOMAIN __itt_domain_create("test")
#define NAME(text) __itt_string_handle_create(text)

static inline void begin(const char *name)
{
    __itt_domain *domain = DOMAIN;
    __itt_task_begin(domain, __itt_null, __itt_null, NAME(name));
}

static inline void end(void)
{
    __itt_domain *domain = DOMAIN;
    __itt_task_end(domain);
}

#endif
