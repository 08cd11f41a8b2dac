/* Randomly nested datatypes, at the origin and at the target, reach just the ints that their definition names, in its
 * order. The expected places are worked out here, without MPI.
 * test: rows=two,hosts,no-cma */
#include "fixture.h"

enum { ROUNDS = 150, DEEPEST = 6, MOST_INTS = 40000, SPAN = 1 << 18, INT = sizeof(int), MOST_PARTS = 200 };

/* A datatype whose ints lie, each at a place of its own, between 0 and its extent. */
struct tree {
    MPI_Datatype type;
    int count, extent;
    int *places;
};

static uint64_t chance = 1;

static struct tree new_tree(int count)
{
    return (struct tree){.places = zeroed(count, INT)};
}

static void drop_tree(struct tree *tree)
{
    MPI_Type_free(&tree->type);
    free(tree->places);
}

/* Notes `length` instances of `part` from the int `start` on. */
static void add_instances(struct tree *tree, const struct tree *part, int start, int length)
{
    for (int i = 0; i < length * part->count; i++)
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): zeroed() never returns NULL
        tree->places[tree->count++] = start + i / part->count * part->extent + part->places[i % part->count];
    if (start + length * part->extent > tree->extent)
        tree->extent = start + length * part->extent;
}

/* Gives the tree `type`, with its extent and a random gap. */
static struct tree seal(struct tree tree, MPI_Datatype type)
{
    tree.extent += draw(&chance, 3) == 0;
    MPI_Type_create_resized(type, 0, (MPI_Aint)tree.extent * INT, &tree.type);
    MPI_Type_free(&type);
    return tree;
}

static struct tree strided(const struct tree *part, int count)
{
    const int length = 1 + draw(&chance, 2), stride = length * part->extent + draw(&chance, 3);
    const int first = draw(&chance, 3) ? 0 : (count - 1) * stride, step = first ? -stride : stride;
    struct tree tree = new_tree(count * length * part->count);
    MPI_Datatype vector, moved;

    for (int i = 0; i < count; i++)
        add_instances(&tree, part, first + i * step, length);
    MPI_Type_create_hvector(count, length, (MPI_Aint)step * INT, part->type, &vector);
    MPI_Type_create_hindexed_block(1, 1, &(MPI_Aint){(MPI_Aint)first * INT}, vector, &moved);
    MPI_Type_free(&vector);
    return seal(tree, moved);
}

/* Shuffled blocks of up to `longest` instances of two parts, some empty and some adjacent. */
static struct tree irregular(const struct tree parts[2], int count, int longest)
{
    static int lengths[MOST_PARTS], starts[MOST_PARTS], kinds[MOST_PARTS];
    static MPI_Aint offsets[MOST_PARTS];
    static MPI_Datatype types[MOST_PARTS];
    int total = 0;
    MPI_Datatype type;

    for (int i = 0, end = draw(&chance, 2); i < count; i++) {
        const int other = draw(&chance, 2) ? draw(&chance, i + 1) : i;
        lengths[i] = lengths[other];
        starts[i] = starts[other];
        kinds[i] = kinds[other];
        kinds[other] = draw(&chance, 2);
        lengths[other] = i && draw(&chance, 10) == 0 ? 0 : 1 + draw(&chance, longest);
        starts[other] = end;
        end += lengths[other] * parts[kinds[other]].extent + draw(&chance, 3);
        total += lengths[other] * parts[kinds[other]].count;
    }
    struct tree tree = new_tree(total);
    for (int i = 0; i < count; i++) {
        add_instances(&tree, &parts[kinds[i]], starts[i], lengths[i]);
        offsets[i] = (MPI_Aint)starts[i] * INT;
        types[i] = parts[kinds[i]].type;
    }
    MPI_Type_create_struct(count, lengths, offsets, types, &type);
    return seal(tree, type);
}

/* Its extent is at most about `room`. */
static struct tree grow(int depth, int room)
{
    if (!depth || room < 16) {
        struct tree leaf = new_tree(1);
        leaf.count = leaf.extent = 1;
        MPI_Type_dup(MPI_INT, &leaf.type);
        return leaf;
    }
    const int longest = draw(&chance, 2) ? 1 : draw(&chance, 4) ? 2 : 12;
    const int wanted = 2 + draw(&chance, draw(&chance, 4) ? 3 : MOST_PARTS - 1);
    const int most = room / (longest + 4), count = wanted < most ? wanted : 1 + most / 2;
    const int each = (room / count - 3) / (longest + 1);
    struct tree parts[2] = {grow(depth - 1, each), grow(draw(&chance, depth), each)};
    const struct tree tree = draw(&chance, 2) ? strided(&parts[0], count) : irregular(parts, count, longest);

    drop_tree(&parts[0]);
    drop_tree(&parts[1]);
    return tree;
}

static int place_of(const struct tree *tree, int index)
{
    return index / tree->count * tree->extent + tree->places[index % tree->count];
}

/* Each rank puts `ints` from `here` to `there`, adds them twice, and reads them back the same way. */
static void exchange(const struct window *w, enum epoch kind, const struct tree *here, const struct tree *there,
                     int ints)
{
    const int mine = ints / here->count, theirs = (ints + there->count - 1) / there->count;
    int *source = zeroed(mine * here->extent, INT), *back = zeroed(mine * here->extent, INT);
    int *packed = zeroed(ints, INT), *memory = (int *)w->bytes;
    const MPI_Aint disp = w->first[w->right];

    for (int i = 0; i < ints; i++)
        source[place_of(here, i)] = 1 + i;
    begin_epoch(w, kind);
    MPI_Put(source, mine, here->type, w->right, disp, theirs, there->type, w->win);
    end_epoch(w, kind);
    begin_epoch(w, kind);
    MPI_Accumulate(source, mine, here->type, w->right, disp, theirs, there->type, MPI_SUM, w->win);
    MPI_Get_accumulate(source, mine, here->type, back, mine, here->type, w->right, disp, theirs, there->type, MPI_SUM,
                       w->win);
    end_epoch(w, kind);
    for (int i = 0; i < mine * here->extent; i++)
        CHECK_EQ(back[i], 2 * source[i]);

    const int whole = ints / there->count * there->count;
    begin_epoch(w, kind);
    MPI_Get(packed, whole, MPI_INT, w->right, disp, whole / there->count, there->type, w->win);
    MPI_Get(back, mine, here->type, w->right, disp, whole / there->count, there->type, w->win);
    end_epoch(w, kind);
    for (int i = 0; i < ints; i++) {
        CHECK_EQ(packed[i], i < whole ? 3 * (1 + i) : 0);
        CHECK_EQ(back[place_of(here, i)], (i < whole ? 3 : 2) * (1 + i));
        CHECK_EQ(memory[place_of(there, i)], 3 * (1 + i));
        memory[place_of(there, i)] = 0;
    }
    for (int i = 0; i < theirs * there->extent; i++)
        CHECK_EQ(memory[i], 0);
    free(source);
    free(back);
    free(packed);
}

static void try_round(const struct window *w, int round)
{
    struct tree there = grow(1 + draw(&chance, DEEPEST), SPAN / 8);
    struct tree other = grow(draw(&chance, DEEPEST), SPAN / 64), *here = draw(&chance, 3) ? &other : &there;
    const int fit = (SPAN / there.extent - 1) * there.count;
    int ints = draw(&chance, 4) ? there.count : MOST_INTS;

    ints = (ints < fit ? ints : fit) / here->count * here->count;
    MPI_Type_commit(&there.type);
    MPI_Type_commit(&other.type);
    if (ints)
        exchange(w, round % 2 ? FENCE : LOCK_ALL, here, &there, ints);
    drop_tree(&there);
    drop_tree(&other);
}

int main(int argc, char **argv)
{
    static char description[32];

    start(&argc, &argv);
    in_case = description;
    for (enum flavor flavor = CREATED; flavor <= DYNAMIC; flavor++) {
        struct window w = make_window(flavor, (MPI_Aint)SPAN * INT, "");
        for (int round = 0; round < ROUNDS; round++) {
            snprintf(description, sizeof description, "round %d", round);
            try_round(&w, round);
        }
        drop_window(&w);
    }
    return finish();
}
