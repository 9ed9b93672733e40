#include "pmpi/completion.h"

void completion_take_slots(struct completion completion)
{
    for (int i = 0; i < completion.count; i++) {
        struct request_slot *slot = request_slot(completion.handles[i]);
        completion.taken[i].site = NULL;
        if (slot && slot->pending.site) {
            completion.taken[i] = slot->pending;
            slot->pending.site = NULL;
        }
    }
}

void completion_restore_slots(struct completion completion)
{
    for (int i = 0; i < completion.count; i++)
        if (completion.taken[i].site)
            request_slot(completion.handles[i])->pending.site = completion.taken[i].site;
}

static void settle_by_status(struct completion *completion, struct thread *thread, int position,
                             const MPI_Status *status)
{
    if (status->MPI_ERROR != MPI_ERR_PENDING)
        completion_settle(completion, thread, position,
                          status->MPI_ERROR == MPI_SUCCESS ? status : NULL);
}

static int error_class(int code)
{
    int class = code;
    REAL(Error_class)(code, &class);
    return class;
}

/* Only MPI_ERR_IN_STATUS says which requests are over. After any other error, a request that has
 * failed may have lost its handle, so none of them is followed any further. */
void completion_end_with_error(struct completion completion, struct thread *thread, int result)
{
    if (!completion.statuses || completion.completes == COMPLETES_ONE ||
        error_class(result) != MPI_ERR_IN_STATUS) {
        bool has_index = completion.completes == COMPLETES_ONE && completion.which;
        for (int i = 0; i < completion.count; i++)
            if (!has_index || i == *completion.which)
                completion_settle(&completion, thread, i, NULL);
    } else if (completion.completes == COMPLETES_ALL) {
        for (int i = 0; i < completion.count; i++)
            settle_by_status(&completion, thread, i, &completion.statuses[i]);
    } else {
        for (int i = 0; i < SMALLER(*completion.done, completion.count); i++)
            settle_by_status(&completion, thread, completion.which[i], &completion.statuses[i]);
    }
}
