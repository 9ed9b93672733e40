/* Each thread's call tree, and its samples by region. */
#ifndef HPCPROF_TABLES_SAMPLES_H
#define HPCPROF_TABLES_SAMPLES_H

#define KERNEL_LABEL "[kernel]"
#define OPENMP_WAIT_LABEL "[OpenMP wait]"
#define UNSAMPLED_LABEL "[unsampled]"
#define INCOMPLETE_LABEL "[incomplete stack]"

#endif

/* A node of the tree: code, or else a label. A parent comes before its children; a root is its own
 * parent. */
TABLE(SECTION_FRAMES, frames, struct frame_row, "FRAM",
      FIELDS(
          KEY(parent, .refers_to = SECTION_FRAMES)
          CODE_ADDRESS
          TEXT(label)
      ))

TABLE(SECTION_SAMPLES, samples, struct sample_row, "SMPL",
      FIELDS(
          KEY(region, .refers_to = SECTION_REGIONS)
          KEY(frame, .refers_to = SECTION_FRAMES)
          SUM(samples, .shows_activity = true)
          SUM(time_ns, .shows_activity = true, .is_weight = true)
          SUM(events)
      ))
