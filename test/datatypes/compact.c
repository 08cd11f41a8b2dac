/* A datatype of millions of blocks and a short description takes next to no memory, at the origin and at the target,
 * however deep it is nested, and about as many messages as the same data in one block.
 * test: rows=two,hosts launch=2 */
#include "load/usage.h"
#include "pvars.h"

/* Each level has two instances of the one below, and a byte of its own. */
enum { LEVELS = 20, MOST_KIB = 4096 };

static MPI_Datatype nest(int *size, int *extent)
{
    MPI_Datatype type, record;

    MPI_Type_dup(MPI_UINT8_T, &type);
    *size = *extent = 1;
    for (int level = 0; level < LEVELS; level++) {
        MPI_Type_create_struct(2, (int[]){1, 2}, (MPI_Aint[]){0, 2}, (MPI_Datatype[]){MPI_UINT8_T, type}, &record);
        MPI_Type_free(&type);
        *size = 2 * *size + 1;
        *extent = 2 * *extent + 3;
        MPI_Type_create_resized(record, 0, *extent, &type);
        MPI_Type_free(&record);
    }
    MPI_Type_commit(&type);
    return type;
}

/* Checks an instance, with its gaps, and returns its end. */
static const unsigned char *check_level(const unsigned char *at, int level, unsigned char *next_value)
{
    CHECK_EQ(*at, (*next_value)++);
    if (!level)
        return at + 1;
    CHECK_EQ(at[1], 0);
    at = check_level(check_level(at + 2, level - 1, next_value), level - 1, next_value);
    CHECK_EQ(*at, 0);
    return at + 1;
}

/* Returns the messages that the origin sends. */
static long long add(const struct window *w, const unsigned char *values, int size, int count, MPI_Datatype type)
{
    MPI_Win_fence(0, w->win);
    const long long before = count_of(MESSAGES);
    if (rank == 0)
        MPI_Accumulate(values, size, MPI_UINT8_T, 1, 0, count, type, MPI_SUM, w->win);
    MPI_Win_fence(0, w->win);
    return count_of(MESSAGES) - before;
}

int main(int argc, char **argv)
{
    int size, extent;

    start_counting(&argc, &argv);
    MPI_Datatype type = nest(&size, &extent);
    struct window w = make_window(CREATED, extent, "");
    unsigned char *values = zeroed(size, 1), next_value = 0;

    for (int i = 0; i < size; i++)
        values[i] = (unsigned char)i;
    const long long plain = add(&w, values, size, size, MPI_UINT8_T);
    memset(w.bytes, 0, extent);
    const long before = usage_now().peak_kib;
    const long long nested = add(&w, values, size, 1, type);
    CHECK_BELOW(usage_now().peak_kib - before, MOST_KIB);
    if (rank == 0)
        CHECK_BELOW(nested, 2 * plain);
    else
        check_level(w.bytes, LEVELS, &next_value);

    free(values);
    MPI_Type_free(&type);
    drop_window(&w);
    return finish_counting();
}
