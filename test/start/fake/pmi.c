/* As much of a PMI-1 library as Open MPI 4.1 calls. Like Slurm's, it is not safe for threads, and it ends the process
 * if a second one asks for a value. Its store is the folder FAKE_PMI_STORE, or with OVER_PMI2 Slurm's PMI-2. */
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes" /* they are found by dlsym */

enum { DONE = 0, FAILED = -1, LONGEST_NAME = 64, LONGEST_VALUE = 1024 };

static int rank, size, barriers;

#ifdef OVER_PMI2
#include <slurm/pmi2.h>

static void join(void)
{
    int spawned, application;
    if (PMI2_Init(&spawned, &size, &rank, &application) != PMI2_SUCCESS)
        abort();
}

static int store(const char *key, const char *value)
{
    return PMI2_KVS_Put(key, value);
}

static int load(const char *key, char *value, int room)
{
    int length;
    return PMI2_KVS_Get(NULL, PMI2_ID_NULL, key, value, room, &length);
}

static int exchange(void)
{
    return PMI2_KVS_Fence();
}

int PMI_Finalize(void)
{
    return PMI2_Finalize();
}

#else

static int number_in(const char *variable)
{
    const char *text = getenv(variable);
    if (!text)
        abort();
    return (int)strtol(text, NULL, 10);
}

static void join(void)
{
    rank = number_in("FAKE_PMI_RANK");
    size = number_in("FAKE_PMI_SIZE");
}

static int open_entry(const char *key, int flags)
{
    char path[PATH_MAX];
    snprintf(path, sizeof(path), "%s/%s", getenv("FAKE_PMI_STORE"), key);
    return open(path, flags, 0600);
}

static int store(const char *key, const char *value)
{
    const int fd = open_entry(key, O_WRONLY | O_CREAT | O_EXCL);
    const ssize_t length = (ssize_t)strlen(value) + 1;

    if (fd < 0 || write(fd, value, length) != length)
        abort();
    return close(fd);
}

static int load(const char *key, char *value, int room)
{
    const int fd = open_entry(key, O_RDONLY);

    if (fd < 0)
        return FAILED;
    const ssize_t length = read(fd, value, room);
    close(fd);
    return length > 0 ? DONE : FAILED;
}

static int exchange(void)
{
    static int exchanges;
    char key[LONGEST_NAME], nothing;

    snprintf(key, sizeof(key), "exchange-%d-%d", ++exchanges, rank);
    store(key, "");
    for (int other = 0; other < size; other++) {
        snprintf(key, sizeof(key), "exchange-%d-%d", exchanges, other);
        while (load(key, &nothing, 1) != DONE)
            usleep(1000);
    }
    return DONE;
}

int PMI_Finalize(void)
{
    return DONE;
}

#endif

static int give(int *to, int value)
{
    *to = value;
    return DONE;
}

/* Returns how many ranks share this one's host, and lists them if `ranks` is not NULL. */
static int find_neighbours(int *ranks)
{
    char key[LONGEST_NAME], own[LONGEST_VALUE], theirs[LONGEST_VALUE];
    int count = 0;

    gethostname(own, sizeof(own));
    for (int other = 0; other < size; other++) {
        snprintf(key, sizeof(key), "host-%d", other);
        if (load(key, theirs, sizeof(theirs)) != DONE || strcmp(own, theirs) != 0)
            continue;
        if (ranks)
            ranks[count] = other;
        count++;
    }
    return count;
}

int PMI_Init(int *spawned)
{
    char key[LONGEST_NAME], host[LONGEST_VALUE];

    join();
    snprintf(key, sizeof(key), "host-%d", rank);
    gethostname(host, sizeof(host));
    return store(key, host) == DONE && exchange() == DONE ? give(spawned, 0) : FAILED;
}

int PMI_Initialized(int *initialized)
{
    return give(initialized, size > 0);
}

int PMI_Abort(int status, const char *message)
{
    (void)message;
    _exit(status);
}

int PMI_Get_rank(int *value)
{
    return give(value, rank);
}

int PMI_Get_size(int *value)
{
    return give(value, size);
}

int PMI_Get_universe_size(int *value)
{
    return give(value, size);
}

int PMI_Get_appnum(int *value)
{
    return give(value, 0);
}

int PMI_Get_clique_size(int *value)
{
    return give(value, find_neighbours(NULL));
}

int PMI_Get_clique_ranks(int *ranks, int room)
{
    return find_neighbours(ranks) == room ? DONE : FAILED;
}

int PMI_Barrier(void)
{
    barriers++;
    return exchange();
}

int PMI_KVS_Get_my_name(char *name, int room)
{
    snprintf(name, room, "job");
    return DONE;
}

int PMI_KVS_Get_name_length_max(int *value)
{
    return give(value, LONGEST_NAME);
}

int PMI_KVS_Get_key_length_max(int *value)
{
    return give(value, LONGEST_NAME);
}

int PMI_KVS_Get_value_length_max(int *value)
{
    return give(value, LONGEST_VALUE);
}

/* No further exchange comes before MPI_Finalize, so a later value is never seen. */
int PMI_KVS_Put(const char *name, const char *key, const char *value)
{
    (void)name;
    return barriers ? DONE : store(key, value);
}

int PMI_KVS_Commit(const char *name)
{
    (void)name;
    return DONE;
}

int PMI_KVS_Get(const char *name, const char *key, char *value, int room)
{
    (void)name;
    if (gettid() != getpid())
        abort();
    return load(key, value, room);
}
