/* What the parts of the generator share.
 *
 * A program is a series of rounds: epochs of one kind on one handle, with other rounds nested in them. Ranks are kept
 * in step only as far as MPI demands. For each piece of window memory, clocks record which steps must have happened
 * before the next use of it, and a rank that cannot know that they have is sent an empty message. */
#ifndef MODEL_GENERATOR_H
#define MODEL_GENERATOR_H

#include "program.h"

enum { REGIONS = 4, MAX_COUNTERS = 4, MAX_CLAIMS = 24 };

/* For each rank, a number of its steps. */
struct clock {
    int steps[MAX_RANKS];
};

/* One rank's part of a window, as the model has it. */
struct memory {
    uint8_t *bytes;
    int size, unit;
    int bounds[REGIONS + 1]; /* of a dynamic window's regions */
    unsigned attached;
    int counters;
    int counts[MAX_COUNTERS];
    int arrivals;             /* not yet taken, if the window has any */
    bool stored;              /* to by a store since the last fence or post */
    bool fresh;               /* the owner may load without a lock */
    struct clock accessed;    /* all accesses to the bytes and counters are complete */
    struct clock guarded;     /* all exposure epochs and exclusive locks have ended */
    struct clock shared;      /* all shared locks have ended */
    struct clock attachments; /* all attach calls have returned */
    struct clock counted;     /* all have their answers who asked for the number of counters */
};

enum ordering { ORDER_ALL, ORDER_WRITES, ORDER_READS, ORDER_NONE };

/* What the info keys promise about accesses. */
struct promises {
    unsigned calls, ops;
    enum ordering ordering;
    bool same_op, single_intrinsic;
};

struct handle {
    unsigned ranks;
    unsigned members; /* a window is its own only member */
    int element;      /* that its memory starts with and most operations use */
    bool no_locks, same_size, same_unit, arrivals;
    int only_rank;
    struct promises promises;
    struct memory memory[MAX_RANKS];
};

struct generator {
    const struct setting *setting;
    struct program *program;
    struct random *random;
    struct step **tail;
    int steps, comms, handles, races, depth;
    unsigned live_comms;
    unsigned live, combined, busy; /* handles */
    int largest;                   /* window memory */
    int laggard, lag_rarity;
    int twin_rarity;               /* one in so many synchronisation calls is nonblocking; 0: none */
    struct clock known[MAX_RANKS]; /* the steps that each rank knows to have happened */
    struct handle handle[MAX_WINDOWS];
};

/* Bytes of one target that one group of accesses has to itself. */
struct claim {
    int window, target;
    int offset, size;
    unsigned origins;
    int counter; /* whose full count tells the target that the accesses are over */
};

/* Accesses with no synchronisation between them. */
struct batch {
    unsigned windows;
    bool passive;
    unsigned reach[MAX_RANKS]; /* the targets in each origin's epoch */
    unsigned read_only;        /* targets that assert MPI_MODE_NOPUT */
    /* Filled in by generate_batch: */
    unsigned used[MAX_WINDOWS][MAX_RANKS]; /* the targets of each origin */
    struct claim claims[MAX_CLAIMS];
    int claim_count;
};

/* order.c */
struct step *emit(struct generator *g, enum step_kind kind, int rank, int window);
void record(const struct generator *g, struct clock *clock, int rank);
void order_after(struct generator *g, int rank, const struct clock *clock);
void order_after_all(struct generator *g, int rank, const struct memory *memory);

/* hints.c */
const char *creation_hints(struct generator *g, int window);
const char *changed_hints(struct generator *g, struct promises *promises);

/* windows.c */
void create_window(struct generator *g);
void combine_windows(struct generator *g);
void free_handle(struct generator *g, int handle);
void free_comm(struct generator *g, int comm);
void set_info(struct generator *g, int handle);
void set_counters(struct generator *g, int window);
void rebind(struct generator *g, int window);
void change_attachments(struct generator *g, int window, int rank);

/* local.c */
void load(struct generator *g, int window, int rank, int owner, int offset, int size);
void store(struct generator *g, int window, int rank, int owner, int offset, int size);
void read_counter(struct generator *g, int window, int rank, int counter, enum reading reading);
void take_arrivals(struct generator *g, int window, int rank);
void inspect(struct generator *g, int window, int rank, bool may_store);
void inspect_locked(struct generator *g, int window, int rank);
void initialise_allocated(struct generator *g, int window, int rank);

/* accesses.c */
bool find_room(struct generator *g, const struct batch *batch, struct claim *claim, int extent);
void generate_batch(struct generator *g, struct batch *batch);

/* epochs.c */
void generate_round(struct generator *g, int handle);

/* generate.c */
void interlude(struct generator *g);

#endif
