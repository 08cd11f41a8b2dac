/* What is open, and who opened it. */
#include "report/check/leaks.h"

#include <stdlib.h>

typedef struct {
    ext_party party;
    ext_label *label; /* held; of a request only */
} opened;

struct ext_leaks {
    ext_map requests;
    ext_map windows; /* each has a map of its epochs */
};

static uint64_t epoch_key(int epoch)
{
    return (uint64_t)(epoch - EXT_EXPOSURE_EPOCH) + 1;
}

static opened *find_or_add(ext_map *map, uint64_t key)
{
    opened *found = ext_map_pointer(map, key);

    if (!found)
        ext_map_set(map, key, (uintptr_t)(found = ext_zalloc(sizeof *found)));
    return found;
}

static void destroy(opened *closed)
{
    if (closed && closed->label)
        ext_label_drop(closed->label);
    free(closed);
}

void ext_leaks_epoch(const ext_window *window, int epoch, ext_party opener)
{
    ext_map *epochs = ext_map_pointer(&ext.check.leaks->windows, (uintptr_t)window);

    if (!epochs)
        ext_map_set(&ext.check.leaks->windows, (uintptr_t)window, (uintptr_t)(epochs = ext_zalloc(sizeof *epochs)));
    if (opener.call) {
        find_or_add(epochs, epoch_key(epoch))->party = opener;
        return;
    }
    destroy(ext_map_pointer(epochs, epoch_key(epoch)));
    ext_map_erase(epochs, epoch_key(epoch));
}

void ext_leaks_request(const ext_request *request, ext_party maker)
{
    opened *made = find_or_add(&ext.check.leaks->requests, (uintptr_t)request);

    made->party = maker;
    if (!made->label)
        made->label = ext_label_hold(ext_window_of(request->super.req_mpi_object.win));
}

void ext_leaks_request_freed(const ext_request *request)
{
    destroy(ext_map_pointer(&ext.check.leaks->requests, (uintptr_t)request));
    ext_map_erase(&ext.check.leaks->requests, (uintptr_t)request);
}

static void report(enum ext_finding finding, const char *what, const ext_label *label, ext_party party, const char *end)
{
    ext_text text;
    FILE *out = ext_finding_begin(&text, finding, party, (ext_party){0});

    if (!out)
        return;
    fprintf(out, "%s left open at MPI_Finalize: ", what);
    ext_write_label(out, label);
    fputs(finding == EXT_FOUND_OPEN_WINDOW ? ", from " : " has one from ", out);
    ext_write_party(out, party);
    fputs(end, out);
    ext_text_print(&text);
}

void ext_leaks_end_window(const ext_window *window)
{
    ext_map *epochs = ext_map_pointer(&ext.check.leaks->windows, (uintptr_t)window);
    ext_label *label = ext_label_hold(window);
    const bool leaked = ext_finalizing() && !window->broken;

    if (leaked)
        report(EXT_FOUND_OPEN_WINDOW, "window", label,
               (ext_party){ext_maker_text(window->flavor), label->site, window->rank}, ", was never freed");
    for (ext_slot *slot = NULL; epochs && (slot = ext_map_next(epochs, slot));) {
        opened *epoch = (opened *)(uintptr_t)slot->value;
        if (leaked)
            report(EXT_FOUND_OPEN_EPOCH, "epoch", label, epoch->party, " that was never closed");
        destroy(epoch);
    }
    if (epochs)
        ext_map_clear(epochs);
    free(epochs);
    ext_map_erase(&ext.check.leaks->windows, (uintptr_t)window);
    ext_label_drop(label);
}

void ext_leaks_open(void)
{
    ext.check.leaks = ext_zalloc(sizeof *ext.check.leaks);
}

void ext_leaks_close(void)
{
    EXT_MAP_FOREACH (slot, &ext.check.leaks->requests) {
        opened *request = (opened *)(uintptr_t)slot->value;
        report(EXT_FOUND_OPEN_REQUEST, "request", request->label, request->party,
               " that was never waited for or freed");
        destroy(request);
    }
    ext_map_clear(&ext.check.leaks->requests);
    ext_map_clear(&ext.check.leaks->windows);
    free(ext.check.leaks);
}
