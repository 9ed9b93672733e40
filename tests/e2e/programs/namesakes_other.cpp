#include "namesakes.h"

static APART void setup()
{
    USE_UNITS(3);
}

static INLINED void prepare()
{
    USE_UNITS(3);
}

void other_half()
{
    static void (*volatile not_inlined)() = grid::shared;
    setup();
    prepare();
    not_inlined();
}
