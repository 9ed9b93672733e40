/* A preload that puts node2's date 100 s ahead, which a time namespace cannot do. */
#include <dlfcn.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>

int clock_gettime(clockid_t clock, struct timespec *time)
{
    static int (*next)(clockid_t, struct timespec *);
    static int shift;
    if (!next) {
        struct utsname host;
        shift = uname(&host) == 0 && strcmp(host.nodename, "node2") == 0 ? 100 : 0;
        next = (int (*)(clockid_t, struct timespec *))dlsym(RTLD_NEXT, "clock_gettime");
    }
    int result = next(clock, time);
    time->tv_sec += clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE ? shift : 0;
    return result;
}
