/* Times PETSc's ghost update of a 2-D grid over star forests of type window, which make a window per call.
 *
 *   petsc_ghost fence|lock|active...   how the windows synchronise
 */
#include <petscdmda.h>
#include <petscsf.h>

enum { GRID = 64, BATCHES = 7, UPDATES = 50 };

static long windows_created;

/* Counts through the profiling interface, to be sure of what is being timed. */
int MPI_Win_create(void *base, MPI_Aint size, int disp_unit, MPI_Info info, MPI_Comm comm, MPI_Win *win)
{
    windows_created++;
    return PMPI_Win_create(base, size, disp_unit, info, comm, win);
}

static PetscScalar value(PetscInt batch, PetscInt i, PetscInt j)
{
    return (batch * GRID + j) * GRID + i + 1;
}

static PetscErrorCode fill(DM grid, Vec global, PetscInt batch)
{
    DMDALocalInfo box;
    PetscScalar **values;

    PetscFunctionBeginUser;
    PetscCall(DMDAGetLocalInfo(grid, &box));
    PetscCall(DMDAVecGetArray(grid, global, &values));
    for (PetscInt j = box.ys; j < box.ys + box.ym; j++)
        for (PetscInt i = box.xs; i < box.xs + box.xm; i++)
            values[j][i] = value(batch, i, j);
    PetscCall(DMDAVecRestoreArray(grid, global, &values));
    PetscFunctionReturn(0);
}

static PetscErrorCode check(DM grid, Vec ghosted, PetscInt batch)
{
    DMDALocalInfo box;
    PetscScalar **values;

    PetscFunctionBeginUser;
    PetscCall(DMDAGetLocalInfo(grid, &box));
    PetscCall(DMDAVecGetArray(grid, ghosted, &values));
    for (PetscInt j = box.gys; j < box.gys + box.gym; j++)
        for (PetscInt i = box.gxs; i < box.gxs + box.gxm; i++)
            PetscCheck(values[j][i] == value(batch, i, j), PETSC_COMM_SELF, PETSC_ERR_PLIB, "wrong data");
    PetscCall(DMDAVecRestoreArray(grid, ghosted, &values));
    PetscFunctionReturn(0);
}

static PetscErrorCode time_batch(DM grid, Vec global, Vec ghosted, PetscReal *microseconds)
{
    const long before = windows_created;

    PetscFunctionBeginUser;
    PetscCallMPI(MPI_Barrier(PETSC_COMM_WORLD));
    const double start = MPI_Wtime();
    for (int i = 0; i < UPDATES; i++)
        PetscCall(DMGlobalToLocal(grid, global, INSERT_VALUES, ghosted));
    *microseconds = (MPI_Wtime() - start) * 1e6 / UPDATES;
    PetscCheck(windows_created - before >= UPDATES, PETSC_COMM_SELF, PETSC_ERR_PLIB, "PETSc reused its windows");
    PetscFunctionReturn(0);
}

static PetscErrorCode measure(const char *sync)
{
    PetscReal microseconds[BATCHES];
    DM grid;
    Vec global, ghosted;

    PetscFunctionBeginUser;
    PetscCall(PetscOptionsSetValue(NULL, "-sf_window_sync", sync));
    PetscCall(DMDACreate2d(PETSC_COMM_WORLD, DM_BOUNDARY_NONE, DM_BOUNDARY_NONE, DMDA_STENCIL_BOX, GRID, GRID,
                           PETSC_DECIDE, PETSC_DECIDE, 1, 1, NULL, NULL, &grid));
    PetscCall(DMSetUp(grid));
    PetscCall(DMCreateGlobalVector(grid, &global));
    PetscCall(DMCreateLocalVector(grid, &ghosted));
    for (PetscInt batch = 0; batch < BATCHES; batch++) {
        PetscCall(fill(grid, global, batch));
        PetscCall(time_batch(grid, global, ghosted, &microseconds[batch]));
        PetscCall(check(grid, ghosted, batch));
    }
    PetscCall(PetscSortReal(BATCHES, microseconds));
    PetscCallMPI(MPI_Barrier(PETSC_COMM_WORLD));
    PetscCall(PetscPrintf(PETSC_COMM_WORLD, "%s: %g us\n", sync, (double)microseconds[BATCHES / 2]));
    fflush(stdout);
    PetscCall(VecDestroy(&ghosted));
    PetscCall(VecDestroy(&global));
    PetscCall(DMDestroy(&grid));
    PetscFunctionReturn(0);
}

int main(int argc, char **argv)
{
    PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
    PetscCall(PetscOptionsSetValue(NULL, "-sf_type", "window"));
    PetscCall(PetscOptionsSetValue(NULL, "-sf_window_flavor", "create"));
    for (int i = 1; i < argc; i++)
        PetscCall(measure(argv[i]));
    PetscCall(PetscFinalize());
    return 0;
}
