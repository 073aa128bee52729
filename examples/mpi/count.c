/* Usage: mpirun count FILE. Each rank counts the lines and bytes of its share, and rank 0 prints the totals. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
    if (file == NULL) {
        fprintf(stderr, "rank %d cannot open %s\n", rank, argc == 2 ? argv[1] : "its input: give one file");
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    fseek(file, 0, SEEK_END);
    long size = ftell(file);
    long start = size * rank / ranks;
    long end = size * (rank + 1) / ranks;
    fseek(file, start, SEEK_SET);

    long own[2] = {0, end - start};
    for (long at = start; at < end; at++) {
        own[0] += getc(file) == '\n';
    }
    fclose(file);

    long total[2];
    MPI_Reduce(own, total, 2, MPI_LONG, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0) {
        printf("lines %ld\nbytes %ld\n", total[0], total[1]);
    }
    MPI_Finalize();
    return 0;
}
