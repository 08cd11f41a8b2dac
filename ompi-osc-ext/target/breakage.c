/* Breaking windows. */
#include "target/breakage.h"

#include "base/report.h"
#include "origin/debt.h"
#include "origin/route.h"

#include <stdlib.h>

struct ext_breakages {
    ext_map keys; /* of all that broke. Others may signal them after this rank has freed them, and will hear why */
};

void ext_breakages_open(void)
{
    ext.breakages = ext_zalloc(sizeof *ext.breakages);
}

void ext_tell_broken(ext_id id, ompi_group_t *group, enum ext_breakage cause)
{
    const ext_record head = {.type = EXT_BROKEN, .rank = group->grp_my_rank, .value = cause, .window = id};

    ext_map_set(&ext.breakages->keys, ext_id_key(id), cause);
    for (int rank = 0; rank < group->grp_proc_count; rank++) {
        if (rank == group->grp_my_rank)
            continue;
        ext_peer *peer = ext_peer_named(ext_group_name(group, rank));
        ext_channel_signal(peer, &head);
        if (ext.segment
                ->header) /* else it may lack the file descriptor to reach anyone, and trying would end the job */
            ext_owe(peer, EXT_PATIENCE_NS);
    }
}

static void break_here(ext_window *window, enum ext_breakage cause)
{
    if (cause != EXT_CREATION_FAILED)
        ext_warn("a window is unusable, because %s", ext_breakage_text(cause));
    window->broken = (uint8_t)cause;
    ext_map_set(&ext.breakages->keys, ext_id_key(window->id), cause);
    ext_links_abandon(window);
}

void ext_window_break(ext_window *window, enum ext_breakage cause)
{
    if (window->broken)
        return;
    break_here(window, cause);
    ext_tell_broken(window->id, window->handle->w_group, cause);
}

void ext_window_broken(ext_window *window, const ext_peer *from, const ext_message *broken)
{
    if (broken->head.value == EXT_CREATION_FAILED)
        ext_warn("a window is unusable, because its creation failed on rank %u", ext_peer_rank(from));
    (broken->head.flags & EXT_TELL_ALL ? ext_window_break : break_here)(window, broken->head.value);
}

void ext_no_locks_differs(const ext_peer *from)
{
    ext_fatal("a window has no_locks on this rank but not on rank %u; it must be the same on all ranks",
              ext_peer_rank(from));
}

void ext_refuse_signal(ext_peer *from, const ext_message *signal)
{
    const ext_record reply = {.type = EXT_BROKEN,
                              .flags = EXT_TELL_ALL,
                              .rank = signal->head.rank,
                              .value = EXT_CALLS_DIFFER,
                              .window = signal->head.window};

    if (ext_map_get(&ext.breakages->keys, ext_id_key(signal->head.window)))
        return;
    if (signal->head.call == EXT_FOR_FREE)
        ext_no_locks_differs(from);
    ext_channel_append(from, &reply, NULL);
    ext_owe(from, EXT_PATIENCE_NS);
}

void ext_breakages_close(void)
{
    ext_map_clear(&ext.breakages->keys);
    free(ext.breakages);
}
