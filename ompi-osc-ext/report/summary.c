/* osc_ext_summary: a rank's counts and profiles, and the hints that would have saved it time. */
#include "report/observers.h"

#include "base/settings.h"
#include "base/system.h"
#include "base/thread.h"
#include "report/profile.h"
#include "report/text.h"

#include <inttypes.h>

enum {
    MOST_PROFILES = 20,
    MOST_PEERS = 3,
    MANY_WINDOWS = 100,
    NOTICEABLE = 20 /* a hint must concern this part of the run, or a larger one */
};

static double seconds(uint64_t ns)
{
    return (double)ns * 1e-9;
}

static void print_counts(void)
{
    const ext_statistics *counted = &ext.statistics;

    ext_verbose(-1, "%llu windows, %llu messages, %llu descriptor fetches, %.3f s waiting", counted->windows,
                ext_counted_messages(), counted->descriptor_fetches, seconds(counted->wait_ns));
    for (enum ext_path path = 0; path < EXT_PATHS; path++) {
        const ext_path_count count = ext_counted_on(path);
        if (count.ops)
            ext_verbose(-1, "%llu operations and %llu bytes by %s", count.ops, count.bytes, ext_path_text(path));
    }
}

static void write_subject(FILE *out, const ext_profile *profile)
{
    if (profile->label)
        ext_write_kin(out, profile->label);
    else
        fputs("all other windows", out);
    if (profile->windows > 1)
        fprintf(out, ", made %" PRIu64 " times", profile->windows);
}

static bool comes_before(const ext_slot *a, const ext_slot *b)
{
    return a->value > b->value || (a->value == b->value && a->key < b->key);
}

static void write_peers(FILE *out, const ext_profile *profile)
{
    const ext_slot *last = NULL;

    for (int i = 0; i < MOST_PEERS; i++) {
        const ext_slot *next = NULL;
        EXT_MAP_FOREACH (slot, &profile->waits)
            if ((!last || comes_before(last, slot)) && (!next || comes_before(slot, next)))
                next = slot;
        if (!next)
            return;
        fprintf(out, "%s rank %" PRIu64 " (%.3f s)", i ? "," : ", most for", next->key - 1, seconds(next->value));
        last = next;
    }
}

static void print_profile(const ext_profile *profile)
{
    ext_text text;
    FILE *out = ext_text_begin(&text);

    fputs("profile: ", out);
    write_subject(out, profile);
    fprintf(out, ": %.3f s waiting", seconds(profile->waited_ns));
    write_peers(out, profile);
    for (const ext_profile_row *row = profile->rows; row < profile->rows + profile->row_count; row++) {
        fprintf(out, "\n    %-28s", row->call);
        if (row->count)
            fprintf(out, "%10" PRIu64 " call%s", row->count, ext_plural(row->count));
        if (row->path != EXT_PATHS)
            fprintf(out, ", %" PRIu64 " bytes by %s", row->bytes, ext_path_text(row->path));
        if (row->waited_ns)
            fprintf(out, "%s%.3f s waiting", row->count ? ", " : "", seconds(row->waited_ns));
    }
    ext_text_print(&text);
}

static void hint(const ext_profile *profile, uint64_t ns, const char *spent, const char *advice)
{
    ext_text text;

    if (ns < (ext_now_ns() - ext.summary_began) / NOTICEABLE)
        return;
    fputs("hint: ", ext_text_begin(&text));
    write_subject(text.out, profile);
    fprintf(text.out, ": %.3f s went to %s. %s", seconds(ns), spent, advice);
    ext_text_print(&text);
}

static bool goes_by_cma(const ext_profile *profile)
{
    uint64_t by_cma = 0, all = 0;

    for (const ext_profile_row *row = profile->rows; row < profile->rows + profile->row_count; row++) {
        by_cma += row->path == EXT_CMA ? row->count : 0;
        all += row->path != EXT_PATHS ? row->count : 0;
    }
    return 2 * by_cma > all;
}

static void print_hints(const ext_profile *profile)
{
    if (profile->label && !profile->locked && profile->windows >= MANY_WINDOWS)
        hint(profile, profile->free_ns, "the barrier in MPI_Win_free, and no rank ever locked the window",
             "With the info key no_locks there is no such barrier; use it unless the program relies on one.");
    if (goes_by_cma(profile))
        hint(profile, profile->moving_ns, "copying through the kernel",
             "Memory from MPI_Win_allocate or MPI_Alloc_mem is reached by loads and stores.");
    if (!ext_settings.progress_thread)
        hint(profile, profile->unserved_ns, "waiting for targets to enter MPI",
             "Leave osc_ext_progress_thread at auto, and they serve others while they compute.");
}

void ext_summary_open(void)
{
    ext.summary_began = ext_now_ns();
    ext_profiles_open();
}

void ext_summary_close(void)
{
    int count;
    ext_profile *const *profiles = ext_profiles_sorted(&count);

    if (ext.started)
        print_counts();
    for (int i = 0; i < count && i < MOST_PROFILES; i++)
        print_profile(profiles[i]);
    if (count > MOST_PROFILES)
        ext_verbose(-1, "profile: %d more are left out, which took less time", count - MOST_PROFILES);
    for (int i = 0; i < count; i++)
        print_hints(profiles[i]);
    ext_profiles_close();
}
