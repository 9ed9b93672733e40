/* The process, its notes and its threads. */
#ifndef HPCPROF_TABLES_PROCESS_H
#define HPCPROF_TABLES_PROCESS_H

enum process_flag {
    PROCESS_USED_MPI = 1 << 0,
    PROCESS_FINALIZED = 1 << 1,
    PROCESS_USED_MARKERS = 1 << 2,
    PROCESS_IS_TARGET = 1 << 3,      /* launched, and not a shell or the like */
    PROCESS_MPI_UNMEASURED = 1 << 4, /* its MPI calls could not be wrapped */
    PROCESS_LEFT_OUT_TIME = 1 << 5,  /* by a pause or a region filter */
    PROCESS_LAUNCHED = 1 << 6,       /* started by hpcprof itself */
    PROCESS_NEVER_RESUMED = 1 << 7,
    PROCESS_KEYS_FOLDED = 1 << 8, /* to fit --data-limit */
    PROCESS_TRACED = 1 << 9,
    PROCESS_PAUSED_NOW = 1 << 10,
    PROCESS_WATCHED_THREADING = 1 << 11,
    PROCESS_HAS_IO = 1 << 12,
    PROCESS_REPEATED = 1 << 13,         /* one of the runs of --repeat, standing as a rank */
    PROCESS_FORKED = 1 << 14,           /* and running its parent's program */
    PROCESS_SPAWNED = 1 << 15,          /* by MPI_Comm_spawn of the rank whose number it bears */
    PROCESS_MPI_BYPASSED = 1 << 16,     /* samples fell in MPI calls that passed no wrapper */
    PROCESS_CHILDREN_REFUSED = 1 << 17, /* some of the rank's did not fit --data-limit */
    PROCESS_ENDED_BY_PARENT = 1 << 18,  /* the sender of its fatal signal */
};

enum process_end {
    ENDED_NOT_YET,
    ENDED_EXIT,
    ENDED_SIGNAL,
    ENDED_ABORT,  /* by MPI_Abort, or by an exit from inside an MPI call */
    ENDED_KILLED, /* by the MPI library's own thread, as when it has lost its launcher */
    ENDED_EXEC,   /* another program has taken over the process */
};

enum sampling {
    SAMPLING_OFF,
    SAMPLING_CLOCK, /* a perf event on CPU time */
    SAMPLING_TIMER, /* the kernel's tick, where perf events are denied */
    SAMPLING_CYCLES,
    SAMPLING_EVENT, /* another counter: samples carry no time */
};

#endif

/* One row. */
TABLE(SECTION_PROCESS, process, struct process_row, "PROC",
      FIELDS(
          KEY(run_id)
          VALUE(run_started_ns)
          KEY(rank, .below = LIMIT_RANKS)
          VALUE(ranks_expected, .below = LIMIT_RANKS + 1)
          KEY(pid)
          KEY(started_ns)          /* since the epoch */
          VALUE(written_ns)
          VALUE(flags)             /* of enum process_flag */
          VALUE(ended, .below = ENDED_EXEC + 1)
          SUM(elapsed_ns)          /* the measured span, pauses included */
          VALUE(mpi_init_ns)
          VALUE(cpu_ns)            /* since the process began */
          VALUE(peak_rss_bytes)
          SUM(bytes_read)
          SUM(bytes_written)

          VALUE(launched_ns)       /* since the epoch; the next four count from it */
          VALUE(span_start_ns)
          VALUE(window_start_ns)   /* 0 unless --ring-buffer has left out what came before */
          VALUE(detail_stopped_ns) /* 0 unless --data-limit cut the trace or the slices short */
          VALUE(in_step_ns)        /* the end of the first collective of all ranks, or 0 */

          VALUE(commands_obeyed)        /* bytes of the run's command file */
          VALUE(command_interval_ns)    /* 0 for never */
          VALUE(checkpoint_interval_ns) /* likewise */
          VALUE(sampling, .below = SAMPLING_EVENT + 1)
          SUM(samples_dropped)

          TEXT(run_name)
          TEXT(job_id)
          TEXT(host)
          TEXT(cpus)
          TEXT(cpu_model)
          TEXT(program)
          TEXT(command)
          TEXT(options)
          TEXT(mpi_library)
          TEXT(sample_event)

          VALUE(parent_pid)
          VALUE(children_cpu_ns)    /* of those waited for, since the process began */
          VALUE(collected_cpu_ns)
          VALUE(unexplained_cpu_ns) /* collected, but in no sample */

          /* The trace on disk when this was written. */
          VALUE(trace_first_piece)
          VALUE(trace_last_piece)   /* pieces count from 1, so this is 0 for none */
          VALUE(trace_first_file)
          VALUE(trace_last_file)
          VALUE(trace_may_drop)     /* a ring buffer that may since have dropped its oldest files */

          VALUE(surplus_cpu_ns)     /* by which coarse samples exceed collected_cpu_ns */
          VALUE(mpi_edges_cpu_ns)   /* used in MPI_Init and MPI_Finalize */
      ))

TABLE(SECTION_NOTES, notes, struct note_row, "NOTE",
      FIELDS(
          TEXT(text)
      ))

TABLE(SECTION_THREADS, threads, struct thread_row, "THRD",
      FIELDS(
          KEY(number)    /* in order of appearance; the initial thread is 0 */
          VALUE(is_main) /* initialised MPI; without MPI, the initial thread */
          TEXT(name)
          TEXT(cpus)     /* where it may run, as in "0-3,8" */
          VALUE(cpu_ns)
      ))
