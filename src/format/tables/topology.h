/* A host's hardware threads. Each host's rows are a record of their own. Numbers other than `cpu`
 * are hwloc's logical ones. */
TABLE(SECTION_TOPOLOGY, topology, struct topology_row, "TOPO",
      FIELDS(
          KEY(cpu, .below = LIMIT_CPUS)
          VALUE(core, .below = LIMIT_CPUS)
          VALUE(cache, .below = LIMIT_CPUS)
          VALUE(numa_node, .below = LIMIT_CPUS)
          VALUE(package, .below = LIMIT_CPUS)
          VALUE(cache_bytes)
          VALUE(is_allowed) /* to this job */
          TEXT(host)
      ),
      .given_up = GIVEN_UP_BEFORE_FOLDING)
