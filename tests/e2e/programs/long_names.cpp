/* Two functions whose names double in length with each level of DEPTH, and differ only at the end.
 */
#include "units.h"

#ifndef DEPTH
#define DEPTH 4
#endif

template <class Left, class Right> struct Pair {
};

template <int Depth> struct Tree {
    using type = Pair<typename Tree<Depth - 1>::type, typename Tree<Depth - 1>::type>;
};

template <> struct Tree<0> {
    using type = int;
};

template <class Type, int Units> APART void kernel()
{
    USE_UNITS(Units);
}

int main()
{
    kernel<Tree<DEPTH>::type, 1>();
    kernel<Tree<DEPTH>::type, 3>();
}
