#include "src/runtime/base/owner.h"

#include <unistd.h>

static pid_t owner;

pid_t owner_claim(void)
{
    owner = getpid();
    return owner;
}

bool owner_is_caller(void)
{
    return owner && getpid() == owner;
}
