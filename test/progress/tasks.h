/* Finds the progress threads of this process, by their name in /proc. */
#ifndef TASKS_H
#define TASKS_H

#include "fixture.h"
#include <dirent.h>

enum { MOST_TASKS = 8, FIELD_BYTES = 256 };

struct tasks {
    int count;
    long id[MOST_TASKS];
};

/* The value of a field in a thread's status, which is empty if the thread has ended. */
static inline const char *task_field(long id, const char *name, char line[FIELD_BYTES])
{
    snprintf(line, FIELD_BYTES, "/proc/self/task/%ld/status", id);
    FILE *file = fopen(line, "r");
    const char *value = "";

    if (!file)
        return value;
    while (!*value && fgets(line, FIELD_BYTES, file))
        if (strncmp(line, name, strlen(name)) == 0)
            value = line + strlen(name) + strspn(line + strlen(name), " \t");
    fclose(file);
    return value;
}

static inline struct tasks progress_threads(void)
{
    struct tasks found = {0};
    char line[FIELD_BYTES];
    DIR *folder = opendir("/proc/self/task");

    CHECK(folder != NULL);
    for (const struct dirent *entry; (entry = readdir(folder));) {
        const long id = strtol(entry->d_name, NULL, 10);
        if (strcmp(task_field(id, "Name:", line), "osc-ext\n") == 0) {
            CHECK(found.count < MOST_TASKS);
            found.id[found.count++] = id;
        }
    }
    closedir(folder);
    return found;
}

/* A new thread has its name only once it has run. */
static inline struct tasks await_progress_threads(void)
{
    while (progress_threads().count == 0)
        usleep(1000);
    return progress_threads();
}

#endif
