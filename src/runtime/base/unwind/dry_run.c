#include "src/runtime/base/unwind/dry_run.h"

#include "src/runtime/base/unwind/instructions.h"

enum { BRANCH_SLOT_BITS = 8, VISITS_MAX = 6, ATTEMPTS = 4 };

uintptr_t dry_run_load(struct dry_run *run, uintptr_t address)
{
    for (size_t i = 0; i < run->store_count; i++)
        if (run->stores[i].address == address)
            return run->stores[i].value;
    uintptr_t value;
    return mapping_copy(run->checked, &value, address, sizeof value) ? value : 0;
}

void dry_run_store(struct dry_run *run, uintptr_t address, uintptr_t value)
{
    size_t at = 0;
    while (at < run->store_count && run->stores[at].address != address)
        at++;
    if (!address || at == STORES_KEPT)
        return;
    run->stores[at].address = address;
    run->stores[at].value = value;
    run->store_count = LARGER(run->store_count, at + 1);
}

/* Which way to go at a branch. Ahead is the short way out of a function; a branch that is met again
 * has led into a loop or a dead end, and goes the other way. False if the path goes in circles. */
static bool choose_way(struct processor *processor, uintptr_t target, uint8_t *visits)
{
    uint8_t *seen =
        &visits[processor->pc * UINT64_C(0x9e3779b97f4a7c15) >> (64 - BRANCH_SLOT_BITS)];
    if ((target > processor->pc) == (*seen % 2 == 0))
        processor->pc = target;
    return ++*seen <= VISITS_MAX;
}

static bool follow_path(struct dry_run *run, bool is_in_call, uint8_t *visits, size_t *budget)
{
    struct processor *processor = &run->processor;
    uintptr_t highest_call = is_in_call ? processor->registers[REGISTER_SP] : 0;
    while (*budget) {
        --*budget;
        uintptr_t target = 0, sp = processor->registers[REGISTER_SP];
        enum flow flow = instruction_apply(run, &target);
        /* A function that calls has a frame to give up. If this one has not, the call was one that
         * never returns, and the path has strayed into the function that comes next. */
        if (flow == FLOW_RETURN)
            return sp > highest_call && processor->registers[REGISTER_SP] &&
                   call_before(processor->pc, run->checked) != CALL_NONE;
        if (flow == FLOW_CALL)
            highest_call = LARGER(highest_call, sp);
        if (flow == FLOW_UNKNOWN || (flow == FLOW_BRANCH && !choose_way(processor, target, visits)))
            return false;
    }
    return false;
}

bool dry_run_to_caller(struct processor *processor, bool is_in_call, struct checked_pages *checked,
                       size_t *budget)
{
    uint8_t visits[1 << BRANCH_SLOT_BITS] = {0};
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        struct dry_run run = {*processor, checked};
        if (follow_path(&run, is_in_call, visits, budget)) {
            *processor = run.processor;
            return true;
        }
    }
    return false;
}
