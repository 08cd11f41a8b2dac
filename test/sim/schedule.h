/* Simulated time, and the threads that take turns in it. All that happens is an event in one queue, and every delay is
 * drawn from one seed, so a schedule repeats exactly. Times are in nanoseconds. */
#ifndef SIM_SCHEDULE_H
#define SIM_SCHEDULE_H

#include "model/random.h"

#define MICROSECOND UINT64_C(1000)
#define MILLISECOND (1000 * MICROSECOND)
#define SECOND (1000 * MILLISECOND)

struct rank;
struct step;

/* Zeroed before its first use. */
struct timed_event {
    uint64_t time, ticket;
    size_t place; /* in the queue, from 1 */
    void (*happen)(struct timed_event *event);
};

struct thread {
    struct timed_event turn;
    uint64_t id;
    struct thread *sibling; /* the rank's next */
    struct rank *rank;
    struct coroutine *coroutine;
    void (*body)(void *argument);
    void *argument;
    uint64_t idle_since; /* when it last got anywhere */
    bool nudgeable, ended;

    /* For reports. */
    const char *call, *file; /* `call` is NULL outside MPI; `file` and `line` are then those of the last call */
    int line;
    uint64_t call_began;
    const struct step *step;

    struct debt *debts;
    char *locals; /* the component's _Thread_local variables, while another thread runs */
};

extern uint64_t now;
extern struct random chance;
extern struct thread *current; /* NULL outside a schedule */

void schedule_reset(uint64_t seed);
/* Returns when all threads have ended. */
void schedule_run(void);

/* Also moves an event that is in the queue already. */
void event_after(struct timed_event *event, uint64_t delay);

/* From `least` to `most`, with each order of magnitude as likely as the others. */
uint64_t some_time(uint64_t least, uint64_t most);

struct thread *thread_start(struct rank *rank, void (*body)(void *argument), void *argument, uint64_t delay);
/* Waits outside MPI. */
void thread_join(const struct thread *thread);

/* These two let the others run. The second is for a turn of a loop that waits: it takes the longer, the longer the
 * thread has been idle, so that a wait of any length costs few turns. */
void pause_for(uint64_t delay);
void pause_polling(void);

/* Ends at `time` or, before that, at a nudge. */
void pause_until(uint64_t time);

/* Has the rank's polling and sleeping threads look again soon. */
void nudge(const struct rank *rank);

#endif
