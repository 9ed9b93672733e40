#include "reports/views/threading.h"

enum { KIND_WATCHED = 1 };

void threading_add_method(struct fold *fold, const struct profile *profile)
{
    if (profile->process->flags & PROCESS_WATCHED_THREADING)
        fold_shared_row(fold, (struct key){.kind = KIND_WATCHED});
}

void threading_explain(struct sheet *sheet)
{
    if (!fold_find(sheet->fold, (struct key){.kind = KIND_WATCHED}))
        notes_add(&sheet->table->notes,
                  "Locks and concurrency were not measured; run with --collect threading.");
}
