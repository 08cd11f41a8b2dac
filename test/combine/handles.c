/* A combined handle has a group, a name and attributes, passes info on to its members, stands for them in another
 * combine, and is freed locally. Freeing a member takes it out. */
#include "members.h"

static void helper_calls(const struct set *s)
{
    char name[MPI_MAX_OBJECT_NAME];
    int keyval, length, likeness;
    MPI_Group group;

    MPI_Win_get_group(s->all.win, &group);
    MPI_Group_compare(group, s->all.group, &likeness);
    CHECK_EQ(likeness, MPI_IDENT);
    MPI_Group_free(&group);

    MPI_Win_set_name(s->all.win, "fields");
    MPI_Win_get_name(s->all.win, name, &length);
    CHECK(strcmp(name, "fields") == 0);

    MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, MPI_WIN_NULL_DELETE_FN, &keyval, NULL);
    MPI_Win_set_attr(s->all.win, keyval, name);
    CHECK(attribute(s->all.win, keyval) == name);
    MPI_Win_delete_attr(s->all.win, keyval);
    MPI_Win_free_keyval(&keyval);

    set_hints(s->all.win, "accumulate_ordering=none");
    for (int m = 0; m < s->count; m++)
        CHECK_HINT(s->member[m].win, "accumulate_ordering", "none");
}

static void check_all_epochs(const struct set *s)
{
    static int round;

    for (enum epoch kind = FENCE; kind < EXCLUSIVE; kind++) {
        begin_epoch(&s->all, kind);
        put_on_each(s, ++round);
        end_epoch(&s->all, kind);
        check_each(s, round);
    }
}

static void free_in_turn(struct window *all)
{
    if (rank > 0)
        hear(rank - 1, MPI_COMM_WORLD);
    MPI_Win_free(&all->win);
    if (rank + 1 < nranks)
        tell(rank + 1, MPI_COMM_WORLD);
    drop_window(all);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    struct set s = make_set(WORDS(1), false);
    helper_calls(&s);

    /* The first member is freed, and a new window takes its place in a handle built on the old one. */
    drop_window(&s.member[0]);
    s.member[0] = make_window(DYNAMIC, WORDS(1), "");
    struct window inner = s.all;
    s.all = combine(2, (MPI_Win[]){inner.win, s.member[0].win});
    check_all_epochs(&s);
    free_in_turn(&inner);
    check_all_epochs(&s);

    while (s.count > 2)
        drop_window(&s.member[--s.count]);
    check_all_epochs(&s);
    free_in_turn(&s.all);
    for (int m = 0; m < s.count; m++) {
        check_usable(&s.member[m]);
        drop_window(&s.member[m]);
    }
    return finish();
}
