/* osc_ext_log: the calls and long waits, between the records that transport/log.c prints. */
#include "report/observers.h"

#include "origin/call.h"
#include "origin/completion.h"
#include "transport/log.h"

static void on_operation(const ext_link *link, const ext_call *call)
{
    char id[EXT_ID_TEXT];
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
    static const char *const texts[] = {
        [EXT_AWAITS_OPERATIONS] = "operations", [EXT_AWAITS_LOCK] = "a lock",
        [EXT_AWAITS_POST] = "a post",           [EXT_AWAITS_GATE] = "a creation, fence or version",
        [EXT_AWAITS_SIGNAL] = "a signal",       [EXT_AWAITS_COMPLETES] = "completes",
        [EXT_AWAITS_COUNTER] = "a counter",     [EXT_AWAITS_TRANSPORT] = "the transport",
        [EXT_AWAITS_ARRIVAL] = "an arrival"};
    (void)waited_ns;
    if (moment != EXT_ENTERING)
        return;
    const ext_obstacle obstacle = ext_completion_obstacle(completion);
    ext_verbose(-1, "log: %s waits for %s: rank=%d", ext_sync_text(completion->sync.name), texts[obstacle.what],
                obstacle.rank);
}

void ext_log_open(void)
{
    static const ext_observer observer = {true, on_operation, on_sync, on_wait};
    ext_observe(&observer);
}
