/* What the tests of the two decoders share. */
#ifndef HPCPROF_TESTS_DRY_RUNS_H
#define HPCPROF_TESTS_DRY_RUNS_H

#include "src/runtime/base/unwind/instructions.h"
#include "tests/unit/synthetic_process.h"

/* The stack pointer starts in mid-stack, and "slots" are words counted upwards from there. */
enum { FIRST_SLOT = STACK_WORDS / 2, SLOTS_FILLED = 1024, AMPLE_BUDGET = 1000 };
enum { OWN_FP_SLOT = 10, CALLERS_FP = 0x5550 };

/* A function that was interrupted at its first instruction, and where it is to return. */
struct scene {
    struct processor processor;
    uintptr_t return_address;
    bool is_in_call;
    size_t budget;
};

static inline uintptr_t slot_address(intptr_t slot)
{
    return stack_address((size_t)(FIRST_SLOT + slot));
}

static inline void set_slot(intptr_t slot, uintptr_t value)
{
    *(uintptr_t *)slot_address(slot) = value;
}

/* Every slot holds a stale return address, which would pass for a caller if it were picked. The
 * frame pointer is at OWN_FP_SLOT. */
static inline struct scene scene_of(struct bytes call, struct bytes code)
{
    synthetic_reset(NULL);
    uintptr_t stale = add_code(call) + call.size;
    for (intptr_t slot = -SLOTS_FILLED; slot < SLOTS_FILLED; slot++)
        set_slot(slot, stale);
    struct scene scene = {.return_address = add_code(call) + call.size, .budget = AMPLE_BUDGET};
    add_code(ARRAY_OF(uint64_t, 0));
    scene.processor.pc = add_code(code);
    scene.processor.registers[REGISTER_SP] = slot_address(0);
    scene.processor.registers[REGISTER_FP] = slot_address(OWN_FP_SLOT);
    return scene;
}

static inline bool finds_caller(struct scene *scene)
{
    struct checked_pages checked = {0};
    return dry_run_to_caller(&scene->processor, scene->is_in_call, &checked, &scene->budget);
}

#define assert_returns(scene, sp_slot, fp)                                                 \
    do {                                                                                   \
        assert_true(finds_caller(&(scene)));                                               \
        assert_int_equal((scene).processor.pc, (scene).return_address);                    \
        assert_int_equal((scene).processor.registers[REGISTER_SP], slot_address(sp_slot)); \
        assert_int_equal((scene).processor.registers[REGISTER_FP], fp);                    \
    } while (0)

static inline enum call_kind kind_of_call(struct bytes code)
{
    synthetic_reset(NULL);
    struct checked_pages checked = {0};
    return call_before(add_code(code) + code.size, &checked);
}

/* Whatever the code, a dry run ends, writes nothing, and finds only a place after a call. */
static inline void run_random_code(struct bytes call, struct bytes way_out)
{
    enum { ROUNDS = 200, STARTS = 100, WAYS_OUT = 300, ALIGNMENT = 4 };
    static uintptr_t stack_before[STACK_WORDS];
    size_t found = 0;
    for (int round = 0; round < ROUNDS; round++) {
        const struct scene first = scene_of(call, way_out);
        size_t room = (uintptr_t)synthetic.code + CODE_BYTES - code_end();
        fill_randomly((void *)code_end(), room);
        for (int i = 0; i < WAYS_OUT; i++) {
            size_t offset = random_below(room - way_out.size) / ALIGNMENT * ALIGNMENT;
            memcpy((void *)(code_end() + offset), way_out.start, way_out.size);
        }
        memcpy(stack_before, synthetic.stack, sizeof stack_before);
        for (int start = 0; start < STARTS; start++) {
            struct scene scene = first;
            scene.processor.pc = code_end() + random_below(room);
            const struct processor before = scene.processor;
            struct checked_pages checked = {0};
            if (finds_caller(&scene)) {
                assert_int_not_equal(call_before(scene.processor.pc, &checked), CALL_NONE);
                found++;
            } else {
                assert_memory_equal(&scene.processor, &before, sizeof before);
            }
            assert_true(scene.budget <= AMPLE_BUDGET);
        }
        assert_true(memcmp(stack_before, synthetic.stack, sizeof stack_before) == 0);
    }
    assert_true(found > ROUNDS);
}

#endif
