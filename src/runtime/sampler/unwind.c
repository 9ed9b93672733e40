#include "src/runtime/sampler/unwind.h"

#include "src/runtime/base/mappings.h"
#include "src/runtime/base/sharing.h"

struct registers {
    uintptr_t pc, sp, fp, cfa;
    const ucontext_t *others; /* known only in the innermost frame */
    uintptr_t checked_page;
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
#define ADDRESS_BITS UINTPTR_MAX

#elif defined(__aarch64__)

static uintptr_t context_register(const ucontext_t *context, unsigned number)
{
    return number < REGISTER_SP    ? context->uc_mcontext.regs[number]
           : number == REGISTER_SP ? context->uc_mcontext.sp
                                   : 0;
}

#define CONTEXT_PC(context) ((context)->uc_mcontext.pc)
#define ADDRESS_BITS ((UINT64_C(1) << 48) - 1) /* the rest may be a pointer's signature */

#else
#error "hpcprof supports x86-64 and AArch64"
#endif

/* 0 if the value cannot be known. TSan delays signals, so under it this reads stale addresses. */
__attribute__((no_sanitize_thread)) static uintptr_t evaluate(struct registers *registers,
                                                              struct location location)
{
    enum { PAGE = 4096 };
    uintptr_t base = location.base == BASE_CFA      ? registers->cfa
                     : location.base == REGISTER_SP ? registers->sp
                     : location.base == REGISTER_FP ? registers->fp
                     : registers->others ? context_register(registers->others, location.base)
                                         : 0;
    if (!base)
        return 0;
    uintptr_t value = base + (uintptr_t)(intptr_t)location.offset;
    if (!location.is_loaded)
        return value;
    if (value % sizeof value ||
        (value / PAGE != registers->checked_page && !mapping_is_readable(value)))
        return 0;
    registers->checked_page = value / PAGE;
    return *(const uintptr_t *)value;
}

static const struct cached_rule *rule_at(struct unwinder *unwinder, uintptr_t address)
{
    struct cached_rule *cached =
        &unwinder->cache[(address * UINT64_C(0x9e3779b97f4a7c15) >> 40) % RULES_CACHED];
    if (cached->address == address)
        return cached;
    bool is_settled;
    cached->module = module_at_in_handler(address, &is_settled);
    if (!cached->module || !cfi_find_rule(cached->module->frame_table, address, &cached->rule))
        cached->rule = (struct step_rule){.cfa.base = BASE_UNKNOWN};
    cached->address = is_settled ? address : 0;
    return cached;
}

static bool step(struct registers *registers, const struct step_rule *rule)
{
    registers->cfa = evaluate(registers, rule->cfa);
    bool climbs =
        registers->cfa > registers->sp || (registers->others && registers->cfa == registers->sp);
    if (!registers->cfa || !(climbs || rule->cfa.is_signal_frame))
        return false;
    struct location ra =
        rule->ra.base == BASE_UNCHANGED ? (struct location){0, REGISTER_RA} : rule->ra;
    uintptr_t pc = evaluate(registers, ra) & ADDRESS_BITS;
    if (rule->fp.base != BASE_UNCHANGED)
        registers->fp = evaluate(registers, rule->fp);
    registers->pc = pc;
    registers->sp = registers->cfa;
    registers->others = NULL;
    return pc != 0;
}

void unwind(struct unwinder *unwinder, const ucontext_t *context)
{
    uint64_t unloads = ACQUIRE(module_unloads);
    if (unloads != unwinder->unloads)
        memset(unwinder->cache, 0, sizeof unwinder->cache);
    unwinder->unloads = unloads;

    struct registers registers = {CONTEXT_PC(context),
                                  context_register(context, REGISTER_SP),
                                  context_register(context, REGISTER_FP),
                                  0,
                                  context,
                                  0};
    bool is_exact = true;
    unwinder->reached_top = false;
    for (unwinder->depth = 0; unwinder->depth < STACK_DEPTH_MAX;) {
        const struct cached_rule *cached = rule_at(unwinder, registers.pc - !is_exact);
        unwinder->frames[unwinder->depth++] =
            (struct stack_frame){cached->module, registers.pc, registers.sp, is_exact};
        unwinder->reached_top = cached->rule.ra.base == BASE_UNDEFINED;
        if (unwinder->reached_top || !step(&registers, &cached->rule))
            return;
        is_exact = cached->rule.cfa.is_signal_frame;
    }
}
