/* Walks of synthetic stacks. A test adds functions, has them call each other as their prologues
 * would, and then compares the walk with the calls that it made. */
#include "src/runtime/base/unwind/unwind.h"
#include "tests/unit/synthetic_process.h"

/* EPILOGUE drops two words, loads the frame pointer and returns. No dry run gets past TRAP. */
#if defined(__x86_64__)
#define DIRECT_CALL STRING("\xe8\x00\x01\x00\x00")
#define INDIRECT_CALL STRING("\xff\xd0")
#define EPILOGUE STRING("\x48\x83\xc4\x10\x5d\xc3")
#define TRAP STRING("\xcc\xcc\xcc\xcc\xcc\xcc\xcc\xcc")
#else
#define DIRECT_CALL ARRAY_OF(uint32_t, 0x94000040)
#define INDIRECT_CALL ARRAY_OF(uint32_t, 0xd63f0020)
#define EPILOGUE ARRAY_OF(uint32_t, 0x910043ff, 0xa8c17bfd, 0xd65f03c0)
#define TRAP ARRAY_OF(uint32_t, 0xd4200000, 0xd4200000)
#endif

enum { EPILOGUE_LOCALS = 2, LOCALS_MAX = 100, SPARE_REGISTER = 5, CALLS_MAX = 2 * STACK_DEPTH_MAX };

/* How a function lays out its frame, and how that can be found out. */
enum shape {
    PLAIN,         /* of a fixed size; leaves the frame pointer alone */
    SAVES_FP,      /* of a fixed size; uses the frame pointer's register for data */
    FRAME_POINTER, /* of any size, as with alloca */
    REALIGNED,     /* the frame address is stored in the frame */
    NO_TABLE,      /* as SAVES_FP, with an epilogue in place of a table */
    SHAPES,
};

struct function {
    enum shape shape;
    unsigned locals;        /* in words */
    uintptr_t start, after; /* its first instruction, and the one after its call */
};

static struct module module;
static struct unwinder unwinder;
static const void *common_entry;

/* The thread that is being acted out, and the truth about it. */
static struct {
    uintptr_t pc, sp, fp, spare;
    bool is_interrupted;
    struct stack_frame callers[CALLS_MAX]; /* the outermost first */
    size_t caller_count;
} thread;

/* ---- Stand-ins for the list of modules */

static struct {
    uintptr_t generated_from; /* later code belongs to no module */
    bool is_busy;
    size_t lookups;
} loader;

uint64_t module_unloads;

static const struct module *module_of(uintptr_t address)
{
    return address >= (uintptr_t)synthetic.code && address < loader.generated_from ? &module : NULL;
}

const struct module *module_at_in_handler(uintptr_t address, bool *is_settled)
{
    loader.lookups++;
    *is_settled = !loader.is_busy;
    return loader.is_busy ? NULL : module_of(address);
}

/* ---- Functions */

static struct function add_body(struct bytes call, struct bytes ending)
{
    struct function function = {.start = add_code(TRAP)};
    add_code(call);
    function.after = add_code(ending);
    return function;
}

static void describe(struct function function, struct bytes instructions)
{
    add_function_entry(common_entry, function.start, (uint32_t)(code_end() - function.start),
                       instructions);
}

static struct function add_untabled(void)
{
    struct function function = add_body(DIRECT_CALL, EPILOGUE);
    function.shape = NO_TABLE;
    function.locals = EPILOGUE_LOCALS;
    return function;
}

// clang-format off
static struct function add_function_with(struct bytes call, enum shape shape, unsigned locals)
{
    if (shape == NO_TABLE)
        return add_untabled();
    struct function function = add_body(call, TRAP);
    function.shape = shape;
    function.locals = locals;
    if (shape == PLAIN)
        describe(function, BYTES(DW_CFA_def_cfa_offset, LEB2((locals + 1) * WORD)));
    else if (shape == SAVES_FP)
        describe(function, BYTES(DW_CFA_def_cfa_offset, LEB2((locals + 2) * WORD),
                                 DW_CFA_offset + REGISTER_FP, 2));
    else if (shape == FRAME_POINTER)
        describe(function, BYTES(DW_CFA_def_cfa, REGISTER_FP, 2 * WORD,
                                 DW_CFA_offset + REGISTER_FP, 2));
    else
        describe(function, BYTES(DW_CFA_def_cfa_expression,
                                 3, DW_OP_breg0 + REGISTER_FP, LEB1(-WORD), DW_OP_deref,
                                 DW_CFA_expression, REGISTER_FP, 2, DW_OP_breg0 + REGISTER_FP, 0));
    return function;
}

/* Where a handler returns to. The interrupted pc, sp and fp lie on the stack, in that order. */
static uintptr_t add_signal_return(void)
{
    uintptr_t start = add_code(TRAP);
    uintptr_t address = add_code(TRAP);
    add_function_entry(add_common_entry(SIGNAL_COMMON_ENTRY), start, (uint32_t)(code_end() - start),
        BYTES(DW_CFA_expression, REGISTER_RA, 2, DW_OP_breg0 + REGISTER_SP, 0,
              DW_CFA_def_cfa_expression, 3, DW_OP_breg0 + REGISTER_SP, WORD, DW_OP_deref,
              DW_CFA_expression, REGISTER_FP, 2, DW_OP_breg0 + REGISTER_SP, 2 * WORD));
    return address;
}
// clang-format on

static struct function add_function(enum shape shape, unsigned locals)
{
    return add_function_with(DIRECT_CALL, shape, locals);
}

/* No table and no way out, only a frame pointer. Comes after all compiled code. */
static struct function add_generated(struct bytes call)
{
    loader.generated_from = SMALLER(loader.generated_from, code_end());
    struct function function = add_body(call, TRAP);
    function.shape = FRAME_POINTER;
    return function;
}

/* ---- Acting out calls */

static uintptr_t outermost_pc;

static void start_thread(void)
{
    memset(&thread, 0, sizeof thread);
    thread.pc = outermost_pc;
    thread.sp = stack_address(STACK_WORDS - 1);
}

static int start_process(void **state)
{
    synthetic_reset(state);
    memset(&unwinder, 0, sizeof unwinder);
    memset(&loader, 0, sizeof loader);
    loader.generated_from = (uintptr_t)synthetic.code + CODE_BYTES;
    module.frame_table = synthetic.table;
    common_entry = add_common_entry(USUAL_COMMON_ENTRY);

    struct function outermost = add_body(DIRECT_CALL, TRAP);
    describe(outermost, BYTES(DW_CFA_undefined, REGISTER_RA));
    outermost_pc = outermost.after;
    start_thread();
    return 0;
}

static void push(uintptr_t word)
{
    thread.sp -= WORD;
    *(uintptr_t *)thread.sp = word;
}

static struct stack_frame present_frame(void)
{
    return (struct stack_frame){.module = module_of(thread.pc),
                                .address = thread.pc,
                                .stack_pointer = thread.sp,
                                .is_exact = thread.is_interrupted};
}

static void note_caller(void)
{
    assert_true(thread.caller_count < CALLS_MAX);
    thread.callers[thread.caller_count++] = present_frame();
    thread.is_interrupted = false;
}

/* Runs the function up to its own call. Its locals all hold a stale return address. */
static void call(struct function function)
{
    enum { ALIGNMENT = 64, DATA = 12345 };
    note_caller();
    uintptr_t frame_address = thread.sp;
    push(thread.pc);
    if (function.shape == REALIGNED)
        thread.sp -= thread.sp % ALIGNMENT;
    if (function.shape != PLAIN) {
        push(thread.fp);
        thread.fp =
            function.shape == FRAME_POINTER || function.shape == REALIGNED ? thread.sp : DATA;
    }
    if (function.shape == REALIGNED)
        push(frame_address);
    for (unsigned i = 0; i < function.locals; i++)
        push(function.after);
    thread.pc = function.after;
}

/* The handler is to be called next, and will run at `handler_sp`. */
static void deliver_signal(uintptr_t signal_return, uintptr_t handler_sp)
{
    thread.is_interrupted = true;
    note_caller();
    uintptr_t interrupted_sp = thread.sp;
    thread.sp = handler_sp;
    push(thread.fp);
    push(interrupted_sp);
    push(thread.pc);
    thread.pc = signal_return;
}

static void take_sample(void)
{
    ucontext_t context = {0};
#if defined(__x86_64__)
    context.uc_mcontext.gregs[REG_RIP] = (greg_t)thread.pc;
    context.uc_mcontext.gregs[REG_RSP] = (greg_t)thread.sp;
    context.uc_mcontext.gregs[REG_RBP] = (greg_t)thread.fp;
    context.uc_mcontext.gregs[REG_RDI] = (greg_t)thread.spare;
#else
    context.uc_mcontext.pc = thread.pc;
    context.uc_mcontext.sp = thread.sp;
    context.uc_mcontext.regs[REGISTER_FP] = thread.fp;
    context.uc_mcontext.regs[SPARE_REGISTER] = thread.spare;
#endif
    unwind(&unwinder, &context);
}

/* A sample finds exactly the innermost `depth` frames. */
static void assert_walk_of(size_t depth)
{
    take_sample();
    assert_int_equal(unwinder.depth, depth);
    assert_int_equal(unwinder.reached_top, depth == thread.caller_count + 1);
    for (size_t i = 0; i < depth; i++) {
        struct stack_frame truth = i ? thread.callers[thread.caller_count - i] : present_frame();
        assert_int_equal(unwinder.frames[i].address, truth.address);
        assert_int_equal(unwinder.frames[i].stack_pointer, truth.stack_pointer);
        assert_ptr_equal(unwinder.frames[i].module, truth.module);
        assert_int_equal(unwinder.frames[i].is_exact, i == 0 || truth.is_exact);
    }
}

static void assert_whole_walk(void)
{
    assert_walk_of(thread.caller_count + 1);
}

/* ---- Sound stacks */

static void random_stacks_unwind_to_the_planted_callers(void **state)
{
    enum { PROGRAMS = 20, FUNCTIONS = 50, SAMPLES = 50 };
    for (int program = 0; program < PROGRAMS; program++) {
        start_process(state);
        struct function functions[FUNCTIONS];
        for (size_t i = 0; i < FUNCTIONS; i++) {
            enum shape shape = (enum shape)random_below(SHAPES);
            functions[i] = add_function(shape, (unsigned)random_below(LOCALS_MAX));
        }
        for (int sample = 0; sample < SAMPLES; sample++) {
            start_thread();
            for (uint64_t calls = random_below(STACK_DEPTH_MAX); calls > 0; calls--)
                call(functions[random_below(FUNCTIONS)]);
            assert_whole_walk();
        }
    }
}

static void a_deep_stack_keeps_its_innermost_frames(void **state)
{
    struct function recursive = add_function(PLAIN, 1);
    for (int calls = 1; calls < STACK_DEPTH_MAX; calls++)
        call(recursive);
    assert_whole_walk();
    call(recursive);
    assert_walk_of(STACK_DEPTH_MAX);
}

static void a_last_call_returns_to_the_start_of_the_next_function(void **state)
{
    struct function dying = add_body(DIRECT_CALL, STRING(""));
    describe(dying, BYTES(DW_CFA_def_cfa_offset, WORD));
    struct function next = add_function(PLAIN, 5);
    assert_int_equal(dying.after, next.start);
    call(dying);
    call(next);
    assert_whole_walk();
}

/* As with a context from makecontext. */
static void the_outermost_frame_need_not_have_made_a_call(void **state)
{
    struct function outermost = add_body(TRAP, TRAP);
    describe(outermost, BYTES(DW_CFA_undefined, REGISTER_RA));
    thread.pc = outermost.after;
    call(add_function(PLAIN, 1));
    assert_whole_walk();
}

static void a_leaf_may_have_its_return_address_in_a_register(void **state)
{
    struct function leaf = add_body(TRAP, TRAP);
    describe(leaf, BYTES(DW_CFA_def_cfa_offset, 0, DW_CFA_register, REGISTER_RA, SPARE_REGISTER));
    call(add_function(PLAIN, 3));
    note_caller();
    thread.spare = thread.pc;
    thread.pc = leaf.after;
    assert_whole_walk();
}

static void a_handlers_stack_may_lie_above_the_interrupted_one(void **state)
{
    uintptr_t signal_return = add_signal_return();
    struct function handler = add_function(SAVES_FP, 2);
    struct function interrupted = add_function(FRAME_POINTER, 4);
    thread.sp = stack_address(STACK_WORDS / 2);
    call(interrupted);
    thread.pc = interrupted.start; /* the byte before has another function's rule */
    deliver_signal(signal_return, stack_address(STACK_WORDS - 1));
    call(handler);
    assert_whole_walk();
}

/* ---- Tables that mislead */

static void an_empty_table_is_checked_against_the_code(void **state)
{
    struct function outer = add_function(PLAIN, 0);
    struct function assembly = add_untabled();
    describe(assembly, STRING(""));
    call(outer);
    call(assembly);
    *(uintptr_t *)thread.sp = outermost_pc; /* by the table, a whole walk of two frames */
    assert_whole_walk();
    assert_whole_walk();
}

static void a_wrong_rule_gives_way_to_a_dry_run_that_reaches_the_top(void **state)
{
    struct function stale = add_function(FRAME_POINTER, 0);
    struct function assembly = add_untabled();
    describe(assembly, BYTES(DW_CFA_def_cfa_offset, WORD));
    call(add_function(PLAIN, 0));
    call(assembly);
    *(uintptr_t *)thread.sp = stale.after;
    assert_whole_walk();
}

static void a_rule_stands_if_the_dry_run_does_no_better(void **state)
{
    struct function broken = add_function(FRAME_POINTER, 0);
    struct function inner = add_body(DIRECT_CALL, EPILOGUE);
    describe(inner, BYTES(DW_CFA_def_cfa_offset, WORD));
    broken.locals = 5;
    call(broken);
    call(inner);
    thread.fp = 0;
    assert_walk_of(2);
}

/* ---- Generated code */

static void generated_code_is_left_by_its_frame_pointers(void **state)
{
    call(add_function_with(INDIRECT_CALL, PLAIN, 3));
    call(add_generated(TRAP)); /* an interpreter, which makes up its return addresses */
    call(add_generated(DIRECT_CALL));
    assert_whole_walk();
}

/* Generated code without a frame leaves its caller's frame pointer, which leads past that caller.
 */
static void a_frame_pointer_that_skips_a_caller_is_not_believed(void **state)
{
    call(add_function(PLAIN, 3));
    call(add_function_with(INDIRECT_CALL, FRAME_POINTER, 3));
    struct function frameless = add_generated(TRAP);
    frameless.shape = PLAIN;
    call(frameless);
    assert_walk_of(1);
}

/* A runtime's own helpers have no tables either, and the sample may land in one. */
static void a_helper_without_a_table_leads_into_generated_code(void **state)
{
    struct function helper = add_body(TRAP, TRAP);
    helper.shape = FRAME_POINTER;
    struct function stub = add_body(DIRECT_CALL, TRAP);
    stub.shape = FRAME_POINTER;
    call(add_function_with(INDIRECT_CALL, PLAIN, 3));
    call(add_generated(TRAP));
    call(stub);
    call(helper);
    assert_whole_walk();
}

/* ---- Broken stacks */

static void a_return_address_must_follow_a_call(void **state)
{
    struct function function = add_function(PLAIN, 0);
    call(function);
    call(function);
    uintptr_t *return_address = (uintptr_t *)thread.sp;
    call(function);
    const uintptr_t wrong[] = {function.start + WORD / 2, 0, 1, UINTPTR_MAX, stack_address(9)};
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        *return_address = wrong[i];
        assert_walk_of(2);
    }
}

static void a_walk_ends_where_the_stack_leaves_its_bounds_or_loops(void **state)
{
    struct function function = add_function(FRAME_POINTER, 2);
    call(function);
    call(function);
    call(function);
    const uintptr_t wrong[] = {stack_address(STACK_WORDS),
                               stack_address(STACK_WORDS - 1),
                               UINTPTR_MAX - WORD + 1,
                               0,
                               thread.fp + 2 * WORD + 1,
                               thread.fp,
                               thread.sp};
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        *(uintptr_t *)thread.fp = wrong[i]; /* the caller's frame pointer */
        assert_walk_of(2);
    }
}

static void a_signal_frame_that_interrupts_itself_ends_at_the_limit(void **state)
{
    thread.pc = add_signal_return();
    push(0);
    push(thread.sp - 2 * WORD);
    push(thread.pc);
    take_sample();
    assert_int_equal(unwinder.depth, STACK_DEPTH_MAX);
    assert_false(unwinder.reached_top);
}

static uintptr_t random_word(const struct function *functions, size_t count)
{
    switch (random_below(4)) {
    case 0:
        return random_below(UINT64_MAX);
    case 1:
        return stack_address(STACK_WORDS - random_below(STACK_DEPTH_MAX));
    default:
        return functions[random_below(count)].after;
    }
}

static void random_stacks_code_and_rules_do_no_harm(void **state)
{
    enum { PROGRAMS = 300, FUNCTIONS = 20, SAMPLES = 50, RANDOM_BYTES = 8 };
    size_t deepest = 0;
    for (int program = 0; program < PROGRAMS; program++) {
        start_process(state);
        struct function functions[FUNCTIONS];
        for (size_t i = 0; i < FUNCTIONS; i += 2) {
            unsigned char noise[RANDOM_BYTES];
            fill_randomly(noise, sizeof noise);
            functions[i] = add_function((enum shape)random_below(SHAPES), 1);
            functions[i + 1] = add_body(DIRECT_CALL, (struct bytes){noise, sizeof noise});
            describe(functions[i + 1], (struct bytes){noise, random_below(sizeof noise)});
        }
        for (size_t word = STACK_WORDS - STACK_DEPTH_MAX; word < STACK_WORDS; word++)
            synthetic.stack[word] = random_word(functions, FUNCTIONS);
        for (int sample = 0; sample < SAMPLES; sample++) {
            thread.pc = random_word(functions, FUNCTIONS);
            thread.sp = random_word(functions, FUNCTIONS);
            thread.fp = random_word(functions, FUNCTIONS);
            take_sample();
            assert_in_range(unwinder.depth, 1, STACK_DEPTH_MAX);
            assert_int_equal(unwinder.frames[0].address, thread.pc);
            for (size_t i = 2; i < unwinder.depth; i++)
                assert_true(unwinder.frames[i].stack_pointer >
                            unwinder.frames[i - 1].stack_pointer);
            deepest = LARGER(deepest, unwinder.depth);
        }
    }
    assert_true(deepest > 5);
}

/* ---- The cache of rules */

static void rules_are_kept_until_a_module_is_unloaded(void **state)
{
    call(add_function(PLAIN, 1));
    assert_whole_walk();
    loader.lookups = 0;
    assert_whole_walk();
    assert_int_equal(loader.lookups, 0);

    module.frame_table = NULL;
    module_unloads++;
    assert_walk_of(1);
}

static void an_answer_from_a_busy_loader_is_not_kept(void **state)
{
    call(add_function(PLAIN, 1));
    loader.is_busy = true;
    take_sample();
    assert_int_equal(unwinder.depth, 1);
    loader.is_busy = false;
    assert_whole_walk();
}

#define PROCESS_TEST(function) cmocka_unit_test_setup(function, start_process)

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROCESS_TEST(random_stacks_unwind_to_the_planted_callers),
        PROCESS_TEST(a_deep_stack_keeps_its_innermost_frames),
        PROCESS_TEST(a_last_call_returns_to_the_start_of_the_next_function),
        PROCESS_TEST(the_outermost_frame_need_not_have_made_a_call),
        PROCESS_TEST(a_leaf_may_have_its_return_address_in_a_register),
        PROCESS_TEST(a_handlers_stack_may_lie_above_the_interrupted_one),
        PROCESS_TEST(an_empty_table_is_checked_against_the_code),
        PROCESS_TEST(a_wrong_rule_gives_way_to_a_dry_run_that_reaches_the_top),
        PROCESS_TEST(a_rule_stands_if_the_dry_run_does_no_better),
        PROCESS_TEST(generated_code_is_left_by_its_frame_pointers),
        PROCESS_TEST(a_frame_pointer_that_skips_a_caller_is_not_believed),
        PROCESS_TEST(a_helper_without_a_table_leads_into_generated_code),
        PROCESS_TEST(a_return_address_must_follow_a_call),
        PROCESS_TEST(a_walk_ends_where_the_stack_leaves_its_bounds_or_loops),
        PROCESS_TEST(a_signal_frame_that_interrupts_itself_ends_at_the_limit),
        PROCESS_TEST(random_stacks_code_and_rules_do_no_harm),
        PROCESS_TEST(rules_are_kept_until_a_module_is_unloaded),
        PROCESS_TEST(an_answer_from_a_busy_loader_is_not_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
