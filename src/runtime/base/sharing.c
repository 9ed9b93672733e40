#include "src/runtime/base/sharing.h"

unsigned lock_generation = 1;
THREAD_LOCAL unsigned locks_held;

void locks_free_all_in_child(void)
{
    lock_generation++;
}
