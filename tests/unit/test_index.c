#include <pthread.h>

#include "src/runtime/base/index.h"
#include "tests/unit/unit.h"

enum { KEYS = 100000 };

static struct index *shared = &index_empty;
static uint64_t published;

static void *look_up_published_keys(void *misses)
{
    for (uint64_t newest; (newest = ACQUIRE(published)) < KEYS;)
        *(int *)misses += newest && index_get(ACQUIRE(shared), newest << 16) != newest;
    return NULL;
}

static void readers_find_every_key_while_it_grows(void **state)
{
    struct arena arena = {0};
    pthread_t reader;
    int misses = 0;
    pthread_create(&reader, NULL, look_up_published_keys, &misses);
    for (uint64_t key = 1; key <= KEYS; key++) {
        assert_true(index_set(&shared, &arena, key << 16, key));
        PUBLISH(published, key);
    }
    pthread_join(reader, NULL);
    assert_int_equal(misses, 0);
    for (uint64_t key = 1; key <= KEYS; key++) {
        assert_int_equal(index_get(shared, key << 16), key);
        assert_int_equal(index_get(shared, key << 16 | 1), 0);
    }
    assert_int_equal(index_get(shared, 0), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(readers_find_every_key_while_it_grows)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
