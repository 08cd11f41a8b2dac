/* A site is kept as two frames of the stack: the first outside MPI, and the first in the program's own file, which may
 * be calling through a library. Binutils' addr2line finds their lines, only when a report needs them. */
#include "report/site.h"

#include "base/guard.h"
#include "origin/event.h"
#include "report/python.h"
#include "report/text.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <inttypes.h>
#include <link.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
#include <unwind.h>

enum { MOST_SITES = 1 << 16, MOST_FRAMES = 32 };

/* The data of a WORD_SITE, too. */
typedef struct {
    uint64_t offsets[2]; /* in the files */
    uint64_t line;       /* of Python, in the first file; else 0 */
    char files[];        /* two strings */
} description;

typedef struct {
    char *text; /* NULL until it has been written */
    size_t size;
    description *described;
} place;

enum owner { MPI_ITSELF = 1, A_LIBRARY, THE_PROGRAM };

struct ext_sites {
    ext_map places;    /* by site */
    ext_map by_frames; /* sites */
    ext_map owners;    /* by the address of a frame */
    ext_map paths;     /* of the program and its libraries */
    ext_map shared;    /* by peer and site */
};

static ext_site intern(const void *described, size_t size)
{
    ext_site site = size;

    for (size_t i = 0; i < size; i++)
        site = ext_mix(site + ((const unsigned char *)described)[i]);
    site |= 1;
    if (ext_map_get(&ext.sites->places, site))
        return site;
    if (ext.sites->places.used >= MOST_SITES)
        return 0;
    place *added = ext_zalloc(sizeof *added);
    added->size = size;
    added->described = memcpy(ext_alloc(size), described, size);
    ext_map_set(&ext.sites->places, site, (uintptr_t)added);
    return site;
}

static ext_site describe(const description *head, const char *first, const char *second)
{
    const size_t size = sizeof *head + strlen(first) + strlen(second) + 2;
    description *described = memcpy(ext_alloc(size), head, sizeof *head);

    stpcpy(stpcpy(described->files, first) + 1, second);
    const ext_site site = size <= EXT_FRAGMENT_SIZE ? intern(described, size) : 0;
    free(described);
    return site;
}

/* ---- Finding the frames ---- */

static const struct link_map *object_at(uintptr_t address)
{
    struct link_map *object = NULL;
    Dl_info unused;
    return dladdr1((void *)address, &unused, (void **)&object, RTLD_DL_LINKMAP) ? object : NULL;
}

static enum owner owner_of(uintptr_t address)
{
    static const char *const prefixes[] = {"libmpi.", "libmpi_", "libompi", "libopen-", "mca_"};
    enum owner owner = ext_map_get(&ext.sites->owners, address);

    if (owner)
        return owner;
    const struct link_map *object = object_at(address);
    owner = object && !*object->l_name ? THE_PROGRAM : A_LIBRARY;
    for (size_t i = 0; object && i < EXT_LENGTH(prefixes); i++)
        if (!strncmp(basename(object->l_name), prefixes[i], strlen(prefixes[i])))
            owner = MPI_ITSELF;
    ext_map_set(&ext.sites->owners, address, owner);
    return owner;
}

typedef struct {
    uintptr_t addresses[2];
    int depth;
} frames;

static _Unwind_Reason_Code take_frame(struct _Unwind_Context *context, void *argument)
{
    frames *found = argument;
    const uintptr_t after = _Unwind_GetIP(context);

    if (after <= 1 || ++found->depth > MOST_FRAMES)
        return _URC_END_OF_STACK;
    const enum owner owner = owner_of(after - 1);
    if (owner != MPI_ITSELF && !found->addresses[0])
        found->addresses[0] = after - 1;
    if (owner == THE_PROGRAM)
        found->addresses[1] = after - 1;
    return owner == THE_PROGRAM ? _URC_END_OF_STACK : _URC_NO_REASON;
}

/* Empty if it is not known. A library that is closed may leave its link_map to another. */
static const char *path_of(const struct link_map *object)
{
    const uint64_t key = ext_mix((uintptr_t)object + ext_mix(object->l_addr)) | 1;
    char *path = ext_map_pointer(&ext.sites->paths, key);

    if (!path && (path = realpath(*object->l_name ? object->l_name : "/proc/self/exe", NULL)))
        ext_map_set(&ext.sites->paths, key, (uintptr_t)path);
    return path ? path : "";
}

static ext_site describe_frames(const frames *found)
{
    description head = {0};
    const char *files[2];

    for (int i = 0; i < 2; i++) {
        const struct link_map *object = object_at(found->addresses[i]);
        files[i] = object ? path_of(object) : "";
        head.offsets[i] = object ? found->addresses[i] - object->l_addr : 0;
    }
    return *files[0] ? describe(&head, files[0], files[1]) : 0;
}

static ext_site python_site(void)
{
    int line;

    ext_leave();
    char *file = ext_python_place(&line);
    ext_enter();
    const ext_site site = file ? describe(&(description){.line = (uint64_t)line}, file, "") : 0;
    free(file);
    return site;
}

ext_site ext_site_here(bool may_leave)
{
    ext_site site = may_leave && ext_python_runs() ? python_site() : 0;
    frames found = {0};

    if (site)
        return site;
    _Unwind_Backtrace(take_frame, &found);
    const uint64_t key = ext_mix(found.addresses[0] + ext_mix(found.addresses[1])) | 1;
    site = ext_map_get(&ext.sites->by_frames, key);
    if (!site && (site = describe_frames(&found)))
        ext_map_set(&ext.sites->by_frames, key, site);
    return site;
}

/* ---- Writing ---- */

/* "FILE:LINE" for the caller to free, or NULL. */
static char *find_line(const char *file, uint64_t offset)
{
    char address[24], *line = NULL;
    char *const arguments[] = {"addr2line", "-e", (char *)file, address, NULL};
    posix_spawn_file_actions_t actions;
    size_t room = 0;
    int ends[2];
    pid_t child;

    if (*file != '/' || pipe2(ends, O_CLOEXEC))
        return NULL;
    snprintf(address, sizeof address, "%#" PRIx64, offset);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    const int error = posix_spawnp(&child, arguments[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    FILE *answer = fdopen(ends[0], "r");
    char *number = answer && getline(&line, &room, answer) > 0 ? strrchr(line, ':') : NULL;
    answer ? fclose(answer) : close(ends[0]);
    if (!error)
        waitpid(child, NULL, 0);
    if (!number || number[1] < '1' || number[1] > '9') {
        free(line);
        return NULL;
    }
    number[1 + strspn(number + 1, "0123456789")] = '\0';
    return line;
}

static void write_frame(FILE *out, const char *file, uint64_t offset)
{
    char *line = find_line(file, offset);

    ext_write_escaped(out, line ? line : file);
    if (!line)
        fprintf(out, "+%#" PRIx64, offset);
    free(line);
}

static char *text_of(const description *described)
{
    const char *first = described->files, *second = first + strlen(first) + 1;
    ext_text text;
    FILE *out = ext_text_begin(&text);

    if (described->line) {
        ext_write_escaped(out, first);
        fprintf(out, ":%" PRIu64, described->line);
        return ext_text_end(&text);
    }
    if (*second && strcmp(first, second) != 0) {
        write_frame(out, second, described->offsets[1]);
        fputs(" through ", out);
    }
    write_frame(out, first, described->offsets[0]);
    return ext_text_end(&text);
}

void ext_write_site(FILE *out, ext_site site)
{
    place *known = site ? ext_map_pointer(&ext.sites->places, site) : NULL;

    if (!known)
        return;
    if (!known->text)
        known->text = text_of(known->described);
    fprintf(out, " at %s", known->text);
}

/* ---- Sharing ---- */

void ext_site_share(ext_peer *peer, ext_site site)
{
    const uint64_t key = ext_mix(site + peer->name) | 1;

    if (!site || ext_map_get(&ext.sites->shared, key))
        return;
    const place *known = ext_map_pointer(&ext.sites->places, site);
    ext_map_set(&ext.sites->shared, key, 1);
    memcpy(ext_append_word(peer, EXT_WORD_SITE, known->size), known->described, known->size);
}

static void on_record(ext_window *window, ext_peer *from, const ext_message *message)
{
    const size_t size = message->head.data_size, fixed = sizeof(description);

    (void)window, (void)from;
    if (ext_is_word(message, EXT_WORD_SITE) && size >= fixed + 2 && !message->data[size - 1] &&
        memchr(message->data + fixed, '\0', size - fixed - 1))
        intern(message->data, size);
}

void ext_sites_open(void)
{
    static const ext_observer observer = {.record = on_record};
    ext.sites = ext_zalloc(sizeof *ext.sites);
    ext_observe(&observer);
}

void ext_sites_close(void)
{
    EXT_MAP_FOREACH (slot, &ext.sites->places) {
        place *known = (place *)(uintptr_t)slot->value;
        free(known->text);
        free(known->described);
        free(known);
    }
    EXT_MAP_FOREACH (slot, &ext.sites->paths)
        free((void *)(uintptr_t)slot->value);
    ext_map_clear(&ext.sites->paths);
    ext_map_clear(&ext.sites->places);
    ext_map_clear(&ext.sites->by_frames);
    ext_map_clear(&ext.sites->owners);
    ext_map_clear(&ext.sites->shared);
    free(ext.sites);
}
