/* A program, a library that it uses (USER), and that library's own copy of another (OWN). */
#include <stdio.h>

#ifndef FUNCTION
#define FUNCTION version
#endif

int FUNCTION(void);
int ask(void);

#if defined(OWN)
int FUNCTION(void)
{
    return 1234;
}
#elif defined(USER)
int ask(void)
{
    return FUNCTION();
}
#else
int main(void)
{
    printf("%d\n", ask());
    return 0;
}
#endif
