// Everything that has hung or crashed a sampler, from several threads at once.
#include <atomic>
#include <dlfcn.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdexcept>
#include <string>
#include <sys/time.h>
#include <sys/wait.h>
#include <vector>

#include "plant.h"

static std::atomic<long> own_signals;
static double deadline;
static const char *library_path;

static __attribute__((noinline)) long recurse(long depth, bool throws)
{
    volatile long kept = depth;
    if (depth == 0 && throws)
        throw std::runtime_error("thrown");
    return depth ? recurse(depth - 1, throws) + kept : 0;
}

static void throw_and_catch()
{
    try {
        recurse(20, true);
        CHECK(false);
    } catch (const std::runtime_error &) {
    }
}

static void open_library()
{
    void *library = dlopen(library_path, RTLD_NOW);
    CHECK(library && dlclose(library) == 0);
}

static void allocate()
{
    std::vector<std::string> texts;
    for (size_t size = 1; size < 300000; size *= 2)
        texts.emplace_back(size, 'x');
}

static void start_children()
{
    int status = 0;
    pid_t child = fork();
    if (child == 0) {
        execlp("true", "true", nullptr);
        _exit(1);
    }
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    CHECK(system("exit 3") == 3 << 8); // NOLINT(cert-env33-c): it is what is being tested
}

static void sleep_unbroken()
{
    timespec time = {0, 200000};
    CHECK(poll(nullptr, 0, 1) == 0 && nanosleep(&time, nullptr) == 0);
    spin(0.0001);
}

static void go_deep()
{
    CHECK(recurse(10000, false) == 10000L * 10001 / 2);
}

static void block_own_signal(int how)
{
    sigset_t own;
    sigemptyset(&own);
    sigaddset(&own, SIGPROF);
    pthread_sigmask(how, &own, nullptr);
}

static void *repeat(void *deed)
{
    do
        reinterpret_cast<void (*)()>(deed)();
    while (now() < deadline);
    return nullptr;
}

int main(int argc, char **argv)
{
    library_path = argv[1];
    deadline = now() + 0.2;
    signal(SIGPROF, [](int) { own_signals++; });
    itimerval timer = {{0, 1000}, {0, 1000}};
    // Only the main thread takes the program's own signal, which may interrupt calls.
    block_own_signal(SIG_BLOCK);
    std::vector<pthread_t> threads;
    for (auto deed :
         {throw_and_catch, open_library, allocate, start_children, sleep_unbroken, go_deep}) {
        pthread_attr_t attributes;
        pthread_attr_init(&attributes);
        pthread_attr_setstacksize(&attributes, deed == go_deep          ? 1 << 20
                                               : deed == start_children ? 1 << 16
                                                                        : PTHREAD_STACK_MIN);
        threads.emplace_back();
        CHECK(pthread_create(&threads.back(), &attributes, repeat,
                             reinterpret_cast<void *>(deed)) == 0);
    }
    block_own_signal(SIG_UNBLOCK);
    setitimer(ITIMER_PROF, &timer, nullptr);
    while (!own_signals || now() < deadline)
        throw_and_catch();
    for (pthread_t thread : threads)
        pthread_join(thread, nullptr);
    timer = {};
    setitimer(ITIMER_PROF, &timer, nullptr);
    execlp("echo", "echo", "unharmed", nullptr);
    return 1;
}
