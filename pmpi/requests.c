#include "pmpi/requests.h"

#include "pmpi/request_objects.h"

struct handle_table request_slots = {.index = &index_empty};
bool requests_may_be_cancelled;

struct request_slot *request_add_slot(MPI_Request request)
{
    lock_take(&request_slots.lock);
    struct request_slot *slot = index_find(request_slots.index, HANDLE_KEY(request));
    if (!slot)
        slot = index_add_new(&request_slots.index, &request_slots.arena, HANDLE_KEY(request),
                             sizeof *slot);
    lock_release(&request_slots.lock);
    return slot;
}

void request_plan(MPI_Request request, struct transfer plan)
{
    POKE(library.has_persistent, true);
    struct request_slot *slot = request_is_shared(request) ? NULL : request_add_slot(request);
    if (slot)
        *slot = (struct request_slot){.plan = plan};
}

static unsigned size_class_of_plans(int count, const MPI_Request *handles)
{
    struct transfer sum = no_transfer();
    for (int i = 0; i < count; i++) {
        const struct request_slot *slot = request_slot(handles[i]);
        if (slot) {
            sum.sent += slot->plan.sent;
            sum.received += slot->plan.received;
            sum.flags |= slot->plan.flags;
        }
    }
    return transfer_size_class(sum);
}

void requests_start(const struct call *call, int result, int count, const MPI_Request *handles)
{
    if (result != MPI_SUCCESS)
        count = 0;
    unsigned size_class = call->counted ? size_class_of_plans(count, handles) : SIZE_CLASS_NONE;
    struct cell *cell = call->counted ? call_count(call, size_class) : NULL;
    for (int i = 0; i < count; i++) {
        struct request_slot *slot = request_slot(handles[i]);
        if (slot && !cell)
            request_keep_uncounted(&slot->pending, slot->plan);
        else if (slot)
            slot->pending = (struct pending){
                .site = call->site,
                .cell = cell,
                .peer = transfer_count_bytes(call->site, cell, slot->plan),
                .ticks = call->ticks,
                .sent = slot->plan.sent,
                .comm = slot->plan.comm,
                .envelope = slot->plan.envelope,
                .size_class = (uint16_t)size_class,
                .flags = (uint16_t)slot->plan.flags,
                .shares_call = count > 1,
            };
    }
}

void request_fail(struct thread *thread, const struct pending *pending)
{
    if (pending->flags & TRANSFER_AWAITS_STATUS)
        site_amend(thread, pending->site, pending->size_class,
                   (struct tally){.unknown = -(uint64_t)1});
}

/* MPI_Request_get_status could call an error handler, so only the object is asked. */
static void settle_if_complete(struct thread *thread, MPI_Request request, struct pending *pending)
{
    if (!(pending->flags & TRANSFER_IS_MESSAGE) || !request_objects_are_readable() ||
        !request_object_is_complete(request))
        return;
    const MPI_Status *status = request_object_status(request);
    if (status->MPI_ERROR == MPI_SUCCESS)
        request_amend(thread, pending, status);
    else
        request_fail(thread, pending);
    POKE(pending->flags, 0);
}

void requests_settle_leftovers(struct thread *thread)
{
    const struct index *slots = ACQUIRE(request_slots.index);
    if (!request_objects_are_readable() || interruptions_hide_requests())
        return;
    for (size_t i = 0; i < index_capacity(slots); i++)
        if (slots->entries[i].key)
            settle_if_complete(thread, (MPI_Request)slots->entries[i].key,
                               &((struct request_slot *)slots->entries[i].value)->pending);
}

void request_forget(const MPI_Request *request)
{
    struct request_slot *slot = request ? request_slot(*request) : NULL;
    struct thread *thread = slot ? thread_attach() : NULL;
    if (thread)
        settle_if_complete(thread, *request, &slot->pending);
    if (slot)
        *slot = (struct request_slot){.plan = no_transfer()};
}

void requests_expect_cancellation(void)
{
    POKE(requests_may_be_cancelled, true);
}

/* The call was filed under the size that it asked for; it moves to the size that it got. */
void request_amend(struct thread *thread, const struct pending *pending, const MPI_Status *status)
{
    bool cancelled = pending->flags & TRANSFER_IS_MESSAGE && PEEK(requests_may_be_cancelled) &&
                     status_is_cancelled(status);
    if (!cancelled && !(pending->flags & TRANSFER_AWAITS_STATUS))
        return;
    uint64_t sent = cancelled ? 0 : pending->sent, received = cancelled ? 0 : status_bytes(status);
    uint64_t was_unknown = pending->flags & TRANSFER_AWAITS_STATUS ? 1 : 0;
    if (cancelled && pending->peer) {
        ATOMIC_ADD(pending->peer->cancelled_messages, 1);
        ATOMIC_ADD(pending->peer->cancelled_bytes, pending->sent);
    }

    unsigned size_class = size_class_of(LARGER(sent, received));
    if (pending->shares_call || size_class == pending->size_class) {
        struct tally change = {
            .sent = sent - pending->sent, .received = received, .unknown = -was_unknown};
        site_amend(thread, pending->site, pending->size_class, change);
        return;
    }
    struct tally added = {.calls = 1, .ticks = pending->ticks, .sent = sent, .received = received};
    struct tally taken = {.calls = -added.calls,
                          .ticks = -pending->ticks,
                          .sent = -pending->sent,
                          .unknown = -was_unknown};
    site_amend(thread, pending->site, size_class, added);
    site_amend(thread, pending->site, pending->size_class, taken);
}

void request_post_collective(const struct call *call, MPI_Request request, MPI_Comm comm,
                             enum pattern pattern)
{
    struct members *members = communicator_members(comm);
    uint64_t work_ticks = observe_next_collective(call, comm, members);
    struct request_slot *slot = request_obtain_slot(request);
    if (slot)
        slot->pending = (struct pending){
            .site = call->site,
            .collective = {.number = members->number,
                           .posted_at = clock_wall() - call->ticks,
                           .work_ticks = work_ticks,
                           .members = communicator_member_count(members),
                           .instance_flags = pattern == SOME_WAIT ? INSTANCE_UNSYNCHRONISED : 0},
            .flags = TRANSFER_IS_COLLECTIVE,
        };
}

static void observe_collective_request(const struct pending *pending, struct site *site,
                                       uint64_t ticks)
{
    uint64_t span = clock_wall() - pending->collective.posted_at;
    bool is_collected = ticks && !site->silent;
    if (is_collected)
        blocked_on_collective(site, ticks);
    if (pending->collective.members > 1 &&
        instance_is_wanted(pending->collective.number, ticks, pending->collective.work_ticks))
        instances_add((struct instance){.site = site,
                                        .number = pending->collective.number,
                                        .members = pending->collective.members,
                                        .flags = pending->collective.instance_flags |
                                                 (is_collected ? INSTANCE_COLLECTED : 0),
                                        .blocked_ticks = ticks,
                                        .span_ticks = LARGER(span, ticks),
                                        .work_ticks = pending->collective.work_ticks});
}

uint64_t request_observe(const struct pending *pending, const MPI_Status *status, struct site *site,
                         uint64_t ticks)
{
    if (pending->flags & TRANSFER_IS_COLLECTIVE)
        observe_collective_request(pending, site, ticks);
    else if (pending->flags & TRANSFER_HAS_COMM)
        observe_receive(site->thread, pending->comm, status, false);
    else if (pending->flags & TRANSFER_IS_MESSAGE && pending->peer)
        observe_send(site->thread, (int)pending->peer->rank, pending->sent);
    return pending->flags & TRANSFER_IS_COLLECTIVE ? 0 : ticks;
}
