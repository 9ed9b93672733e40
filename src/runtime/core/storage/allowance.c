#include "src/runtime/core/storage/allowance.h"

#include <sys/stat.h>
#include <unistd.h>

#include "src/format/run_folder.h"
#include "src/runtime/base/sharing.h"
#include "src/runtime/core/process.h"
#include "src/runtime/core/storage/place.h"

/* In sixteenths of the rank's bytes. */
enum { RANKS_OWN = 4, LAUNCHED_OWN = 1, POOL = 11, SIXTEENTHS = 16 };

/* A byte of the ledger stands for this many, or more where it would otherwise pass its size. */
enum { SMALLEST_UNIT = 64, LEDGER_BYTES_MAX = 1 << 18 };

#define UNLIMITED (UINT64_MAX / SIXTEENTHS)

enum purpose { FOR_RECORD, FOR_STREAM };

/* This process's account, in bytes. */
static struct {
    struct lock lock; /* for claiming */
    uint64_t claimed; /* from the pool */
    uint64_t last_record, streamed;
} account;

void allowance_forget_in_child(void)
{
    account.claimed = account.last_record = account.streamed = 0;
}

static uint64_t rank_bytes(void)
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
    if (rank_bytes() == UNLIMITED)
        return UNLIMITED;
    uint64_t own = 0;
    if (place_is_ranks_file())
        own += RANKS_OWN;
    if (process_flags() & PROCESS_LAUNCHED && process_ending() != ENDED_EXEC)
        own += LAUNCHED_OWN;
    return rank_bytes() * own / SIXTEENTHS + PEEK(account.claimed);
}

static uint64_t unit_bytes(void)
{
    return LARGER(SMALLEST_UNIT, rank_bytes() / LEDGER_BYTES_MAX);
}

/* How much of the pool is open to this process. For a child's record that is half, and a tenth more
 * for each tenfold of CPU time past that of a small step. */
static uint64_t open_percent(enum purpose purpose)
{
    enum { SMALL_STEP_NS = 100000000 };
    enum { FOR_SMALL_STEP = 50, FOR_EACH_TENFOLD = 10, FOR_ANY_STREAM = 88, FOR_ANY_CHILD = 90 };
    if (purpose == FOR_STREAM)
        return FOR_ANY_STREAM;
    if (place_is_main())
        return 100;
    uint64_t percent = FOR_SMALL_STEP;
    for (uint64_t ns = process_cpu_ns(); ns >= SMALL_STEP_NS && percent < FOR_ANY_CHILD; ns /= 10)
        percent += FOR_EACH_TENFOLD;
    return percent;
}

/* In units. Each costs the pool one more byte, that of the ledger itself. */
static uint64_t ledger_limit(enum purpose purpose)
{
    uint64_t pool_bytes = rank_bytes() * POOL / SIXTEENTHS;
    return pool_bytes * open_percent(purpose) / 100 / (unit_bytes() + 1);
}

/* How many units to claim so as to hold `wanted` bytes in all, or else as many as are left. */
static uint64_t units_for(uint64_t wanted, enum purpose purpose, char ledger[PATH_MAX])
{
    struct stat status = {0};
    uint64_t lacking = difference(wanted, held_bytes());
    if (!lacking || !place_beside_rank(RUN_LEDGER_SUFFIX, ledger))
        return 0;
    stat(ledger, &status);
    uint64_t needed = (lacking - 1) / unit_bytes() + 1;
    uint64_t left = difference(ledger_limit(purpose), (uint64_t)status.st_size);
    return SMALLER(needed, left);
}

/* Claims up to `wanted` bytes in all, and returns how many the process may now hold. */
static uint64_t claim(uint64_t wanted, enum purpose purpose)
{
    static char blanks[LEDGER_BYTES_MAX];
    char ledger[PATH_MAX];
    if (!lock_take_within(&account.lock, NS_PER_SECOND))
        return held_bytes();
    uint64_t units = units_for(wanted, purpose, ledger), end;
    if (units && file_add(ledger, blanks, units, &end)) {
        /* What another process has added meanwhile pushes some of these past the limit. */
        uint64_t granted = difference(units, difference(end, ledger_limit(purpose)));
        POKE(account.claimed, account.claimed + granted * unit_bytes());
    }
    lock_release(&account.lock);
    return held_bytes();
}

bool allowance_claim_record(uint64_t bytes)
{
    char ledger[PATH_MAX];
    uint64_t wanted = bytes + PEEK(account.streamed);
    uint64_t possible = held_bytes() + units_for(wanted, FOR_RECORD, ledger) * unit_bytes();
    return possible >= wanted && claim(wanted, FOR_RECORD) >= wanted;
}

void allowance_note_record(uint64_t bytes)
{
    POKE(account.last_record, bytes);
}

/* Room for a record of the usual size, or for the last one and some growth; and twice that, since a
 * record is on disk twice while it is being replaced. */
static uint64_t reserve_for_records(void)
{
    enum { USUAL_RECORD_BYTES = 64 * 1024, GROWTH_PART = 4 };
    enum { MAIN_RECORDS_PART = 50, LARGEST_USUAL_PART = 5 }; /* of the rank's bytes, as divisors */
    uint64_t usual = USUAL_RECORD_BYTES, last = PEEK(account.last_record);
    if (place_is_main())
        usual = LARGER(usual, rank_bytes() / MAIN_RECORDS_PART);
    usual = SMALLER(usual, rank_bytes() / LARGEST_USUAL_PART);
    return 2 * LARGER(usual, last + last / GROWTH_PART);
}

/* A stream claims its bytes as it grows, but a ring buffer divides them beforehand. */
uint64_t allowance_for_streaming(void)
{
    enum { ROOM_TO_GROW = 1 << 20, CHILDS_PART_OF_RING = 16 };
    uint64_t reserve = reserve_for_records(), wanted;
    if (settings.ring_buffer_s <= 0)
        wanted = reserve + PEEK(account.streamed) + ROOM_TO_GROW;
    else
        wanted = place_is_main() ? rank_bytes() : rank_bytes() / CHILDS_PART_OF_RING;
    return difference(claim(wanted, FOR_STREAM), reserve);
}

void allowance_note_streamed(uint64_t bytes)
{
    POKE(account.streamed, bytes);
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
