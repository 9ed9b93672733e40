#include "reports/fold/keys.h"

static bool is_in_system_header(const struct code_frame *frame)
{
    return frame->file &&
           (strstr(frame->file, "/c++/") || starts_with(frame->file, "/usr/include/"));
}

/* What a system header has inlined is not the user's, so the site is where that was called. */
struct key site_key(const char *function, const struct symbol *symbol)
{
    const struct code_frame *frame = symbol->frames, *outermost = frame + symbol->depth - 1;
    while (frame < outermost && is_in_system_header(frame))
        frame++;
    return (struct key){.text = {[SITE_FUNCTION] = function,
                                 [SITE_CALLER] = frame->function,
                                 [SITE_LOCATION] = frame->location,
                                 [SITE_FILE] = frame->file}};
}
