/* MPI_Win_get_info reports every key on every flavour with the value in effect: the default where none was given, where
 * the key doesn't apply, or where the value makes no sense. MPI_Win_set_info changes the keys that may change, and on
 * that window only.
 * test: rows=one,two,hosts */
#include "fixture.h"

#ifndef REPORTS_AS_GIVEN
#define REPORTS_AS_GIVEN false
#endif

enum { ANY = 15, SIZED = ANY - (1 << DYNAMIC), OWN_MEMORY = 1 << ALLOCATED | 1 << SHARED };

static const struct key {
    const char *name, *preset, *given, *reported, *nonsense;
    int flavors;
    bool changes;
} keys[] = {
    {"no_locks", "false", "TRUE", "true", "perhaps", ANY, false},
    {"accumulate_ordering", "rar,raw,war,waw", "none", "none", "rar,sideways", ANY, true},
    {"accumulate_ordering", "rar,raw,war,waw", "RAR , waw", "rar,waw", NULL, ANY, true},
    {"accumulate_ops", "same_op_no_op", "same_op", "same_op", NULL, ANY, true},
    {"same_size", "false", "true", "true", "perhaps", SIZED, false},
    {"same_disp_unit", "false", "True", "true", "perhaps", SIZED, false},
    {"alloc_shared_noncontig", "false", "true", "true", "perhaps", 1 << SHARED, false},
    {"mpi_minimum_memory_alignment", "64", "4096", "4096", "100", OWN_MEMORY, false},
    {"which_accumulate_ops", "max,min,sum,prod,maxloc,minloc,band,bor,bxor,land,lor,lxor,replace,no_op,cswap",
     "Sum, no_op", "sum,no_op", "sum,divide", ANY, true},
    {"acc_single_intrinsic", "false", "true", "true", "perhaps", ANY, true},
    {"osc_ext_ops", "put,get,accumulate,get_accumulate,fetch_and_op,compare_and_swap", "put , GET", "put,get",
     "teleport", ANY, true},
    {"osc_ext_only_rank", "none", "0", "0", "1000", SIZED, false},
    {"osc_ext_exchange", "deferred", "Eager", "eager", "soon", SIZED, false},
    {"osc_ext_num_notify", "0", "12", "12", "-3", ANY, false},
    {"osc_ext_memory_model", "unified", "separate", "separate", "blurred", OWN_MEMORY, false},
    {"osc_ext_arrivals", "false", "True", "true", "perhaps", ANY, false},
    {"mpi_assert_max_num_notify", "0", "40", "40", "many", ANY, false},
    {"mpi_assert_same_num_notifications", "false", "true", "true", "perhaps", ANY, false},
    {"mpi_accumulate_granularity", "0", "64", "64", "-8", ANY, true},
};

static const char *hint(const struct key *key, const char *value)
{
    static char text[200];
    snprintf(text, sizeof(text), "%s=%s;no_such_key=1", key->name, value);
    return in_case = text;
}

/* Every key is at its default but `changed`, if that isn't NULL. */
static void check_keys(const struct window *w, const struct key *changed)
{
    for (const struct key *key = keys; key < keys + LENGTH(keys); key++)
        CHECK_HINT(w->win, key->name,
                   changed && strcmp(key->name, changed->name) == 0 ? changed->reported : key->preset);
}

static void run(enum flavor flavor, const struct key *key, const struct window *bystander)
{
    bool applies = key->flavors & 1 << flavor;
    struct window w = make_window(flavor, 0, hint(key, key->given));

    /* A dynamic window has no size or unit, so whether these keys apply to it is the component's choice. */
    if (flavor != DYNAMIC || key->flavors != SIZED)
        check_keys(&w, applies ? key : NULL);
    drop_window(&w);

    w = make_window(flavor, 0, key->nonsense ? hint(key, key->nonsense) : "");
    check_keys(&w, NULL);
    if (REPORTS_AS_GIVEN && !key->changes) {
        drop_window(&w);
        return;
    }
    set_hints(w.win, hint(key, REPORTS_AS_GIVEN ? key->reported : key->given));
    check_keys(&w, key->changes ? key : NULL);
    check_keys(bystander, NULL);
    set_hints(w.win, key->nonsense && !REPORTS_AS_GIVEN ? hint(key, key->nonsense) : "no_such_key=1");
    check_keys(&w, key->changes ? key : NULL);
    set_hints(w.win, hint(key, key->preset));
    check_keys(&w, NULL);
    drop_window(&w);
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    struct window bystander = make_window(CREATED, 0, "");
    for (enum flavor flavor = CREATED; flavor < FLAVORS; flavor++)
        for (int i = 0; i < LENGTH(keys); i++)
            run(flavor, &keys[i], &bystander);
    drop_window(&bystander);
    return finish();
}
