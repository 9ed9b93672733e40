#include "pmpi/naming.h"

enum { CONTEXT_PREDEFINED = 1, CONTEXT_UNSEEN };

static uint64_t combine(uint64_t first, uint64_t second, uint64_t third)
{
    uint64_t words[] = {first, second, third};
    return index_key_of_hash(hash_bytes(HASH_SEED, words, sizeof words));
}

/* How many have been made of these members in this context, this one included. Where programs make
 * up new contexts without end, the count goes on by members alone. */
static uint64_t count_alike(uint64_t context, uint64_t group_id)
{
    enum { CONTEXTS_MAX = 1 << 16 };
    static struct handle_table counts = {.index = &index_empty};
    uint64_t key = combine(context, group_id, 0);
    lock_take(&counts.lock);
    if (counts.index->count >= CONTEXTS_MAX && !index_get(counts.index, key))
        key = group_id;
    uint64_t count = index_get(counts.index, key) + 1;
    index_set(&counts.index, &counts.arena, key, count);
    lock_release(&counts.lock);
    return count;
}

static void name_by_members(struct members *members, MPI_Comm comm, uint64_t context)
{
    members->group_id = index_key_of_hash(communicator_group_id(comm));
    members->id = combine(context, members->group_id, count_alike(context, members->group_id));
}

uint64_t naming_id(MPI_Comm comm)
{
    struct members *members = communicator_members(comm);
    if (!members->id)
        name_by_members(members, comm, comm == library.world ? CONTEXT_PREDEFINED : CONTEXT_UNSEEN);
    return members->id;
}

void naming_copy(MPI_Comm parent, MPI_Comm made)
{
    uint64_t parent_id = naming_id(parent);
    struct members *original = communicator_members(parent);
    struct members *copy = communicator_learn_copy(made, original);
    copy->group_id = original->group_id;
    copy->id = combine(parent_id, copy->group_id, ++original->children);
}

void naming_child(MPI_Comm parent, MPI_Comm made)
{
    uint64_t parent_id = naming_id(parent), birth = ++communicator_members(parent)->children;
    if (made == library.comm_null)
        return;
    struct members *members = communicator_learn_anew(made);
    members->group_id = index_key_of_hash(communicator_group_id(made));
    members->id = combine(parent_id, members->group_id, birth);
}

void naming_by_members(uint64_t context, MPI_Comm made)
{
    if (made != library.comm_null)
        name_by_members(communicator_learn_anew(made), made, context);
}

void naming_window_or_file(const struct members *parent, struct handle_table *table, uint64_t key)
{
    uint64_t id = combine(parent->id, parent->number, 0);
    members_learn_anew(table, key,
                       (struct members){.rank = parent->rank,
                                        .size = parent->size,
                                        .peers = parent->peers,
                                        .number = naming_first_number(id),
                                        .useful_ticks = parent->useful_ticks,
                                        .id = id});
}
