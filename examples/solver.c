/* Heat diffusion on a plate that is cut into strips, one for each rank. The strips are equally
 * large, but the top third of the plate is burning, and burning cells cost far more: the lowest
 * ranks make the others wait.
 *
 *   mpicc -O2 -g solver.c $(pkg-config --cflags --libs hpcprof-itt) -lm -o solver
 *   mpirun -n 4 hpcprof ./solver [steps]
 */
#include <ittnotify.h>
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 512, HEIGHT = 768, BURNING_ROWS = HEIGHT / 3 };

/* Row 0 and row `rows + 1` are copies of the neighbours' edges. */
struct strip {
    int first_row, rows;
    int above, below;
    double (*now)[WIDTH], (*next)[WIDTH];
};

static struct strip make_strip(void)
{
    int rank, size;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    struct strip strip = {.first_row = HEIGHT * rank / size};
    strip.rows = HEIGHT * (rank + 1) / size - strip.first_row;
    strip.above = rank > 0 ? rank - 1 : MPI_PROC_NULL;
    strip.below = rank + 1 < size ? rank + 1 : MPI_PROC_NULL;
    strip.now = calloc((size_t)strip.rows + 2, sizeof *strip.now);
    strip.next = calloc((size_t)strip.rows + 2, sizeof *strip.next);
    if (!strip.now || !strip.next) {
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
        exit(EXIT_FAILURE);
    }
    for (int row = 1; row <= strip.rows; row++)
        for (int column = 0; column < WIDTH; column++)
            strip.now[row][column] = 1.5 + sin(0.05 * (strip.first_row + row)) * cos(0.03 * column);
    return strip;
}

static void exchange_halos(struct strip *strip)
{
    MPI_Request requests[4];
    MPI_Status statuses[4];
    MPI_Irecv(strip->now[0], WIDTH, MPI_DOUBLE, strip->above, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(strip->now[strip->rows + 1], WIDTH, MPI_DOUBLE, strip->below, 0, MPI_COMM_WORLD,
              &requests[1]);
    MPI_Isend(strip->now[1], WIDTH, MPI_DOUBLE, strip->above, 0, MPI_COMM_WORLD, &requests[2]);
    MPI_Isend(strip->now[strip->rows], WIDTH, MPI_DOUBLE, strip->below, 0, MPI_COMM_WORLD,
              &requests[3]);
    MPI_Waitall(4, requests, statuses);
}

static double diffuse(struct strip *strip)
{
    double(*now)[WIDTH] = strip->now, (*next)[WIDTH] = strip->next, change = 0;
    for (int row = 1; row <= strip->rows; row++)
        for (int column = 1; column < WIDTH - 1; column++) {
            next[row][column] = 0.25 * (now[row - 1][column] + now[row + 1][column] +
                                        now[row][column - 1] + now[row][column + 1]);
            change += fabs(next[row][column] - now[row][column]);
        }
    strip->now = next;
    strip->next = now;
    return change;
}

static void burn(struct strip *strip)
{
    for (int row = 1; row <= strip->rows && strip->first_row + row <= BURNING_ROWS; row++)
        for (int column = 1; column < WIDTH - 1; column++)
            strip->now[row][column] += 1e-4 * exp(-1 / (0.1 + strip->now[row][column]));
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    long steps = argc > 1 ? strtol(argv[1], NULL, 10) : 1000;

    MPI_Pcontrol(0); /* the set-up is not worth measuring */
    struct strip strip = make_strip();
    __itt_domain *domain = __itt_domain_create("solver");
    __itt_string_handle *step_name = __itt_string_handle_create("step");
    __itt_string_handle *halo_name = __itt_string_handle_create("halo");
    __itt_string_handle *diffuse_name = __itt_string_handle_create("diffuse");
    __itt_string_handle *burn_name = __itt_string_handle_create("burn");
    __itt_string_handle *residual_name = __itt_string_handle_create("residual");
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Pcontrol(1);

    double residual = 0;
    for (long step = 0; step < steps; step++) {
        __itt_task_begin(domain, __itt_null, __itt_null, step_name);

        __itt_task_begin(domain, __itt_null, __itt_null, halo_name);
        exchange_halos(&strip);
        __itt_task_end(domain);

        __itt_task_begin(domain, __itt_null, __itt_null, diffuse_name);
        double change = diffuse(&strip);
        __itt_task_end(domain);

        __itt_task_begin(domain, __itt_null, __itt_null, burn_name);
        burn(&strip);
        __itt_task_end(domain);

        __itt_task_begin(domain, __itt_null, __itt_null, residual_name);
        MPI_Allreduce(&change, &residual, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
        __itt_task_end(domain);

        __itt_task_end(domain);
    }

    if (strip.above == MPI_PROC_NULL)
        printf("residual after %ld steps: %.6f\n", steps, residual);
    free(strip.now);
    free(strip.next);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
