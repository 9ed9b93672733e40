#include "src/runtime/core/storage/allowance.h"

#include <sys/stat.h>
#include <unistd.h>

#include "src/format/run_folder.h"
#include "src/runtime/base/sharing.h"
#include "src/runtime/core/process.h"
#include "src/runtime/core/storage/place.h"

/* In sixteenths of the rank's bytes. */
enum { RANKS_OWN = 4, LAUNCHED_OWN = 1, POOL = 11 };

/* A byte of the ledger stands for this many, or more where it would otherwise pass its size. */
enum { SMALLEST_UNIT = 64, LEDGER_BYTES_MAX = 1 << 18 };

#define UNLIMITED (UINT64_MAX / 16)

static struct lock lock;
static uint64_t claimed;

void allowance_forget_in_child(void)
{
    claimed = 0;
}

uint64_t allowance_of_rank(void)
{
    const double megabyte = 1e6, usual_mb = 500;
    double ranks = (double)process_ranks();
    double total_mb =
        settings.data_limit_mb >= 0 ? settings.data_limit_mb : LARGER(usual_mb, ranks);
    return total_mb > 0 ? (uint64_t)(total_mb * megabyte / ranks) : UNLIMITED;
}

/* An image that is being replaced leaves the launched process's bytes to its successor. */
static uint64_t held_bytes(void)
{
    bool is_launched = process_flags() & PROCESS_LAUNCHED && !process_is_being_replaced();
    uint64_t sixteenths =
        (place_is_ranks_file() ? RANKS_OWN : 0) + (is_launched ? LAUNCHED_OWN : 0);
    return allowance_of_rank() == UNLIMITED ? UNLIMITED
                                            : allowance_of_rank() * sixteenths / 16 + PEEK(claimed);
}

static uint64_t unit_bytes(void)
{
    return LARGER(SMALLEST_UNIT, allowance_of_rank() / LEDGER_BYTES_MAX);
}

/* Half, and a tenth more for each tenfold of CPU time past that of a small step. */
static uint64_t open_percent(enum purpose purpose)
{
    enum { SMALL_STEP_NS = 100000000, FOR_SMALL_STEP = 50, FOR_ANY_TRACE = 88, FOR_ANY_CHILD = 90 };
    if (purpose == FOR_TRACE)
        return FOR_ANY_TRACE;
    if (place_is_main())
        return 100;
    uint64_t percent = FOR_SMALL_STEP;
    for (uint64_t ns = process_cpu_ns(); ns >= SMALL_STEP_NS && percent < FOR_ANY_CHILD; ns /= 10)
        percent += 10;
    return percent;
}

/* The ledger's own bytes come out of the pool too. */
static uint64_t ledger_limit(enum purpose purpose)
{
    return allowance_of_rank() * POOL / 16 * open_percent(purpose) / 100 / (unit_bytes() + 1);
}

static uint64_t units_for(uint64_t wanted, enum purpose purpose, char ledger[PATH_MAX])
{
    struct stat status = {0};
    uint64_t lacking = difference(wanted, held_bytes());
    if (!lacking || !place_beside_rank(RUN_LEDGER_SUFFIX, ledger))
        return 0;
    stat(ledger, &status);
    return SMALLER((lacking - 1) / unit_bytes() + 1,
                   difference(ledger_limit(purpose), (uint64_t)status.st_size));
}

uint64_t allowance_possible(uint64_t wanted, enum purpose purpose)
{
    char ledger[PATH_MAX];
    uint64_t possible = held_bytes() + units_for(wanted, purpose, ledger) * unit_bytes();
    return SMALLER(wanted, possible);
}

uint64_t allowance_claim(uint64_t wanted, enum purpose purpose)
{
    static char blanks[LEDGER_BYTES_MAX];
    char ledger[PATH_MAX];
    if (!lock_take_within(&lock, NS_PER_SECOND))
        return held_bytes();
    uint64_t units = units_for(wanted, purpose, ledger), end;
    /* What another process has added meanwhile pushes some of these past the limit. */
    if (units && file_add(ledger, blanks, units, &end))
        POKE(claimed,
             claimed + difference(units, difference(end, ledger_limit(purpose))) * unit_bytes());
    lock_release(&lock);
    return held_bytes();
}

void allowance_note_refusal(void)
{
    char path[PATH_MAX];
    if (place_beside_rank(RUN_REFUSED_SUFFIX, path))
        file_claim(path);
}

bool allowance_was_refused(void)
{
    char path[PATH_MAX];
    return place_beside_rank(RUN_REFUSED_SUFFIX, path) && access(path, F_OK) == 0;
}
