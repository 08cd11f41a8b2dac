/* With no window over it, the memory of MPI_Alloc_mem is like malloc's: private, also after a fork; without pages until
 * it is touched; hardly larger than what was asked for; given back; and still there after MPI_Finalize.
 * test: paths rows=one */
#include "memory.h"

enum { BLOCKS = 2000 };

static void check_heap_use(MPI_Aint size)
{
    static char *blocks[BLOCKS];
    const long before_kib = usage_now().heap_kib, asked_kib = BLOCKS * size / KIB;

    for (int i = 0; i < BLOCKS; i++) {
        blocks[i] = alloc_mem(size);
        CHECK_EQ((uintptr_t)blocks[i] % _Alignof(max_align_t), 0);
        blocks[i][0] = blocks[i][size - 1] = (char)i;
    }
    CHECK_BELOW(usage_now().heap_kib - before_kib, asked_kib * 4 / 3 + 1024);
    for (int i = 0; i < BLOCKS; i++) {
        CHECK(blocks[i][0] == (char)i && blocks[i][size - 1] == (char)i);
        MPI_Free_mem(blocks[i]);
    }
    CHECK_BELOW(usage_now().heap_kib - before_kib, KEPT / KIB / 2);
}

int main(int argc, char **argv)
{
    static const MPI_Aint sizes[] = {8, 5000, 100 * KIB, 256 * MIB};
    int64_t *blocks[LENGTH(sizes)];
    void *none = NULL;

    start(&argc, &argv);
    for (MPI_Aint size = 1; size < MIB; size = 3 * size + 1)
        check_heap_use(size);
    for (int i = 0; i < LENGTH(sizes); i++) {
        blocks[i] = alloc_mem(sizes[i]);
        blocks[i][0] = i;
        CHECK_BELOW(resident_bytes(blocks[i], sizes[i]), 4 * MIB + 1);
        CHECK(!mapping_has(blocks[i], " sh"));
        CHECK(is_private_after_fork(blocks[i], true));
    }
    CHECK_EQ(segment_file().st_ino, 0);
    record_comm_errors(MPI_COMM_WORLD);
    record_comm_errors(MPI_COMM_SELF);
    CHECK_FAILS(MPI_Alloc_mem((MPI_Aint)1 << 62, MPI_INFO_NULL, &none), MPI_ERR_NO_MEM);
    finish();
    for (int i = 0; i < LENGTH(sizes); i++)
        if (blocks[i][0] != i)
            return 1;
    return 0;
}
