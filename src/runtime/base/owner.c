#include "src/runtime/base/owner.h"

#include <unistd.h>

static pid_t owner;

void owner_claim(void)
{
    owner = getpid();
}

bool owner_is_caller(void)
{
    return owner && getpid() == owner;
}
