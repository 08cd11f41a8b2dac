/* The queue of events is a binary heap. Threads are coroutines, which switch by _longjmp: unlike swapcontext, that
 * makes no system call. */
#undef _FORTIFY_SOURCE /* its _longjmp refuses to change stacks */
#include "schedule.h"

#include <sanitizer/asan_interface.h>
#include <setjmp.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include "job.h"
#include "model/report.h"
#include "model/scratch.h"

enum { STACK_SIZE = 256 * 1024 };

#define SHORTEST_POLL (MICROSECOND / 2)
#define LONGEST_POLL (10 * MILLISECOND)
#define TIME_LIMIT (100 * SECOND)

/* Serves one thread after another, since making one takes system calls. */
struct coroutine {
    struct coroutine *next_spare;
    jmp_buf registers;
    ucontext_t start;
    bool started;
    const void *stack;
    size_t stack_size;
};

uint64_t now;
struct random chance;
struct thread *current;

static struct timed_event **queue;
static size_t queued, room;
static uint64_t tickets, threads_started;
static int live_threads;
static struct coroutine outside = {.started = true}, *running = &outside, *spares;

/* ---- Events ---- */

static bool earlier(const struct timed_event *a, const struct timed_event *b)
{
    return a->time != b->time ? a->time < b->time : a->ticket < b->ticket;
}

static void put(struct timed_event *event, size_t place)
{
    queue[place] = event;
    event->place = place;
}

static void sift(struct timed_event *event, size_t place)
{
    for (; place > 1 && earlier(event, queue[place / 2]); place /= 2)
        put(queue[place / 2], place);
    for (size_t child; (child = 2 * place) <= queued; place = child) {
        child += child < queued && earlier(queue[child + 1], queue[child]);
        if (!earlier(queue[child], event))
            break;
        put(queue[child], place);
    }
    put(event, place);
}

void event_after(struct timed_event *event, uint64_t delay)
{
    if (queued + 1 >= room) {
        room = 2 * room + 64;
        queue = realloc(queue, room * sizeof *queue); /* NOLINT(bugprone-suspicious-realloc-usage): failure is final */
        if (!queue)
            fail("out of memory");
    }
    event->time = now + delay;
    event->ticket = tickets++;
    sift(event, event->place ? event->place : ++queued);
}

static struct timed_event *take_first(void)
{
    struct timed_event *first = queue[1], *last = queue[queued--];
    if (queued)
        sift(last, 1);
    first->place = 0;
    now = first->time;
    return first;
}

uint64_t some_time(uint64_t least, uint64_t most)
{
    const uint64_t bound = most >> between(&chance, 0, __builtin_clzll(least) - __builtin_clzll(most));
    return bound <= least ? least : least + random_bits(&chance) % (bound - least);
}

/* ---- Coroutines ---- */

#ifdef __SANITIZE_ADDRESS__
#define SANITIZER(call) call
#else
#define SANITIZER(call) (void)0
#endif

static void switch_to(struct coroutine *next)
{
    void *frames __attribute__((unused)) = NULL;

    if (next == running)
        return;
    if (!_setjmp(running->registers)) {
        SANITIZER(__sanitizer_start_switch_fiber(&frames, next->stack, next->stack_size));
        running = next;
        if (running->started)
            _longjmp(running->registers, 1);
        running->started = true;
        setcontext(&running->start);
    }
    SANITIZER(__sanitizer_finish_switch_fiber(frames, NULL, NULL));
}

/* Lets events happen until one is a thread's turn, and goes on with that thread. */
static void run_next(void)
{
    struct timed_event *event = take_first();
    for (; event->happen; event = take_first())
        event->happen(event);
    if (now > TIME_LIMIT)
        report_hang();
    thread_enter((struct thread *)event);
    switch_to(current->coroutine);
}

static void serve_threads(void)
{
    /* The first coroutine is entered from outside. */
    SANITIZER(__sanitizer_finish_switch_fiber(NULL, outside.stack ? NULL : &outside.stack,
                                              outside.stack ? NULL : &outside.stack_size));
    for (;;) {
        current->idle_since = now;
        current->body(current->argument);
        current->ended = true;
        nudge(current->rank);
        running->next_spare = spares;
        spares = running;
        if (--live_threads)
            run_next();
        else
            switch_to(&outside);
    }
}

/* It lies above its stack, and a page that can't be touched lies below. */
static void add_spare(void)
{
    const size_t guard = (size_t)getpagesize();
    char *memory = mmap(NULL, guard + STACK_SIZE + sizeof *spares, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (memory == MAP_FAILED || mprotect(memory, guard, PROT_NONE) != 0)
        fail("cannot map a stack");
    spares = (struct coroutine *)(memory + guard + STACK_SIZE);
    spares->stack = memory + guard;
    spares->stack_size = STACK_SIZE;
    getcontext(&spares->start);
    spares->start.uc_stack = (stack_t){.ss_sp = (void *)spares->stack, .ss_size = STACK_SIZE};
    makecontext(&spares->start, serve_threads, 0);
}

/* ---- Threads ---- */

struct thread *thread_start(struct rank *rank, void (*body)(void *argument), void *argument, uint64_t delay)
{
    struct thread *thread = scratch(sizeof *thread), **end = &rank->threads;

    if (!spares)
        add_spare();
    *thread =
        (struct thread){.id = ++threads_started, .rank = rank, .coroutine = spares, .body = body, .argument = argument};
    spares = spares->next_spare;
    while (*end)
        end = &(*end)->sibling;
    *end = thread;
    live_threads++;
    event_after(&thread->turn, delay);
    return thread;
}

void thread_join(const struct thread *thread)
{
    while (!thread->ended)
        pause_polling();
}

void pause_for(uint64_t delay)
{
    event_after(&current->turn, delay);
    run_next();
}

void pause_until(uint64_t time)
{
    current->nudgeable = true;
    pause_for(time - now);
    current->nudgeable = false;
}

void pause_polling(void)
{
    const uint64_t most = SHORTEST_POLL + now - current->idle_since;

    pause_until(now + SHORTEST_POLL / 4 + random_bits(&chance) % (most < LONGEST_POLL ? most : LONGEST_POLL));
}

void nudge(const struct rank *rank)
{
    for (struct thread *thread = rank->threads; thread; thread = thread->sibling) {
        thread->idle_since = now;
        if (thread->nudgeable && thread->turn.place && thread->turn.time > now + SHORTEST_POLL)
            event_after(&thread->turn, 1 + random_bits(&chance) % SHORTEST_POLL);
    }
}

void schedule_reset(uint64_t seed)
{
    chance = (struct random){mix(~seed)};
    now = tickets = threads_started = queued = 0;
}

void schedule_run(void)
{
    run_next();
    current = NULL;
}
