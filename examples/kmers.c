/* A k-mer counter: a distributed hash table, to whose owners every rank sends keys in batches. It has two forms,
 * `messages` with MPI_Isend and MPI_Irecv, and `arrivals` with notified puts. It runs those that its arguments name, or
 * both, and checks each against a count without MPI.
 * test: rows=one,four,hosts */
#include <mpix_osc_ext.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { K = 21, GENOME = 1 << 13, READ = 128 + K - 1, KEYS = 1 << 17 /* that each rank finds */, TABLE = 2 * GENOME };
enum { BATCH = 64 /* keys */, SLOTS = 64 /* batches under way from one rank to another */, ROUNDS = 5 };

typedef uint64_t batch[BATCH];

static int rank, ranks, senders_left;

/* ---- The table ---- */

static struct entry {
    uint64_t key;
    long count;
} table[TABLE];

static uint64_t hash(uint64_t value)
{
    value = (value ^ value >> 31) * 0x9e3779b97f4a7c15U;
    return (value ^ value >> 29) * 0xd6e8feb86659fd93U;
}

static int owner_of(uint64_t key)
{
    return (int)((hash(key) >> 32) * (uint64_t)ranks >> 32);
}

/* No key is 0. */
static struct entry *entry_of(uint64_t key)
{
    size_t at = (hash(key) >> 16) % TABLE;
    while (table[at].key && table[at].key != key)
        at = (at + 1) % TABLE;
    table[at].key = key;
    return &table[at];
}

/* A batch that is not full is its sender's last. */
static void count_batch(const uint64_t *keys, int count)
{
    for (int i = 0; i < count; i++)
        entry_of(keys[i])->count++;
    senders_left -= count < BATCH;
}

/* A rank's reads are pieces of one genome, so most k-mers come many times, and from all ranks. */
static void find_kmers(int reader, uint64_t keys[KEYS])
{
    for (uint64_t read = 0, found = 0; found < KEYS; read++) {
        const uint64_t start = (hash(read * (uint64_t)ranks + (uint64_t)reader) >> 32) % (GENOME - READ);
        uint64_t kmer = 0;
        for (int i = 0; i < READ; i++) {
            kmer = (kmer << 2 | hash(start + (uint64_t)i) >> 62) % ((uint64_t)1 << 2 * K);
            if (i >= K - 1)
                keys[found++] = kmer + 1;
        }
    }
}

/* ---- With messages ---- */

static batch *outgoing, incoming[SLOTS]; /* SLOTS for each rank; and for all together */
static MPI_Request *sends, receives[SLOTS];
static long *sent, received;

static void post_receive(long slot)
{
    MPI_Irecv(incoming[slot], BATCH, MPI_UINT64_T, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &receives[slot]);
}

static void receive_batches(void)
{
    for (int found = 1, count; found;) {
        const long slot = received % SLOTS;
        MPI_Status status;
        MPI_Test(&receives[slot], &found, &status);
        if (found) {
            MPI_Get_count(&status, MPI_UINT64_T, &count);
            count_batch(incoming[slot], count);
            post_receive(slot);
            received++;
        }
    }
}

static void send_batch(int to, const uint64_t *keys, int count)
{
    const long slot = (long)to * SLOTS + sent[to]++ % SLOTS;
    int done;

    while (MPI_Test(&sends[slot], &done, MPI_STATUS_IGNORE), !done)
        receive_batches();
    memcpy(outgoing[slot], keys, (size_t)count * sizeof *keys);
    MPI_Isend(outgoing[slot], count, MPI_UINT64_T, to, 0, MPI_COMM_WORLD, &sends[slot]);
}

static void open_messages(void)
{
    outgoing = malloc((size_t)ranks * SLOTS * sizeof *outgoing);
    sends = malloc((size_t)ranks * SLOTS * sizeof(MPI_Request));
    for (int i = 0; i < ranks * SLOTS; i++)
        sends[i] = MPI_REQUEST_NULL;
    for (int slot = 0; slot < SLOTS; slot++)
        post_receive(slot);
    received = 0;
}

static void close_messages(void)
{
    for (int slot = 0; slot < SLOTS; slot++)
        MPI_Cancel(&receives[slot]);
    MPI_Waitall(SLOTS, receives, MPI_STATUSES_IGNORE);
    MPI_Waitall(ranks * SLOTS, sends, MPI_STATUSES_IGNORE);
    free(sends);
    free(outgoing);
}

/* ---- With arrivals ----
 * A rank's window has a ring of slots for each sender. An arrival says where a batch lies and how long it is. One
 * origin's come in order, so a single notification can give half a ring back. */

enum { FILLED, FREED }; /* the counters */

static MPI_Win win;
static uint64_t *rings;
static long *freed; /* of the batches that were sent to each rank */

static void take_batches(void)
{
    MPIX_Arrival got;
    int found;

    while (MPIX_Win_next_arrival(win, 0, &found, &got), found) {
        if (got.idx == FREED) {
            freed[got.source] += SLOTS / 2;
            continue;
        }
        count_batch(&rings[got.disp], (int)(got.bytes / (MPI_Count)sizeof *rings));
        if ((got.disp / BATCH + 1) % (SLOTS / 2) == 0)
            MPIX_Put_notify(NULL, 0, MPI_BYTE, got.source, 0, 0, MPI_BYTE, FREED, win);
    }
}

static void put_batch(int to, const uint64_t *keys, int count)
{
    while (sent[to] - freed[to] == SLOTS)
        take_batches();
    const MPI_Aint slot = (MPI_Aint)rank * SLOTS + sent[to]++ % SLOTS;
    MPIX_Put_notify(keys, count, MPI_UINT64_T, to, slot * BATCH, count, MPI_UINT64_T, FILLED, win);
    MPI_Win_flush_local(to, win);
}

static void open_arrivals(void)
{
    MPI_Info info;

    MPI_Info_create(&info);
    MPI_Info_set(info, "osc_ext_arrivals", "true");
    MPI_Info_set(info, "osc_ext_num_notify", "2");
    MPI_Win_allocate((MPI_Aint)ranks * SLOTS * (MPI_Aint)sizeof(batch), sizeof *rings, info, MPI_COMM_WORLD, &rings,
                     &win);
    MPI_Info_free(&info);
    freed = calloc((size_t)ranks, sizeof *freed);
    MPI_Win_lock_all(MPI_MODE_NOCHECK, win);
}

static void close_arrivals(void)
{
    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);
    free(freed);
}

/* ---- Both forms ---- */

static const struct form {
    const char *name;
    void (*open)(void), (*send)(int to, const uint64_t *keys, int count), (*poll)(void), (*close)(void);
} forms[] = {{"messages", open_messages, send_batch, receive_batches, close_messages},
             {"arrivals", open_arrivals, put_batch, take_batches, close_arrivals}};

/* Returns the seconds of the slowest rank. */
static double count_kmers(const struct form *form, const uint64_t keys[KEYS])
{
    batch *drafts = malloc((size_t)ranks * sizeof *drafts);
    int *lengths = calloc((size_t)ranks, sizeof *lengths);

    senders_left = ranks;
    MPI_Barrier(MPI_COMM_WORLD);
    double seconds = -MPI_Wtime();
    for (int i = 0; i < KEYS; i++) {
        const int to = owner_of(keys[i]);
        drafts[to][lengths[to]++] = keys[i];
        if (lengths[to] == BATCH) {
            form->poll();
            form->send(to, drafts[to], BATCH);
            lengths[to] = 0;
        }
    }
    for (int to = 0; to < ranks; to++)
        form->send(to, drafts[to], lengths[to]);
    while (senders_left)
        form->poll();
    seconds += MPI_Wtime();
    free(lengths);
    free(drafts);
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return seconds;
}

/* Takes all ranks' k-mers out of the table again, which must leave nothing. */
static bool run(const struct form *form)
{
    static uint64_t keys[KEYS];
    double best = 0;
    int wrong = 0;

    find_kmers(rank, keys);
    sent = calloc((size_t)ranks, sizeof *sent);
    form->open();
    for (int round = 0; round < ROUNDS; round++) {
        const double seconds = count_kmers(form, keys);
        best = round && best < seconds ? best : seconds;
    }
    form->close();
    free(sent);
    for (int reader = 0; reader < ranks; reader++) {
        find_kmers(reader, keys);
        for (int i = 0; i < KEYS; i++)
            if (owner_of(keys[i]) == rank)
                entry_of(keys[i])->count -= ROUNDS;
    }
    for (int i = 0; i < TABLE; i++)
        wrong |= table[i].count != 0;
    MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_LOR, MPI_COMM_WORLD);
    if (rank == 0 && wrong)
        printf("%s: failed: wrong data\n", form->name);
    else if (rank == 0)
        printf("%s: %.4g us per key\n", form->name, best / KEYS * 1e6);
    return !wrong;
}

static bool run_named(const char *name)
{
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++)
        if (strcmp(forms[i].name, name) == 0)
            return run(&forms[i]);
    if (rank == 0)
        printf("%s: failed: the forms are messages and arrivals\n", name);
    return false;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    bool passed = argc > 1 || (run(&forms[0]) && run(&forms[1]));
    for (int i = 1; i < argc; i++)
        passed &= run_named(argv[i]);
    MPI_Finalize();
    return !passed;
}
