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

ext_path_count ext_counted_on(enum ext_path path)
{
    ext_path_count sum = {0};
    for (int i = 0; ext.threads && i < EXT_THREAD_BUCKETS; i++) {
        for (ext_thread *thread = ext.threads->buckets[i]; thread; thread = thread->next) {
            sum.ops += thread->path[path].ops;
            sum.bytes += thread->path[path].bytes;
        }
    }
    return sum;
}
