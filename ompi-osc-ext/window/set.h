/* Synchronisation works on a set of windows: the members of a combined handle, or a plain window as the set of one. */
#ifndef EXT_WINDOW_SET_H
#define EXT_WINDOW_SET_H

#include "window/window.h"

/* NULL past the last. */
static inline ext_window *ext_set_member(ext_window *set, int index)
{
    if (set->flavor != EXT_FLAVOR_COMBINED)
        return index ? NULL : set;
    return index < set->partner_count ? set->partners[index] : NULL;
}

/* The inner loop runs once, to declare `member`; so `break` acts as `continue`. */
#define EXT_SET_FOREACH(member, set)                                                                                   \
    for (int member##_index = 0; ext_set_member(set, member##_index); member##_index++)                                \
        for (ext_window * (member) = ext_set_member(set, member##_index); (member); (member) = NULL)

/* The rank in `to` of a rank of `from`, or -1. */
static inline int ext_translate_rank(const ext_window *from, int rank, const ext_window *to)
{
    return from->family == to->family ? rank : ext_window_rank_of(to, ext_window_name(from, rank));
}

/* The members that have the set's rank `rank`, which is `target` in each. */
#define EXT_SET_FOREACH_WITH(member, target, set, rank)                                                                \
    EXT_SET_FOREACH (member, set)                                                                                      \
        for (int(target) = ext_translate_rank(set, rank, member); (target) >= 0; (target) = -1)

/* Checks the windows for MPIX_Win_combine, and lists the members in the order of their keys, which is the order in
 * which all ranks lock them. Returns an MPI error class. */
int ext_set_collect(ext_window *const windows[], int count, ompi_group_t *group, ext_window ***members,
                    int *member_count);

/* Gives a new combined handle that list. */
void ext_set_adopt(ext_window *combined, ext_window **members, int count);

/* Parts a combined handle from its members, or a member from its handles. */
void ext_set_leave(ext_window *window);

#endif
