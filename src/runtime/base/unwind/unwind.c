#include "src/runtime/base/unwind/unwind.h"

#include "src/runtime/base/mappings.h"
#include "src/runtime/base/sharing.h"
#include "src/runtime/base/unwind/dry_run.h"
#include "src/runtime/base/valgrind.h"

/* For all the dry runs of a sample; it bounds the handler at about a tenth of a millisecond. */
enum { INSTRUCTIONS_READ_MAX = 4000 };

/* A frame's registers, as far as they are followed. */
struct registers {
    uintptr_t pc, sp, fp;
    uintptr_t cfa;            /* see cfi.h; set once the frame's rule is being applied */
    const ucontext_t *others; /* known only in the innermost frame */
    bool is_exact;            /* interrupted at pc, rather than returning there */
};

/* One sample's way up the stack. */
struct walk {
    struct unwinder *unwinder;
    struct checked_pages checked;
    size_t budget;        /* the instructions that dry runs may still read */
    bool is_in_generated; /* since the last frame with a table, some frame was generated code */
};

/* ---- The interrupted registers, by DWARF's numbers */

#if defined(UNWIND_X86_64)

static uintptr_t context_register(const ucontext_t *context, unsigned number)
{
    static const unsigned char places[] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                           REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                           REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    if (number >= COUNT_OF(places))
        return NOT_KNOWN;
    return (uintptr_t)context->uc_mcontext.gregs[places[number]];
}

static uintptr_t context_pc(const ucontext_t *context)
{
    return (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
}

#else

static uintptr_t context_register(const ucontext_t *context, unsigned number)
{
    if (number < REGISTER_SP)
        return context->uc_mcontext.regs[number];
    return number == REGISTER_SP ? context->uc_mcontext.sp : NOT_KNOWN;
}

static uintptr_t context_pc(const ucontext_t *context)
{
    return context->uc_mcontext.pc;
}

#endif

/* ---- Rules */

/* TSan delays signals, so under it this and its like read a context that is stale. */
__attribute__((no_sanitize_thread)) static uintptr_t
evaluate(struct walk *walk, const struct registers *registers, struct location location)
{
    uintptr_t base = NOT_KNOWN;
    if (location.base == BASE_CFA)
        base = registers->cfa;
    else if (location.base == REGISTER_SP)
        base = registers->sp;
    else if (location.base == REGISTER_FP)
        base = registers->fp;
    else if (registers->others)
        base = context_register(registers->others, location.base);
    if (base == NOT_KNOWN)
        return NOT_KNOWN;

    uintptr_t address = base + (uintptr_t)(intptr_t)location.offset;
    if (!location.is_loaded)
        return address;
    uintptr_t word;
    if (address % sizeof word != 0 || !mapping_copy(&walk->checked, &word, address, sizeof word))
        return NOT_KNOWN;
    return word;
}

static bool has_rule(const struct cached_rule *cached)
{
    return cached->rule.cfa.base != BASE_UNKNOWN;
}

static bool is_outermost(const struct cached_rule *cached)
{
    return cached->rule.ra.base == BASE_UNDEFINED;
}

static struct cached_rule *rule_at(struct walk *walk, const struct registers *registers)
{
    /* A call may be a function's last instruction, so its rule is that of the byte before. */
    uintptr_t address = registers->is_exact ? registers->pc : registers->pc - 1;
    struct cached_rule *cached = &walk->unwinder->cache[hash_to_bits(address, RULE_SLOT_BITS)];
    if (cached->address == address)
        return cached;

    bool is_settled;
    cached->module = module_at_in_handler(address, &is_settled);
    if (!cached->module || !cfi_find_rule(cached->module->frame_table, address, &cached->rule))
        cached->rule = (struct step_rule){.cfa.base = BASE_UNKNOWN};
    /* The kernel and the C library plant these return addresses, with no call before them. */
    cached->can_be_returned_to = cached->rule.cfa.is_signal_frame || is_outermost(cached);
    cached->address = is_settled ? address : NOT_KNOWN;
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

/* ---- Three ways to step from a frame to its caller */

/* A caller's frame lies above its callee's, which is what ends a walk through a stack that loops.
 * Only the innermost function may have no frame at all. */
static bool climbs(const struct registers *registers, uintptr_t caller_sp)
{
    return caller_sp > registers->sp || (caller_sp == registers->sp && registers->others);
}

/* The first choice. Spoils the registers if it fails. */
static bool step_by_rule(struct walk *walk, struct registers *registers,
                         const struct step_rule *rule)
{
    registers->cfa = evaluate(walk, registers, rule->cfa);
    bool may_change_stacks = rule->cfa.is_signal_frame;
    if (registers->cfa == NOT_KNOWN || !(climbs(registers, registers->cfa) || may_change_stacks))
        return false;

    struct location ra = rule->ra;
    if (ra.base == BASE_UNCHANGED) /* still in AArch64's link register */
        ra = (struct location){.base = REGISTER_RA};
    uintptr_t pc = evaluate(walk, registers, ra) & ADDRESS_BITS;
    uintptr_t fp = registers->fp;
    if (rule->fp.base != BASE_UNCHANGED)
        fp = evaluate(walk, registers, rule->fp);
    *registers = (struct registers){
        .pc = pc, .sp = registers->cfa, .fp = fp, .is_exact = rule->cfa.is_signal_frame};
    return pc != NOT_KNOWN;
}

/* Not inlined, so that a walk by rules alone has no `struct processor` on the signal's stack. */
__attribute__((no_sanitize_thread, noinline)) static bool
step_by_dry_run(struct walk *walk, struct registers *registers)
{
    struct processor processor = {.pc = registers->pc};
    if (registers->others)
        for (unsigned number = 0; number < REGISTER_COUNT; number++)
            processor.registers[number] = context_register(registers->others, number);
    processor.registers[REGISTER_SP] = registers->sp;
    processor.registers[REGISTER_FP] = registers->fp;

    bool is_in_call = !registers->is_exact;
    if (!dry_run_to_caller(&processor, is_in_call, &walk->checked, &walk->budget) ||
        !climbs(registers, processor.registers[REGISTER_SP]))
        return false;
    *registers = (struct registers){.pc = processor.pc,
                                    .sp = processor.registers[REGISTER_SP],
                                    .fp = processor.registers[REGISTER_FP]};
    return true;
}

/* Code that keeps no frame pointer leaves an outer function's in the register, and following that
 * would skip a caller. So a caller that was found that way is believed in only two cases. */
static bool is_credible_caller(struct walk *walk, const struct registers *caller)
{
    enum call_kind call = call_before(caller->pc, &walk->checked);
    /* On the way out of generated code, which compiled code enters through a pointer. */
    if (has_rule(rule_at(walk, caller)))
        return walk->is_in_generated && call == CALL_INDIRECT;
    /* Within a runtime for generated code, whose own helpers have no tables either. Interpreters
     * make up their return addresses, with no call. */
    return walk->is_in_generated || call != CALL_NONE;
}

static bool step_by_frame_pointer(struct walk *walk, struct registers *registers)
{
    /* What a frame pointer points to, on both processors. */
    struct {
        uintptr_t caller_fp, return_address;
    } record;
    bool is_in_frame = registers->fp - registers->sp <= FRAME_BYTES_MAX;
    if (!is_in_frame || registers->fp % sizeof(uintptr_t) != 0 ||
        !mapping_copy(&walk->checked, &record, registers->fp, sizeof record))
        return false;

    struct registers caller = {.pc = record.return_address & ADDRESS_BITS,
                               .sp = registers->fp + sizeof record,
                               .fp = record.caller_fp};
    uintptr_t code;
    bool has_code = mapping_copy(&walk->checked, &code, caller.pc - sizeof code, sizeof code);
    if (!has_code || !is_credible_caller(walk, &caller))
        return false;
    *registers = caller;
    walk->is_in_generated = true;
    return true;
}

/* Generated code that has made a call has a frame pointer as a rule, and trying that is cheap. The
 * innermost function may have no frame yet, or none any more, so there the dry run comes first. */
static bool step_without_rule(struct walk *walk, struct registers *registers)
{
    if (walk->is_in_generated && !registers->is_exact)
        return step_by_frame_pointer(walk, registers) || step_by_dry_run(walk, registers);
    return step_by_dry_run(walk, registers) || step_by_frame_pointer(walk, registers);
}

/* Moves the registers to the caller and returns its rule, or NULL. */
static const struct cached_rule *step(struct walk *walk, struct registers *registers,
                                      const struct cached_rule *cached)
{
    const struct registers callee = *registers;
    bool is_generated = !cached->module; /* read now: the caller's rule may take the same slot */
    if (step_by_rule(walk, registers, &cached->rule)) {
        const struct cached_rule *of_caller = rule_of_caller(walk, registers);
        if (of_caller) {
            walk->is_in_generated = false;
            return of_caller;
        }
    }
    *registers = callee;
    if (is_generated)
        walk->is_in_generated = true;
    return step_without_rule(walk, registers) ? rule_at(walk, registers) : NULL;
}

/* ---- The walk */

/* Fills in the frames from `depth` outwards. */
static void walk_from(struct walk *walk, size_t depth, struct registers registers)
{
    struct unwinder *unwinder = walk->unwinder;
    const struct cached_rule *cached = rule_at(walk, &registers);
    do {
        unwinder->frames[depth++] = (struct stack_frame){.module = cached->module,
                                                         .address = registers.pc,
                                                         .stack_pointer = registers.sp,
                                                         .is_exact = registers.is_exact};
        unwinder->reached_top = is_outermost(cached);
        if (unwinder->reached_top || depth == STACK_DEPTH_MAX)
            break;
        cached = step(walk, &registers, cached);
    } while (cached);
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
    if (!has_rule(rule_at(walk, innermost)) || !step_by_dry_run(walk, &caller))
        return;
    bool agrees_with_rule = caller.sp == unwinder->frames[1].stack_pointer;
    if (agrees_with_rule)
        return;
    walk_from(walk, 1, caller);
    if (!unwinder->reached_top) /* no better, so the table's answer is put back */
        walk_from(walk, 0, *innermost);
}

static void forget_unloaded_code(struct unwinder *unwinder)
{
    uint64_t unloads = ACQUIRE(module_unloads);
    if (unloads != unwinder->unloads)
        memset(unwinder->cache, 0, sizeof unwinder->cache);
    unwinder->unloads = unloads;
}

void unwind(struct unwinder *unwinder, const ucontext_t *context)
{
    forget_unloaded_code(unwinder);

    /* Registers and frames may hold anything, and a wrong step may read anywhere. */
    valgrind_mute();
    valgrind_mark_defined(&context->uc_mcontext, sizeof context->uc_mcontext);
    struct walk walk = {.unwinder = unwinder, .budget = INSTRUCTIONS_READ_MAX};
    const struct registers innermost = {.pc = context_pc(context),
                                        .sp = context_register(context, REGISTER_SP),
                                        .fp = context_register(context, REGISTER_FP),
                                        .others = context,
                                        .is_exact = true};
    check_default_rule(&walk, &innermost);
    walk_from(&walk, 0, innermost);
    bool broke_off = !unwinder->reached_top && unwinder->depth < STACK_DEPTH_MAX;
    if (broke_off && unwinder->depth > 1)
        doubt_innermost_rule(&walk, &innermost);
    valgrind_unmute();
}
