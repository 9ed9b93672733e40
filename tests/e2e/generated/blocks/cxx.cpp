/* C++ threads and exceptions. */
#include "support.h"

#include <stdexcept>
#include <thread>

namespace
{

constexpr int EXTRA_THROWS = 200; /* so that samples land in the unwinder */

struct at_end_of_scope {
    body_fn body;
    explicit at_end_of_scope(body_fn last) : body(last)
    {
    }
    ~at_end_of_scope()
    {
        if (body)
            body();
    }
};

__attribute__((noinline)) void throw_after(body_fn before, body_fn while_unwinding)
{
    at_end_of_scope guard(while_unwinding);
    if (before)
        before();
    throw std::runtime_error("planned");
}

} // namespace

void with_exception(enum throwing when, body_fn body)
{
    int caught = 0;
    for (int left = EXTRA_THROWS; left >= 0; left--) {
        body_fn now = left == 0 ? body : nullptr;
        try {
            throw_after(when == BEFORE_THROW ? now : nullptr,
                        when == WHILE_UNWINDING ? now : nullptr);
        } catch (const std::runtime_error &) {
            caught++;
            if (now && when == WHILE_CAUGHT)
                now();
        }
    }
    say("exceptions caught", caught);
}

void in_std_thread(body_fn body)
{
    std::thread(body).join();
    say("std::thread joined", 1);
}
