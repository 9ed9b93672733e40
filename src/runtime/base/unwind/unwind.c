#include "src/runtime/base/unwind/unwind.h"

#include "src/runtime/base/mappings.h"
#include "src/runtime/base/sharing.h"
#include "src/runtime/base/unwind/dry_run.h"
#include "src/runtime/base/valgrind.h"

/* For all the dry runs of a sample; it bounds the handler at about a tenth of a millisecond. */
enum { INSTRUCTIONS_READ_MAX = 4000 };

struct registers {
    uintptr_t pc, sp, fp, cfa;
    const ucontext_t *others; /* known only in the innermost frame */
    bool is_exact;            /* interrupted at pc, rather than returning there */
};

struct walk {
    struct unwinder *unwinder;
    struct checked_pages checked;
    size_t budget;
    bool is_in_generated; /* since the last frame with a table, some frame was generated code */
};

#if defined(__x86_64__)

static uintptr_t context_register(const ucontext_t *context, unsigned number)
{
    static const unsigned char places[] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                           REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                           REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    return number < COUNT_OF(places) ? (uintptr_t)context->uc_mcontext.gregs[places[number]] : 0;
}

#define CONTEXT_PC(context) context_register(context, REGISTER_RA)

#elif defined(__aarch64__)

static uintptr_t context_register(const ucontext_t *context, unsigned number)
{
    return number < REGISTER_SP    ? context->uc_mcontext.regs[number]
           : number == REGISTER_SP ? context->uc_mcontext.sp
                                   : 0;
}

#define CONTEXT_PC(context) ((context)->uc_mcontext.pc)

#else
#error "hpcprof supports x86-64 and AArch64"
#endif

/* 0 if the value cannot be known. TSan delays signals, so under it this reads stale addresses. */
__attribute__((no_sanitize_thread)) static uintptr_t
evaluate(struct walk *walk, const struct registers *registers, struct location location)
{
    uintptr_t base = location.base == BASE_CFA      ? registers->cfa
                     : location.base == REGISTER_SP ? registers->sp
                     : location.base == REGISTER_FP ? registers->fp
                     : registers->others ? context_register(registers->others, location.base)
                                         : 0;
    if (!base)
        return 0;
    uintptr_t value = base + (uintptr_t)(intptr_t)location.offset, word;
    if (!location.is_loaded)
        return value;
    return value % sizeof word == 0 && mapping_copy(&walk->checked, &word, value, sizeof word)
               ? word
               : 0;
}

static struct cached_rule *rule_at(struct walk *walk, const struct registers *registers)
{
    uintptr_t address = registers->pc - !registers->is_exact;
    struct cached_rule *cached =
        &walk->unwinder->cache[(address * UINT64_C(0x9e3779b97f4a7c15) >> 40) % RULES_CACHED];
    if (cached->address == address)
        return cached;
    bool is_settled;
    cached->module = module_at_in_handler(address, &is_settled);
    if (!cached->module || !cfi_find_rule(cached->module->frame_table, address, &cached->rule))
        cached->rule = (struct step_rule){.cfa.base = BASE_UNKNOWN};
    cached->can_be_returned_to =
        cached->rule.cfa.is_signal_frame || cached->rule.ra.base == BASE_UNDEFINED;
    cached->address = is_settled ? address : 0;
    return cached;
}

/* The caller's rule, unless the address is none that a call would return to. */
static const struct cached_rule *rule_of_caller(struct walk *walk, const struct registers *caller)
{
    struct cached_rule *cached = rule_at(walk, caller);
    if (caller->is_exact || cached->can_be_returned_to)
        return cached;
    if (call_before(caller->pc, &walk->checked) == CALL_NONE)
        return NULL;
    cached->can_be_returned_to = cached->module != NULL; /* generated code may change */
    return cached;
}

static bool climbs(const struct registers *registers, uintptr_t caller_sp)
{
    return caller_sp > registers->sp || (registers->others && caller_sp == registers->sp);
}

static bool step_by_rule(struct walk *walk, struct registers *registers,
                         const struct step_rule *rule)
{
    registers->cfa = evaluate(walk, registers, rule->cfa);
    if (!registers->cfa || !(climbs(registers, registers->cfa) || rule->cfa.is_signal_frame))
        return false;
    struct location ra =
        rule->ra.base == BASE_UNCHANGED ? (struct location){0, REGISTER_RA} : rule->ra;
    *registers = (struct registers){
        evaluate(walk, registers, ra) & ADDRESS_BITS, registers->cfa,
        rule->fp.base == BASE_UNCHANGED ? registers->fp : evaluate(walk, registers, rule->fp),
        .is_exact = rule->cfa.is_signal_frame};
    return registers->pc != 0;
}

__attribute__((no_sanitize_thread, noinline)) static bool
step_by_dry_run(struct walk *walk, struct registers *registers)
{
    struct processor processor = {registers->pc};
    for (unsigned number = 0; registers->others && number < REGISTER_COUNT; number++)
        processor.registers[number] = context_register(registers->others, number);
    processor.registers[REGISTER_SP] = registers->sp;
    processor.registers[REGISTER_FP] = registers->fp;
    if (!dry_run_to_caller(&processor, !registers->is_exact, &walk->checked, &walk->budget) ||
        !climbs(registers, processor.registers[REGISTER_SP]))
        return false;
    *registers = (struct registers){processor.pc, processor.registers[REGISTER_SP],
                                    processor.registers[REGISTER_FP]};
    return true;
}

/* Code that keeps no frame pointer leaves an outer function's in the register, and following that
 * would skip a caller. So it is believed only within a runtime for generated code, whose own
 * helpers have no tables either, and on the way out of one: compiled code enters through a pointer.
 */
static bool step_by_frame_pointer(struct walk *walk, struct registers *registers)
{
    enum { FRAME_BYTES_MAX = 1 << 20 };
    uintptr_t record[2], code;
    if (registers->fp - registers->sp > FRAME_BYTES_MAX || registers->fp % sizeof *record ||
        !mapping_copy(&walk->checked, record, registers->fp, sizeof record))
        return false;
    struct registers caller = {record[1] & ADDRESS_BITS, registers->fp + sizeof record, record[0]};
    if (!mapping_copy(&walk->checked, &code, caller.pc - sizeof code, sizeof code))
        return false;
    /* Interpreters make up their return addresses, with no call. */
    enum call_kind call = call_before(caller.pc, &walk->checked);
    bool is_credible = rule_at(walk, &caller)->rule.cfa.base == BASE_UNKNOWN
                           ? walk->is_in_generated || call != CALL_NONE
                           : walk->is_in_generated && call == CALL_INDIRECT;
    if (is_credible) {
        *registers = caller;
        walk->is_in_generated = true;
    }
    return is_credible;
}

/* Moves the registers to the caller and returns its rule, or NULL. */
static const struct cached_rule *step(struct walk *walk, struct registers *registers,
                                      const struct cached_rule *cached)
{
    const struct registers callee = *registers;
    bool is_generated = !cached->module;
    if (step_by_rule(walk, registers, &cached->rule) &&
        (cached = rule_of_caller(walk, registers))) {
        walk->is_in_generated = false;
        return cached;
    }
    *registers = callee;
    walk->is_in_generated |= is_generated;
    /* The innermost function may have no frame yet, or none any more. */
    bool has_frame = walk->is_in_generated && !callee.is_exact;
    return (has_frame && step_by_frame_pointer(walk, registers)) ||
                   step_by_dry_run(walk, registers) ||
                   (!has_frame && step_by_frame_pointer(walk, registers))
               ? rule_at(walk, registers)
               : NULL;
}

/* Fills in the frames from `depth` outwards. */
static void walk_from(struct walk *walk, size_t depth, struct registers registers)
{
    struct unwinder *unwinder = walk->unwinder;
    const struct cached_rule *cached = rule_at(walk, &registers);
    do {
        unwinder->frames[depth++] =
            (struct stack_frame){cached->module, registers.pc, registers.sp, registers.is_exact};
        unwinder->reached_top = cached->rule.ra.base == BASE_UNDEFINED;
    } while (!unwinder->reached_top && depth < STACK_DEPTH_MAX &&
             (cached = step(walk, &registers, cached)));
    unwinder->depth = depth;
}

/* A table that says nothing is right for a leaf that leaves the stack alone, and is also what
 * assembly gets that was given no directives. One dry run for each address tells which. */
static void check_default_rule(struct walk *walk, const struct registers *innermost)
{
    struct cached_rule *cached = rule_at(walk, innermost);
    if (!cached->rule.is_default)
        return;
    cached->rule.is_default = false;
    struct registers caller = *innermost;
    if (step_by_dry_run(walk, &caller) && caller.sp != evaluate(walk, innermost, cached->rule.cfa))
        cached->rule.cfa.base = BASE_UNKNOWN;
}

/* Inline assembly can move the stack pointer behind the table's back, which may then point at a
 * stale return address. The code's own way out is believed if it does lead to the top. */
static void doubt_innermost_rule(struct walk *walk, const struct registers *innermost)
{
    struct unwinder *unwinder = walk->unwinder;
    struct registers caller = *innermost;
    if (rule_at(walk, innermost)->rule.cfa.base == BASE_UNKNOWN ||
        !step_by_dry_run(walk, &caller) || caller.sp == unwinder->frames[1].stack_pointer)
        return;
    walk_from(walk, 1, caller);
    if (!unwinder->reached_top)
        walk_from(walk, 0, *innermost);
}

void unwind(struct unwinder *unwinder, const ucontext_t *context)
{
    uint64_t unloads = ACQUIRE(module_unloads);
    if (unloads != unwinder->unloads)
        memset(unwinder->cache, 0, sizeof unwinder->cache);
    unwinder->unloads = unloads;

    /* Registers and frames may hold anything, and a wrong step may read anywhere. */
    valgrind_mute();
    valgrind_mark_defined(&context->uc_mcontext, sizeof context->uc_mcontext);
    struct walk walk = {unwinder, .budget = INSTRUCTIONS_READ_MAX};
    const struct registers innermost = {CONTEXT_PC(context),
                                        context_register(context, REGISTER_SP),
                                        context_register(context, REGISTER_FP),
                                        0,
                                        context,
                                        true};
    check_default_rule(&walk, &innermost);
    walk_from(&walk, 0, innermost);
    if (!unwinder->reached_top && unwinder->depth > 1 && unwinder->depth < STACK_DEPTH_MAX)
        doubt_innermost_rule(&walk, &innermost);
    valgrind_unmute();
}
