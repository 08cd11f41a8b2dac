/* One child after another shares a window with no_locks, and exits. The parent goes on making windows, and lets go of
 * the children's shared memory.
 * test: rows=two launch=1 timeout=120 */
#include "spawn.h"
#include <signal.h>

enum { CHILDREN = 4 };

static int segment_mappings(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    char line[512];
    int count = 0;

    CHECK(maps != NULL);
    while (fgets(line, sizeof line, maps))
        count += strstr(line, "/memfd:osc-ext") != NULL;
    fclose(maps);
    return count;
}

/* Returns the child's process id. The parent never touches the child's memory. */
static pid_t pass_id(MPI_Comm *other, bool child)
{
    const int64_t own = getpid();
    MPI_Comm merged;

    MPI_Intercomm_merge(*other, child, &merged);
    struct window w = make_window_on(merged, ALLOCATED, WORDS(1), "no_locks=true");
    begin_epoch(&w, FENCE);
    for (int target = 0; child && target < w.size; target++)
        put_words(&w, &own, 1, target, 0);
    end_epoch(&w, FENCE);
    const pid_t id = (pid_t)w.words[0];
    CHECK(id > 0 && (id == own) == child);
    drop_window(&w);
    MPI_Comm_free(&merged);
    MPI_Comm_disconnect(other);
    return id;
}

int main(int argc, char **argv)
{
    MPI_Comm other;
    int mappings = 0;

    start(&argc, &argv);
    MPI_Comm_get_parent(&other);
    if (other != MPI_COMM_NULL) {
        pass_id(&other, true);
        return finish();
    }
    for (int i = 0; i < CHILDREN; i++) {
        other = spawn(argv[0], 1);
        for (const pid_t child = pass_id(&other, false); kill(child, 0) == 0;)
            usleep(1000);
        struct window w = make_window(ALLOCATED, WORDS(1), "");
        check_usable(&w);
        drop_window(&w);
        if (i == 0)
            mappings = segment_mappings();
    }
    CHECK(mappings > 0);
    CHECK_EQ(segment_mappings(), mappings);
    return finish();
}
