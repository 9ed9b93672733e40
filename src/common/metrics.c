#include "src/common/metrics.h"

#include <ctype.h>
#include <stdio.h>
#include <strings.h>

/* Intel has presets by precision, which take four counters each; AMD has one for all. */
#define ALL_PRECISIONS "( PAPI_DP_OPS + PAPI_SP_OPS )"
#define INTEL_SCALAR "FP_ARITH:SCALAR_DOUBLE"

const struct metric metrics[] = {
    {"core_utilisation",
     "cpu",
     "ratio",
     "The share of the job's cores that did work; spinning in MPI or OpenMP is not work.",
     {"working / ( cores * elapsed )"}},
    {"ipc",
     "cpu",
     "instructions/cycle",
     "Instructions completed in each cycle; under 1 usually means waiting for memory.",
     {"PAPI_TOT_INS / PAPI_TOT_CYC"}},
    {"clock_rate",
     "cpu",
     "GHz",
     "The cores' mean clock while they worked in user mode.",
     {"PAPI_TOT_CYC / working-time / 1e9"}},
    {"gflops",
     "flops",
     "GFLOP/s",
     "Floating-point operations a second, over all ranks.",
     {"PAPI_FP_OPS / elapsed / 1e9", ALL_PRECISIONS " / elapsed / 1e9",
      "PAPI_DP_OPS / elapsed / 1e9"}},
    {"stall_share",
     "stalls",
     "ratio",
     "The share of cycles in which the core was stalled, mostly on memory.",
     {"PAPI_RES_STL / PAPI_TOT_CYC", "CYCLE_ACTIVITY:STALLS_TOTAL / PAPI_TOT_CYC",
      "PAPI_STL_ICY / PAPI_TOT_CYC"}},
    {"memory_traffic",
     "memory",
     "GB/s",
     "An estimate: a 64-byte line for each miss in the last cache. Prefetches and write-backs add "
     "to it.",
     {"64 * PAPI_L3_TCM / elapsed / 1e9", "64 * perf::CACHE-MISSES / elapsed / 1e9"},
     .is_estimate = true},
    {"arithmetic_intensity",
     "memory",
     "FLOP/byte",
     "An estimate: operations for each byte of memory traffic; under about 1, memory sets the "
     "speed.",
     {"PAPI_FP_OPS / ( 64 * PAPI_L3_TCM )", "PAPI_DP_OPS / ( 64 * PAPI_L3_TCM )",
      "PAPI_FP_OPS / ( 64 * perf::CACHE-MISSES )"},
     .is_estimate = true},
    {"cache_miss_rate",
     "cache",
     "ratio",
     "The share of accesses to the last cache that missed it.",
     {"PAPI_L3_TCM / PAPI_L3_TCA", "perf::CACHE-MISSES / perf::CACHE-REFERENCES",
      "PAPI_L2_TCM / PAPI_L2_TCA"}},
    {"branch_miss_rate",
     "branch",
     "ratio",
     "The share of branches that were mispredicted.",
     {"PAPI_BR_MSP / PAPI_BR_INS", "PAPI_BR_MSP / PAPI_BR_CN"}},
    {"vectorised_share",
     "flops",
     "ratio",
     "The share of floating-point work done by vector instructions.",
     {"1 - " INTEL_SCALAR " / PAPI_DP_OPS", "PAPI_VEC_INS / PAPI_FP_INS"}},
    {"memory_bound_share",
     "stalls",
     "ratio",
     "The share of cycles stalled with a load waiting beyond the first cache.",
     {"PAPI_MEM_SCY / PAPI_TOT_CYC", "CYCLE_ACTIVITY:STALLS_L1D_MISS / PAPI_TOT_CYC",
      "MEMORY_ACTIVITY:STALLS_L1D_MISS / PAPI_TOT_CYC"}},
    {"l1_misses",
     "cache",
     "per 1000 instructions",
     "Misses in the first data cache.",
     {"1000 * PAPI_L1_DCM / PAPI_TOT_INS"}},
    {0},
};

bool metric_next_word(const char **formula, char word[METRIC_WORD_MAX])
{
    *formula += strspn(*formula, " ");
    int length = (int)strcspn(*formula, " ");
    snprintf(word, METRIC_WORD_MAX, "%.*s", length, *formula);
    *formula += length;
    return length > 0;
}

bool metric_next_event(const char **formula, char word[METRIC_WORD_MAX])
{
    while (metric_next_word(formula, word))
        if (isupper((unsigned char)*word) || strstr(word, "::"))
            return true;
    return false;
}

bool metric_is_in(const struct metric *metric, const char *name)
{
    return !strcasecmp(name, metric->group) || !strcasecmp(name, metric->name) ||
           !strcasecmp(name, "all");
}
