/* The program and its libraries. An address is one of these and an offset in it. */
#ifndef HPCPROF_TABLES_MODULES_H
#define HPCPROF_TABLES_MODULES_H

enum address_kind {
    ADDRESS_NONE,      /* folded into (other), or in no module */
    ADDRESS_RETURN,    /* follows a call instruction */
    ADDRESS_TAIL_CALL, /* the entry of a function that ended by jumping to its callee */
    ADDRESS_EXACT,     /* an interrupted instruction, or a variable */
};

enum { ADDRESS_KINDS = ADDRESS_EXACT + 1 };

#endif

TABLE(SECTION_MODULES, modules, struct module_row, "MODL",
      FIELDS(
          TEXT(path)
          TEXT(build_id)
      ))
