#include "reports/base/amounts.h"

#include "reports/base/intern.h"

/* To three digits, these are the least amounts that are printed as 1 and as 100. */
#define ROUNDS_TO_ONE 0.9995
#define ROUNDS_TO_HUNDRED 99.5

const char *format_duration(double seconds)
{
    if (seconds >= ROUNDS_TO_HUNDRED)
        return intern_format("%.0f s", seconds);
    if (seconds >= ROUNDS_TO_ONE || seconds == 0)
        return intern_format("%.3g s", seconds);
    double ms = seconds * 1e3, us = seconds * 1e6;
    return ms >= ROUNDS_TO_ONE ? intern_format("%.3g ms", ms) : intern_format("%.3g us", us);
}

const char *format_bytes(double bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    size_t unit = 0;
    for (; bytes >= 1024 && unit + 1 < COUNT_OF(units); unit++)
        bytes /= 1024;
    return intern_format("%.*f %s", unit ? 1 : 0, bytes, units[unit]);
}
