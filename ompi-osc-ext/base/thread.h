/* What each thread has for itself, so that the fast paths write nothing that another thread writes. Records are found
 * by the thread pointer: thread-local storage in a loadable component either costs a call or can keep it from loading.
 * A new thread that gets the pointer of one that has ended inherits its record. */
#ifndef EXT_BASE_THREAD_H
#define EXT_BASE_THREAD_H

#include "base/context.h"
#include "base/thread_pointer.h"

enum { EXT_THREAD_BUCKETS = 64 };

typedef struct ext_thread {
    _Alignas(2 * EXT_CACHE_LINE) uintptr_t pointer;
    struct ext_thread *next; /* in its bucket */
    atomic_bool inside;      /* it holds the guard as its owner; see base/guard.h */
    int ticks;               /* left until one of its idle calls drives progress */
    unsigned requests;       /* of operations on other hosts; see origin/entry.c */
    struct {
        _Atomic(uint64_t) ops, bytes;
    } path[EXT_PATHS];
    _Atomic(uint64_t) offers; /* of errands, which count as messages */

    /* About the call that it is in. */
    uint64_t site; /* report/check/check.c */
    struct {       /* report/profile.c */
        uint64_t began, waited;
        int rank;
    } profile;

    /* Scratch memory; NULL until it is needed. */
    struct iovec *cma_blocks;              /* transport/shm/cma.c */
    struct ext_errand_space *errand_space; /* transport/shm/errand.c */
} ext_thread;

struct ext_threads {
    _Atomic(ext_thread *) buckets[EXT_THREAD_BUCKETS];
};

/* The table lasts as long as the process: Open MPI calls back about attributes after the component has ended. */
void ext_threads_open(void);

EXT_INLINE _Atomic(ext_thread *) *ext_thread_bucket(uintptr_t pointer)
{
    return &ext.threads->buckets[(pointer >> 12) % EXT_THREAD_BUCKETS]; /* stacks are whole pages apart */
}

/* The calling thread's record, or NULL if it has none yet. */
EXT_INLINE ext_thread *ext_me_if_known(void)
{
    const uintptr_t pointer = ext_thread_pointer();
    ext_thread *thread = atomic_load_explicit(ext_thread_bucket(pointer), memory_order_acquire);
    while (EXT_LIKELY(thread) && EXT_UNLIKELY(thread->pointer != pointer))
        thread = thread->next;
    return thread;
}

ext_thread *ext_thread_add(void) __attribute__((returns_nonnull));

EXT_INLINE ext_thread *ext_me(void)
{
    ext_thread *me = ext_me_if_known();
    return EXT_LIKELY(me) ? me : ext_thread_add();
}

/* Others only read these counts, so plain additions do. */
EXT_INLINE void ext_count_own(_Atomic(uint64_t) *count, uint64_t more)
{
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
    *(uint64_t *)count += more; /* one instruction, which the compiler would not make of the line below */
#else
    atomic_store_explicit(count, atomic_load_explicit(count, memory_order_relaxed) + more, memory_order_relaxed);
#endif
}

EXT_INLINE void ext_count_op_of(ext_thread *me, enum ext_path path, size_t bytes)
{
    ext_count_own(&me->path[path].ops, 1);
    ext_count_own(&me->path[path].bytes, bytes);
}

EXT_INLINE void ext_count_op(enum ext_path path, size_t bytes)
{
    ext_count_op_of(ext_me(), path, bytes);
}

void ext_threads_visit(void (*each)(ext_thread *thread));

/* Sums over all threads. */
unsigned long long ext_counted_messages(void);
ext_path_count ext_counted_on(enum ext_path path);

#endif
