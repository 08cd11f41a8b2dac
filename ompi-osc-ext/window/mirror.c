/* Publishing and refreshing, byte by byte where a stretch differs at all. */
#include "window/mirror.h"

#include "base/report.h"
#include "base/util.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { STRETCH = 512 };

struct ext_mirror {
    ext_mirror *next;
    ext_part public;
    char *private, *twin;
};

static bool holds(const ext_mirror *mirror, ext_part part)
{
    return (uintptr_t)part.start - (uintptr_t)mirror->public.start < mirror->public.size;
}

void *ext_mirror_of(ext_mirror **list, ext_part part, size_t alignment)
{
    for (const ext_mirror *mirror = *list; mirror; mirror = mirror->next)
        if (holds(mirror, part))
            return mirror->private + (part.start - mirror->public.start);

    char *copies = aligned_alloc(alignment, ext_round_up(2 * part.size, alignment));
    if (!copies)
        return NULL;
    ext_mirror *mirror = ext_alloc(sizeof *mirror);
    *mirror = (ext_mirror){.next = *list, .public = part, .private = copies, .twin = copies + part.size};
    memcpy(mirror->private, part.start, part.size);
    memcpy(mirror->twin, mirror->private, part.size);
    *list = mirror;
    return copies;
}

/* The stores are single bytes, since a neighbouring byte may be another rank's or thread's to change. */
static void publish_stretch(volatile char *public, const volatile char *private, char *twin, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        const char stored = private[i];
        if (stored != twin[i])
        public[i] = twin[i] = stored;
    }
}

static void refresh_stretch(const volatile char *public, volatile char *private, char *twin, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        const char published = public[i];
        if (published != twin[i] && private[i] == twin[i])
        private[i] = twin[i] = published;
    }
}

static void reconcile(ext_mirror *list, ext_part part, bool publish)
{
    atomic_thread_fence(memory_order_seq_cst);
    for (const ext_mirror *mirror = list; mirror; mirror = mirror->next) {
        const ext_part range = part.size == SIZE_MAX ? mirror->public : part;
        if (!holds(mirror, range))
            continue;
        const size_t start = (size_t)(range.start - mirror->public.start), end = start + range.size;
        for (size_t at = start; at < end; at += STRETCH) {
            const size_t size = ext_min(STRETCH, end - at);
            char *public = mirror->public.start + at, *private = mirror->private + at, *twin = mirror->twin + at;
            if (memcmp(publish ? private : public, twin, size) == 0)
                continue;
            if (publish)
                publish_stretch(public, private, twin, size);
            else
                refresh_stretch(public, private, twin, size);
        }
    }
    atomic_thread_fence(memory_order_seq_cst);
}

void ext_mirror_publish(ext_mirror *list, ext_part part)
{
    reconcile(list, part, true);
}

void ext_mirror_refresh(ext_mirror *list, ext_part part)
{
    reconcile(list, part, false);
}

void ext_mirrors_destroy(ext_mirror *list)
{
    while (list) {
        ext_mirror *next = list->next;
        free(list->private);
        free(list);
        list = next;
    }
}
