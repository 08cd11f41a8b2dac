/* The labels of the live windows, and the names of the communication calls. */
#include "report/label.h"

#include "origin/event.h"
#include "report/text.h"

#include <inttypes.h>
#include <stdlib.h>

struct ext_labels {
    ext_map by_window;
};

static ext_label label_of(const ext_window *window)
{
    return (ext_label){.holds = 1, .window = window, .number = window->id.count, .flavor = window->flavor};
}

static ext_label *find_or_make(const ext_window *window)
{
    ext_label *label = ext_map_pointer(&ext.labels->by_window, (uintptr_t)window);

    if (!label) {
        label = ext_alloc(sizeof *label);
        *label = label_of(window);
        ext_map_set(&ext.labels->by_window, (uintptr_t)window, (uintptr_t)label);
    }
    return label;
}

void ext_label_creation(const ext_window *window)
{
    const ext_site site = ext_site_here(true);
    find_or_make(window)->site = site;
}

ext_label *ext_label_hold(const ext_window *window)
{
    ext_label *label = find_or_make(window);
    label->holds++;
    return label;
}

void ext_label_drop(ext_label *label)
{
    if (!--label->holds)
        free(label);
}

const char *ext_label_name(const ext_label *label)
{
    return label->window ? label->window->handle->w_name : label->name;
}

const char *ext_maker_text(int flavor)
{
    static const char *const calls[] = {[EXT_FLAVOR_COMBINED] = "MPIX_Win_combine",
                                        [MPI_WIN_FLAVOR_CREATE] = "MPI_Win_create",
                                        [MPI_WIN_FLAVOR_ALLOCATE] = "MPI_Win_allocate",
                                        [MPI_WIN_FLAVOR_DYNAMIC] = "MPI_Win_create_dynamic",
                                        [MPI_WIN_FLAVOR_SHARED] = "MPI_Win_allocate_shared"};
    return calls[flavor];
}

static bool write_name(FILE *out, const ext_label *label)
{
    if (!*ext_label_name(label))
        return false;
    fputs("window \"", out);
    ext_write_escaped(out, ext_label_name(label));
    fputc('"', out);
    return true;
}

void ext_write_label(FILE *out, const ext_label *label)
{
    if (write_name(out, label))
        return;
    fprintf(out, "window %" PRIu64 " of its communicator (%s", label->number, ext_maker_text(label->flavor));
    ext_write_site(out, label->site);
    fputc(')', out);
}

void ext_write_kin(FILE *out, const ext_label *label)
{
    if (write_name(out, label))
        return;
    fprintf(out, "window from %s", ext_maker_text(label->flavor));
    ext_write_site(out, label->site);
}

void ext_write_window(FILE *out, const ext_window *window)
{
    const ext_label *known = ext_map_pointer(&ext.labels->by_window, (uintptr_t)window), plain = label_of(window);
    ext_write_label(out, known ? known : &plain);
}

const char *ext_operation_text(enum ext_call_name call, bool has_request, bool notifies)
{
    static const char *const texts[][4] = {
        [EXT_CALL_PUT] = {"MPI_Put", "MPI_Rput", "MPIX_Put_notify", "MPIX_Rput_notify"},
        [EXT_CALL_GET] = {"MPI_Get", "MPI_Rget", "MPIX_Get_notify", "MPIX_Rget_notify"},
        [EXT_CALL_ACCUMULATE] = {"MPI_Accumulate", "MPI_Raccumulate", "MPIX_Accumulate_notify",
                                 "MPIX_Raccumulate_notify"},
        [EXT_CALL_GET_ACCUMULATE] = {"MPI_Get_accumulate", "MPI_Rget_accumulate", "MPIX_Get_accumulate_notify",
                                     "MPIX_Rget_accumulate_notify"},
        [EXT_CALL_FETCH_AND_OP] = {"MPI_Fetch_and_op", "MPIX_Rfetch_and_op"},
        [EXT_CALL_COMPARE_AND_SWAP] = {"MPI_Compare_and_swap", "MPIX_Rcompare_and_swap"}};
    const char *text = (size_t)call < EXT_LENGTH(texts) ? texts[call][has_request + 2 * notifies] : NULL;
    return text ? text : "an operation";
}

static void on_life(ext_window *window, enum ext_moment moment)
{
    ext_label *label = ext_map_pointer(&ext.labels->by_window, (uintptr_t)window);

    if (moment != EXT_LEAVING || !label)
        return;
    snprintf(label->name, sizeof label->name, "%s", window->handle->w_name);
    label->window = NULL;
    ext_map_erase(&ext.labels->by_window, (uintptr_t)window);
    ext_label_drop(label);
}

void ext_labels_open(void)
{
    static const ext_observer observer = {.life = on_life};
    ext.labels = ext_zalloc(sizeof *ext.labels);
    ext_observe(&observer);
}

void ext_labels_close(void)
{
    ext_map_clear(&ext.labels->by_window);
    free(ext.labels);
}
