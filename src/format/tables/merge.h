/* What only the last record of a merged file holds. */

/* The name of an address. Code that was inlined has one row for each level, the innermost first. */
TABLE(SECTION_SYMBOLS, symbols, struct symbol_row, "SYMB",
      FIELDS(
          KEY(module, .refers_to = SECTION_MODULES)
          KEY(address_kind, .below = ADDRESS_KINDS)
          KEY(offset)
          VALUE(line)
          TEXT(callee) /* for a tail call: the function jumped to */
          TEXT(function)
          TEXT(file)
          TEXT(gap)    /* why its debug information could not be read */
      ))

/* One row. */
TABLE(SECTION_MERGE, merge, struct merge_row, "MERG",
      FIELDS(
          VALUE(records)
          VALUE(damaged_files)
          VALUE(job_had_ended) /* so a process whose record does not end was killed */
      ))
