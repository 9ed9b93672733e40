#include "src/runtime/base/unwind/dry_run.h"

#include "src/runtime/base/unwind/instructions.h"

enum { PATHS_TRIED_MAX = 4, VISITS_MAX = 6, BRANCH_SLOT_BITS = 8 };

/* How often each conditional branch has been met, by a hash of its address. A dry run knows no
 * flags, so this is what chooses its way. The counts outlast a path that fails, so the next path
 * takes other turns. Branches that share a slot cost at worst an attempt. */
struct branch_visits {
    uint8_t counts[1 << BRANCH_SLOT_BITS];
};

uintptr_t dry_run_load(struct dry_run *run, uintptr_t address)
{
    for (size_t i = 0; i < run->store_count; i++)
        if (run->stores[i].address == address)
            return run->stores[i].value;
    uintptr_t value;
    return mapping_copy(run->checked, &value, address, sizeof value) ? value : NOT_KNOWN;
}

void dry_run_store(struct dry_run *run, uintptr_t address, uintptr_t value)
{
    if (address == NOT_KNOWN)
        return;
    size_t slot = 0;
    while (slot < run->store_count && run->stores[slot].address != address)
        slot++;
    if (slot == STORES_KEPT)
        return;
    if (slot == run->store_count)
        run->store_count++;
    run->stores[slot].address = address;
    run->stores[slot].value = value;
}

/* Which way to go at a branch. Ahead is the short way out of a function; a branch that is met again
 * has led into a loop or a dead end, and goes the other way. False if the path goes in circles. */
static bool choose_way(struct processor *processor, uintptr_t target, struct branch_visits *visits)
{
    uint8_t *count = &visits->counts[hash_to_bits(processor->pc, BRANCH_SLOT_BITS)];
    bool wants_farther_way = *count % 2 == 0;
    bool target_is_farther = target > processor->pc;
    if (wants_farther_way == target_is_farther)
        processor->pc = target;
    return ++*count <= VISITS_MAX;
}

/* Whether the return that has just been applied is the function's own.
 *
 * A function that calls has a frame to give up, so it returns with its stack pointer above where it
 * was at any call. If not, the call was one that never returns, such as abort(), and the path has
 * strayed into the function that comes next. */
static bool is_true_return(struct dry_run *run, uintptr_t sp_at_return,
                           uintptr_t highest_sp_at_call)
{
    return sp_at_return > highest_sp_at_call &&
           run->processor.registers[REGISTER_SP] != NOT_KNOWN &&
           call_before(run->processor.pc, run->checked) != CALL_NONE;
}

static bool follow_path(struct dry_run *run, bool is_in_call, struct branch_visits *visits,
                        size_t *budget)
{
    struct processor *processor = &run->processor;
    uintptr_t highest_sp_at_call = is_in_call ? processor->registers[REGISTER_SP] : 0;
    while (*budget > 0) {
        --*budget;
        uintptr_t sp = processor->registers[REGISTER_SP];
        uintptr_t target = 0;
        enum flow flow = instruction_apply(run, &target);
        if (flow == FLOW_RETURN)
            return is_true_return(run, sp, highest_sp_at_call);
        if (flow == FLOW_CALL)
            highest_sp_at_call = LARGER(highest_sp_at_call, sp);
        if (flow == FLOW_UNKNOWN)
            return false;
        if (flow == FLOW_BRANCH && !choose_way(processor, target, visits))
            return false;
    }
    return false;
}

bool dry_run_to_caller(struct processor *processor, bool is_in_call, struct checked_pages *checked,
                       size_t *budget)
{
    struct branch_visits visits = {0};
    for (int path = 0; path < PATHS_TRIED_MAX; path++) {
        struct dry_run run = {.processor = *processor, .checked = checked};
        if (follow_path(&run, is_in_call, &visits, budget)) {
            *processor = run.processor;
            return true;
        }
    }
    return false;
}
