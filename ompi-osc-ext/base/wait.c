/* Waiting. */
#include "base/wait.h"

#include "base/compat.h"
#include "base/settings.h"
#include "base/spin.h"

enum {
    OWN_TURNS = 64,      /* polls of our own transports for each round of Open MPI's */
    PATIENT_TURNS = 4096 /* after these the awaited process may well be waiting for this core */
};

void ext_progress(void)
{
    /* Open MPI's callback skips us when another thread has the lock, so poll here too. */
    if (opal_using_threads())
        ext.poll();
    ext_leave();
    opal_progress();
    ext_enter();
}

void ext_tick_due(ext_thread *me)
{
    me->ticks = opal_progress_yield_when_idle ? 16 : ext.networked ? 32 : 128;
    ext_progress();
}

void ext_wait_account(ext_waiter *waiter)
{
    const uint64_t now = ext_now_ns();
    const uint64_t passed = waiter->clock ? now - waiter->clock : 0;
    ext.statistics.wait_ns += passed;
    waiter->waited += passed;
    waiter->clock = now;
}

static void count_giving_way(int more)
{
    atomic_store_explicit(&ext.polling.giving_way, ext.polling.giving_way + more, memory_order_relaxed);
}

void ext_wait_turn(ext_waiter *waiter)
{
    const unsigned own_turns = opal_progress_yield_when_idle ? 2 : ext.networked ? OWN_TURNS / 4 : OWN_TURNS;
    if (++waiter->turns & (own_turns - 1)) {
        ext.poll();
        ext_leave();
        ext_enter();
        return;
    }
    ext_wait_account(waiter);
    count_giving_way(1);
    ext_progress();
    if (waiter->turns > PATIENT_TURNS && !opal_progress_yield_when_idle) {
        ext_leave();
        ext_yield();
        ext_enter();
    }
    count_giving_way(-1);
}

/* Backs off, so that the holder keeps the lock's cache line while it works. */
void ext_spin_contend(ext_spin *lock)
{
    unsigned turns = 0;
    for (unsigned pause = 2;; pause = (unsigned)ext_min(2 * (size_t)pause, 32)) {
        for (unsigned i = 0; i < pause; i++)
            ext_spin_turn(&turns);
        if (!atomic_load_explicit(lock, memory_order_relaxed) &&
            !atomic_exchange_explicit(lock, 1, memory_order_acquire))
            return;
    }
}
