#include "reports/symbols/function_names.h"

#include "reports/base/intern.h"
#include "reports/base/memory.h"

#include <libiberty/demangle.h>

const char *function_name(const char *symbol)
{
    char *name = xstrndup(symbol, strcspn(symbol, "@"));
    /* An OpenMP body is worth telling from its function; other clones are not. */
    char *clone = *name ? strchr(name + 1, '.') : NULL;
    const char *outlined = clone && starts_with(clone, "._omp_fn") ? " [OpenMP]" : "";
    if (clone && *name != '.')
        *clone = '\0';

    char *demangled = cplus_demangle(name, DMGL_ANSI | DMGL_GNU_V3);
    const char *procedure = starts_with(name, "__") ? strstr(name + 2, "_MOD_") : NULL, *readable;
    if (!demangled && procedure)
        readable = intern_format("%.*s::%s%s", (int)(procedure - name - 2), name + 2,
                                 procedure + strlen("_MOD_"), outlined);
    else
        readable = intern_format("%s%s", demangled ? demangled : name, outlined);
    free(demangled);
    free(name);
    return readable;
}
