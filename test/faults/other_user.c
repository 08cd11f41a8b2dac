/* A rank's segment has no name, and a process of another user can neither open it nor read the window's memory.
 * test: rows=two,ucx */
#include "faults.h"
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>

enum { NOBODY = 65534, OPENED = 1, READ = 2, NO_SUCH_USER = 4, MOST_DESCRIPTORS = 1024 };

/* The segment is the file that holds a shared window's memory. */
static struct stat find_segment(const void *memory, char *path, size_t size)
{
    char line[512], *end;
    unsigned long inode = 0;
    struct stat file;
    FILE *maps = fopen("/proc/self/maps", "r");

    CHECK(maps != NULL);
    while (fgets(line, sizeof(line), maps))
        if (strtoul(line, &end, 16) <= (uintptr_t)memory && (uintptr_t)memory < strtoul(end + 1, NULL, 16))
            inode = strtoul(strchr(strchr(line, ':'), ' '), NULL, 10);
    fclose(maps);
    for (int fd = 0;; fd++) {
        CHECK(fd < MOST_DESCRIPTORS);
        snprintf(path, size, "/proc/%d/fd/%d", getpid(), fd);
        if (fstat(fd, &file) == 0 && S_ISREG(file.st_mode) && file.st_ino == inode)
            return file;
    }
}

static int access_as(uid_t user, const char *path, void *memory)
{
    const pid_t owner = getpid(), child = fork();
    int status;

    if (child == 0) {
        int64_t word;
        if (setgid(user) != 0 || setuid(user) != 0)
            _exit(NO_SUCH_USER);
        bool got = process_vm_readv(owner, &(struct iovec){&word, 8}, 1, &(struct iovec){memory, 8}, 1, 0) > 0;
        _exit((open(path, O_RDONLY) >= 0 ? OPENED : 0) | (got ? READ : 0));
    }
    CHECK_EQ(waitpid(child, &status, 0), child);
    CHECK(WIFEXITED(status));
    return WEXITSTATUS(status);
}

int main(int argc, char **argv)
{
    char path[64];

    start(&argc, &argv);
    struct window w = make_window(SHARED, WORDS(1), "alloc_shared_noncontig=true");
    const struct stat file = find_segment(w.words, path, sizeof(path));
    CHECK_EQ(file.st_nlink, 0);
    CHECK_EQ(file.st_mode & (S_IRWXG | S_IRWXO), 0);
    const int owner = access_as(0, path, w.words), stranger = access_as(NOBODY, path, w.words);
    drop_window(&w);
    if (stranger == NO_SUCH_USER)
        return skip("only root can act as another user");
    CHECK(owner & OPENED);
    CHECK_EQ(stranger, 0);
    return finish();
}
