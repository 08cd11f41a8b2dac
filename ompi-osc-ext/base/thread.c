/* The table of threads' records. It only grows, and needs no lock. */
#include "base/thread.h"

#include "base/report.h"

#include <stdlib.h>
#include <string.h>

void ext_threads_open(void)
{
    if (!ext.threads)
        ext.threads = ext_zalloc(sizeof *ext.threads);
}

ext_thread *ext_thread_add(void)
{
    ext_thread *added = aligned_alloc(_Alignof(ext_thread), sizeof *added);
    if (!added)
        ext_fatal("out of memory: cannot allocate %zu bytes", sizeof *added);
    memset(added, 0, sizeof *added);
    added->pointer = ext_thread_pointer();
    while (!atomic_compare_exchange_weak(ext_thread_bucket(added->pointer), &added->next, added))
        ;
    return added;
}

#define FOREACH_THREAD(thread)                                                                                         \
    for (int bucket = 0; ext.threads && bucket < EXT_THREAD_BUCKETS; bucket++)                                         \
        for (ext_thread * (thread) = ext.threads->buckets[bucket]; (thread); (thread) = (thread)->next)

void ext_threads_visit(void (*each)(ext_thread *thread))
{
    FOREACH_THREAD (thread)
        each(thread);
}

unsigned long long ext_counted_messages(void)
{
    unsigned long long sum = ext.statistics.packets;
    FOREACH_THREAD (thread)
        sum += thread->offers;
    return sum;
}

ext_path_count ext_counted_on(enum ext_path path)
{
    ext_path_count sum = {0};
    FOREACH_THREAD (thread) {
        sum.ops += thread->path[path].ops;
        sum.bytes += thread->path[path].bytes;
    }
    return sum;
}
