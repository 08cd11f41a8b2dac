/* osc_ext_log: the calls and long waits, between the records that transport/log.c prints. */
#include "report/observers.h"

#include "origin/call.h"
#include "origin/completion.h"
#include "origin/op.h"
#include "transport/log.h"

static void on_operation(ext_op *op, const ext_call *call, enum ext_moment moment)
{
    const ext_link *link = op->link;
    char id[EXT_ID_TEXT];

    if (moment == EXT_ENTERING)
        ext_verbose(-1, "log: call %s: window=%s rank=%d displacement=%td", ext_call_text(call->name),
                    ext_id_text(link->window->id, id), link->rank, call->displacement);
}

static void on_sync(ext_window *window, int rank, const ext_sync *sync, enum ext_moment moment)
{
    char id[EXT_ID_TEXT];
    ext_verbose(-1, "log: %s %s: window=%s rank=%d", moment == EXT_ENTERING ? "call" : "end of", ext_sync_call(*sync),
                ext_id_text(window->id, id), rank);
}

static void on_wait(const ext_completion *completion, enum ext_moment moment, uint64_t waited_ns)
{
    (void)waited_ns;
    if (moment != EXT_ENTERING)
        return;
    const ext_obstacle obstacle = ext_completion_obstacle(completion);
    ext_verbose(-1, "log: %s is %s: rank=%d", ext_sync_text(completion->sync.name), ext_awaited_text(obstacle.what),
                obstacle.rank);
}

void ext_log_open(void)
{
    static const ext_observer observer = {
        .all_windows = true, .operation = on_operation, .sync = on_sync, .wait = on_wait};
    ext_observe(&observer);
}
