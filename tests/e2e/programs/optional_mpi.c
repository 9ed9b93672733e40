/* A program without MPI that would use it if it were there. */
#include <stdio.h>

extern int MPI_Initialized(int *flag) __attribute__((weak));

int main(void)
{
    int flag = 1;
    if (!MPI_Initialized || (MPI_Initialized(&flag) == 0 && !flag))
        puts("serial");
    return 0;
}
