/* A program without windows or messages, whose whole run is the start-up and shut-down of MPI. */
#include <mpi.h>

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    return MPI_Finalize();
}
