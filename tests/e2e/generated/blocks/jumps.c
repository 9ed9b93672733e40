/* Control that leaves the usual stack or the executable. */
#include "support.h"

#include <dlfcn.h>
#include <setjmp.h>
#include <ucontext.h>

__attribute__((noinline)) static void run_then_jump(body_fn body, sigjmp_buf target)
{
    body();
    change_mask(SIG_BLOCK, SIGURG);
    work(1);
    siglongjmp(target, 1);
}

void before_jump(int saves_mask, body_fn body)
{
    sigjmp_buf target;
    sigset_t mask = change_mask(SIG_BLOCK, PROCESS_SIGNAL);
    if (sigsetjmp(target, saves_mask) == 0)
        run_then_jump(body, target);
    work(1);
    show_mask();
    restore_mask(&mask);
}

void in_coroutine(int bytes, body_fn body)
{
    ucontext_t caller, coroutine;
    CHECK(getcontext(&coroutine) == 0);
    coroutine.uc_stack = (stack_t){.ss_sp = map_stack(bytes), .ss_size = bytes};
    coroutine.uc_link = &caller;
    makecontext(&coroutine, body, 0);
    CHECK(swapcontext(&caller, &coroutine) == 0);
    unmap_stack(coroutine.uc_stack.ss_sp, bytes);
    say("back from a coroutine with bytes", bytes);
}

/* Found by the executable's run path, which is lost if dlopen() sees another caller. */
void *open_library(void)
{
    void *library = dlopen("libplugin.so", RTLD_NOW);
    CHECK(library);
    return library;
}

void in_library(body_fn body)
{
    void *library = open_library();
    void (*call_back)(body_fn) = (void (*)(body_fn))dlsym(library, "call_back");
    CHECK(call_back);
    call_back(body);
    CHECK(dlclose(library) == 0);
    say("dlerror has something to say", dlerror() != NULL);
}
