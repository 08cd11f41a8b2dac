/* A DMDA Poisson solve and PetscSF bcast, reduce and fetch-and-op on an irregular graph, run with
 * -sf_type window (get and accumulate with indexed types under fence, lock and PSCW) and compared
 * with -sf_type basic and with closed forms. */
#include <petscdmda.h>
#include <petscksp.h>
#include <petscsf.h>

enum { GRID = 16, MAX_ROOTS = 300, MAX_RANKS = 8, MAX_LEAVES = 2 * MAX_ROOTS * MAX_RANKS, ROUNDS = 4 };

typedef struct {
    PetscScalar field[GRID * GRID];         /* this rank's part of the Poisson solution */
    PetscScalar leaves[ROUNDS][MAX_LEAVES]; /* after bcast */
    PetscScalar sums[ROUNDS][MAX_ROOTS];    /* after reduce with MPI_SUM */
    PetscInt maxima[ROUNDS][MAX_ROOTS];     /* after reduce with MPI_MAX */
} Result;

#define Expect(condition, what) PetscCheck(condition, PETSC_COMM_SELF, PETSC_ERR_PLIB, "wrong answer: %s", what)

/* Guards against a run that passes because it never used the implementation that was asked for. */
static PetscErrorCode ExpectType(PetscSF sf, PetscSFType type)
{
    PetscBool same;

    PetscFunctionBeginUser;
    PetscCall(PetscObjectTypeCompare((PetscObject)sf, type, &same));
    PetscCheck(same, PETSC_COMM_SELF, PETSC_ERR_PLIB, "the star forest is not of type %s", type);
    PetscFunctionReturn(0);
}

/* The five-point stencil is exact for this function, which vanishes on the boundary. */
static PetscReal Bubble(PetscInt i)
{
    PetscReal x = (i + 1.0) / (GRID + 1);
    return x * (1 - x);
}

static PetscErrorCode Poisson(PetscSFType type, Result *result)
{
    const PetscReal h = 1.0 / (GRID + 1);
    DM da;
    DMDALocalInfo box;
    VecScatter ghosts;
    Mat A;
    Vec b, u, ghosted;
    KSP ksp;
    PC pc;
    PetscScalar **values;
    PetscInt n = 0;

    PetscFunctionBeginUser;
    PetscCall(DMDACreate2d(PETSC_COMM_WORLD, DM_BOUNDARY_NONE, DM_BOUNDARY_NONE, DMDA_STENCIL_BOX, GRID, GRID,
                           PETSC_DECIDE, PETSC_DECIDE, 1, 1, NULL, NULL, &da));
    PetscCall(DMSetUp(da));
    PetscCall(DMDAGetScatter(da, &ghosts, NULL));
    PetscCall(ExpectType(ghosts, type));
    PetscCall(DMDAGetLocalInfo(da, &box));
    PetscCall(DMCreateMatrix(da, &A));
    PetscCall(DMCreateGlobalVector(da, &b));
    PetscCall(DMCreateGlobalVector(da, &u));
    PetscCall(DMCreateLocalVector(da, &ghosted));

    PetscCall(DMDAVecGetArray(da, b, &values));
    for (PetscInt j = box.ys; j < box.ys + box.ym; j++) {
        for (PetscInt i = box.xs; i < box.xs + box.xm; i++) {
            const MatStencil row = {.i = i, .j = j};
            const MatStencil neighbours[4] = {
                {.i = i - 1, .j = j}, {.i = i + 1, .j = j}, {.i = i, .j = j - 1}, {.i = i, .j = j + 1}};

            PetscCall(MatSetValuesStencil(A, 1, &row, 1, &row, &(PetscScalar){4}, INSERT_VALUES));
            for (const MatStencil *c = neighbours; c < neighbours + 4; c++)
                if (c->i >= 0 && c->i < GRID && c->j >= 0 && c->j < GRID)
                    PetscCall(MatSetValuesStencil(A, 1, &row, 1, c, &(PetscScalar){-1}, INSERT_VALUES));
            values[j][i] = 2 * h * h * (Bubble(i) + Bubble(j));
        }
    }
    PetscCall(DMDAVecRestoreArray(da, b, &values));
    PetscCall(MatAssemblyBegin(A, MAT_FINAL_ASSEMBLY));
    PetscCall(MatAssemblyEnd(A, MAT_FINAL_ASSEMBLY));

    PetscCall(KSPCreate(PETSC_COMM_WORLD, &ksp));
    PetscCall(KSPSetOperators(ksp, A, A));
    PetscCall(KSPSetType(ksp, KSPCG));
    PetscCall(KSPGetPC(ksp, &pc));
    PetscCall(PCSetType(pc, PCJACOBI));
    PetscCall(KSPSetTolerances(ksp, 1e-12, PETSC_DEFAULT, PETSC_DEFAULT, 200));
    PetscCall(KSPSolve(ksp, b, u));

    PetscCall(DMGlobalToLocal(da, u, INSERT_VALUES, ghosted));
    PetscCall(DMDAVecGetArray(da, ghosted, &values));
    for (PetscInt j = box.gys; j < box.gys + box.gym; j++) {
        for (PetscInt i = box.gxs; i < box.gxs + box.gxm; i++) {
            Expect(PetscAbsScalar(values[j][i] - Bubble(i) * Bubble(j)) < 1e-10, "Poisson solution");
            result->field[n++] = values[j][i];
        }
    }
    PetscCall(DMDAVecRestoreArray(da, ghosted, &values));

    PetscCall(KSPDestroy(&ksp));
    PetscCall(VecDestroy(&ghosted));
    PetscCall(VecDestroy(&u));
    PetscCall(VecDestroy(&b));
    PetscCall(MatDestroy(&A));
    PetscCall(DMDestroy(&da));
    PetscFunctionReturn(0);
}

static PetscInt RootCount(int owner)
{
    return MAX_ROOTS - 37 * owner;
}

/* Whether `rank` has a leaf on this root. One at most: MPI forbids overlap in a target datatype. */
static PetscBool HasEdge(int rank, int owner, PetscInt root)
{
    unsigned hash = (unsigned)((rank * MAX_RANKS + owner) * MAX_ROOTS + root) * 2654435761u;
    return (PetscBool)((hash >> 16) % 5 < 3);
}

/* Every leaf adds its rank's bit to its root, so a fetched value names the ranks that came first. */
static PetscErrorCode FetchAndOp(PetscSF sf, int rank, int size)
{
    static PetscInt roots[MAX_ROOTS], bits[MAX_LEAVES], fetched[MAX_LEAVES];
    static PetscInt mine[MAX_RANKS][MAX_ROOTS], seen[MAX_RANKS][MAX_ROOTS];
    const PetscInt *slots;
    const PetscSFNode *edges;
    PetscInt nroots, nleaves;

    PetscFunctionBeginUser;
    PetscCall(PetscSFGetGraph(sf, &nroots, &nleaves, &slots, &edges));
    PetscCall(PetscArrayzero(roots, nroots));
    for (PetscInt l = 0; l < nleaves; l++)
        bits[slots[l]] = 1 << rank;
    PetscCallMPI(MPI_Barrier(PETSC_COMM_WORLD));
    PetscCall(PetscSFFetchAndOpBegin(sf, MPIU_INT, roots, bits, fetched, MPI_SUM));
    PetscCall(PetscSFFetchAndOpEnd(sf, MPIU_INT, roots, bits, fetched, MPI_SUM));

    /* The updates were atomic if the leaves of a root saw 0, 1, 2, ... earlier ones, once each. */
    PetscCall(PetscMemzero(mine, sizeof mine));
    for (PetscInt l = 0; l < nleaves; l++)
        mine[edges[l].rank][edges[l].index] = 1 << __builtin_popcount(fetched[slots[l]]);
    PetscCallMPI(MPI_Allreduce(mine, seen, MAX_RANKS * MAX_ROOTS, MPIU_INT, MPI_SUM, PETSC_COMM_WORLD));
    for (PetscInt r = 0; r < nroots; r++) {
        PetscInt all = 0;

        for (int p = 0; p < size; p++)
            all |= HasEdge(p, rank, r) << p;
        Expect(roots[r] == all, "fetch-and-op total");
        Expect(seen[rank][r] == (1 << __builtin_popcount(all)) - 1, "fetch-and-op order");
    }
    PetscFunctionReturn(0);
}

static PetscErrorCode Graph(PetscSFType type, Result *result)
{
    static PetscSFNode edges[MAX_LEAVES];
    static PetscInt slots[MAX_LEAVES], int_roots[MAX_ROOTS], int_leaves[MAX_LEAVES];
    static PetscScalar roots[MAX_ROOTS], leaves[MAX_LEAVES];
    PetscSF sf;
    PetscInt nroots, nleaves = 0;
    int rank, size;

    PetscFunctionBeginUser;
    PetscCallMPI(MPI_Comm_rank(PETSC_COMM_WORLD, &rank));
    PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &size));
    PetscCheck(size <= MAX_RANKS, PETSC_COMM_WORLD, PETSC_ERR_WRONG_MPI_SIZE, "at most %d ranks", MAX_RANKS);
    nroots = RootCount(rank);
    for (PetscInt root = MAX_ROOTS - 1; root >= 0; root--) {
        for (int owner = 0; owner < size; owner++) {
            if (root >= RootCount(owner) || !HasEdge(rank, owner, root))
                continue;
            edges[nleaves] = (PetscSFNode){.rank = owner, .index = root};
            slots[nleaves] = nleaves + nleaves / 3; /* leaves holes */
            nleaves++;
        }
    }
    PetscCall(PetscSFCreate(PETSC_COMM_WORLD, &sf));
    PetscCall(PetscSFSetFromOptions(sf));
    PetscCall(ExpectType(sf, type));
    PetscCall(PetscSFSetGraph(sf, nroots, nleaves, slots, PETSC_COPY_VALUES, edges, PETSC_COPY_VALUES));
    PetscCall(PetscSFSetUp(sf));

    for (int round = 0; round < ROUNDS; round++) {
        for (PetscInt r = 0; r < nroots; r++)
            roots[r] = 10000 * round + 1000 * rank + r;
        for (PetscInt l = 0; l < MAX_LEAVES; l++)
            leaves[l] = -1;
        PetscCall(PetscSFBcastBegin(sf, MPIU_SCALAR, roots, leaves, MPI_REPLACE));
        PetscCall(PetscSFBcastEnd(sf, MPIU_SCALAR, roots, leaves, MPI_REPLACE));
        PetscCall(PetscArraycpy(result->leaves[round], leaves, MAX_LEAVES));

        for (PetscInt l = 0; l < MAX_LEAVES; l++)
            leaves[l] = l + rank;
        PetscCall(PetscSFReduceBegin(sf, MPIU_SCALAR, leaves, roots, MPIU_SUM));
        PetscCall(PetscSFReduceEnd(sf, MPIU_SCALAR, leaves, roots, MPIU_SUM));
        PetscCall(PetscArraycpy(result->sums[round], roots, nroots));

        for (PetscInt r = 0; r < nroots; r++)
            int_roots[r] = r % 50;
        for (PetscInt l = 0; l < MAX_LEAVES; l++)
            int_leaves[l] = (7 * l + 31 * rank + round) % 101;
        PetscCall(PetscSFReduceBegin(sf, MPIU_INT, int_leaves, int_roots, MPI_MAX));
        PetscCall(PetscSFReduceEnd(sf, MPIU_INT, int_leaves, int_roots, MPI_MAX));
        PetscCall(PetscArraycpy(result->maxima[round], int_roots, nroots));

        PetscCall(FetchAndOp(sf, rank, size));
    }
    PetscCall(PetscSFDestroy(&sf));
    PetscFunctionReturn(0);
}

static PetscErrorCode Compute(PetscSFType type, Result *result)
{
    PetscFunctionBeginUser;
    PetscCall(PetscMemzero(result, sizeof *result));
    PetscCall(PetscOptionsSetValue(NULL, "-sf_type", type));
    PetscCall(Poisson(type, result));
    PetscCall(Graph(type, result));
    PetscFunctionReturn(0);
}

int main(int argc, char **argv)
{
    static Result basic, window;
    char *parts[32], sync[16], flavor[16];
    PetscInt nparts = 32;

    PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
    PetscCall(PetscOptionsGetStringArray(NULL, NULL, "-parts", parts, &nparts, NULL));
    PetscCall(Compute(PETSCSFBASIC, &basic));
    for (PetscInt p = 0; p < nparts; p++) {
        PetscCheck(sscanf(parts[p], "%15[a-z]-%15[a-z]", sync, flavor) == 2, PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT,
                   "%s is not SYNC-FLAVOR", parts[p]);
        PetscCall(PetscOptionsSetValue(NULL, "-sf_window_sync", sync));
        PetscCall(PetscOptionsSetValue(NULL, "-sf_window_flavor", flavor));
        PetscCall(Compute(PETSCSFWINDOW, &window));
        for (int i = 0; i < GRID * GRID; i++)
            Expect(PetscAbsScalar(window.field[i] - basic.field[i]) < 1e-12, "Poisson solution against basic");
        // NOLINTBEGIN(bugprone-suspicious-memory-comparison,cert-exp42-c,cert-flp37-c): equal to the bit
        Expect(!memcmp(window.leaves, basic.leaves, sizeof basic.leaves), "bcast");
        Expect(!memcmp(window.sums, basic.sums, sizeof basic.sums), "reduce with MPI_SUM");
        // NOLINTEND(bugprone-suspicious-memory-comparison,cert-exp42-c,cert-flp37-c)
        Expect(!memcmp(window.maxima, basic.maxima, sizeof basic.maxima), "reduce with MPI_MAX");
        PetscCallMPI(MPI_Barrier(PETSC_COMM_WORLD));
        PetscCall(PetscPrintf(PETSC_COMM_WORLD, "%s: passed\n", parts[p]));
        PetscCall(PetscFree(parts[p]));
    }
    PetscCall(PetscFinalize());
    return 0;
}
