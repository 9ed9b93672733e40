#include "src/runtime/base/next.h"

#include "src/runtime/base/modules.h"

void *next_module_with(const char *name)
{
    char path[PATH_MAX];
    for (size_t position = 1; module_name_at(position, path); position++) {
        void *module = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
        void *symbol = module ? dlsym(module, name) : NULL;
        if (symbol && !module_is_ours((uintptr_t)symbol))
            return module;
        if (module)
            dlclose(module);
    }
    return NULL;
}

void *next_in_any_module(const char *name)
{
    void *module = next_module_with(name);
    return module ? dlsym(module, name) : NULL;
}
