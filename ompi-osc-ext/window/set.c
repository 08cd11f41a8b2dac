/* The membership of combined handles. */
#include "window/set.h"

#include "base/report.h"

#include <stdlib.h>

static int by_key(const void *left, const void *right)
{
    const uint64_t a = ext_id_key((*(ext_window *const *)left)->id), b = ext_id_key((*(ext_window *const *)right)->id);
    return (a > b) - (a < b);
}

/* `names` is filled at first need. */
static bool contains(ompi_group_t *group, ext_map *names, const ext_window *member)
{
    if (member->handle->w_group == group)
        return true;
    if (!names->used)
        for (int rank = 0; rank < group->grp_proc_count; rank++)
            ext_map_set(names, ext_group_name(group, rank), 1);
    for (int rank = 0; rank < member->ranks; rank++)
        if (!ext_map_get(names, ext_window_name(member, rank)))
            return false;
    return true;
}

int ext_set_collect(ext_window *const windows[], int count, ompi_group_t *group, ext_window ***members,
                    int *member_count)
{
    size_t total = 0, listed = 0;
    ext_map names = {0};
    int error = MPI_SUCCESS;

    for (int i = 0; i < count; i++)
        total += windows[i]->flavor == EXT_FLAVOR_COMBINED ? (size_t)windows[i]->partner_count : 1;
    ext_window **list = ext_alloc((total + 1) * sizeof(ext_window *));
    for (int i = 0; i < count; i++)
        EXT_SET_FOREACH (member, windows[i])
            list[listed++] = member;
    qsort(list, listed, sizeof(ext_window *), by_key);
    for (size_t i = 0; i < listed && !error; i++) {
        if (i && list[i] == list[i - 1])
            error = EXT_ERROR(MPI_ERR_ARG, "MPIX_Win_combine: a window is named twice");
        else if (!contains(group, &names, list[i]))
            error = EXT_ERROR(MPI_ERR_GROUP, "MPIX_Win_combine: a window has a rank that the communicator lacks");
    }
    ext_map_clear(&names);
    if (error)
        free(list);
    *members = error ? NULL : list;
    *member_count = (int)listed;
    return error;
}

void ext_set_adopt(ext_window *combined, ext_window **members, int count)
{
    combined->partners = members;
    combined->partner_count = count;
    EXT_SET_FOREACH (member, combined) {
        member->partners = ext_realloc(member->partners, (size_t)(member->partner_count + 1) * sizeof(ext_window *));
        member->partners[member->partner_count++] = combined;
        combined->observed |= member->observed;
    }
}

void ext_set_leave(ext_window *window)
{
    for (int i = 0; i < window->partner_count; i++) {
        ext_window *partner = window->partners[i];
        int at = 0;
        while (partner->partners[at] != window)
            at++;
        memmove(partner->partners + at, partner->partners + at + 1,
                (size_t)(--partner->partner_count - at) * sizeof(ext_window *));
        if (partner->locked_with == window)
            partner->locked_with = NULL;
    }
    window->partner_count = 0;
}
