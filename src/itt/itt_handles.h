/* ITT's domains and string handles. Each copy of Intel's library makes its own before it finds us,
 * so one name can have several; all get the name's number, in the field kept for the collector. */
#ifndef HPCPROF_ITT_HANDLES_H
#define HPCPROF_ITT_HANDLES_H

#include "src/itt/include/ittnotify.h"
#include "src/runtime/base/names.h"

/* The number of a domain that is not recorded. */
enum { DOMAIN_HIDDEN = NAMES_MAX };

__itt_domain *handles_create_domain(const char *name);
__itt_string_handle *handles_create_string(const char *name);

uint32_t handles_domain_number(const __itt_domain *domain);
uint32_t handles_string_number(const __itt_string_handle *handle);

#endif
