/* Who this process is in a parallel job, learnt from the launcher alone: no message is sent. */
#ifndef HPCPROF_COMMON_JOB_H
#define HPCPROF_COMMON_JOB_H

#include "src/common/base.h"

struct job {
    char key[512];            /* the same in all ranks of one launch; empty with no launcher */
    char batch_id[64];        /* the batch system's job, with its array task; may be empty */
    char name[128];           /* a folder name from the batch job and step; may be empty */
    unsigned long rank, size; /* size is 0 where the launcher does not say */
};

void job_identify(struct job *job);

#endif
