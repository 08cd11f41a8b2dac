/* MPI_Win_get_info and MPI_Win_set_info, which Open MPI's core serves from an info object and a table of subscribers
 * in each window. Filling those would cost many times the rest of a creation. So all windows share one table, and all
 * windows with the same hints share one info object, which is never changed, only replaced. Where the
 * running library doesn't allow that (base/private.h), each window fills its own. */
#include "component/component.h"

#include "base/private.h"
#include "base/wait.h"
#include "life/life.h"
#include "window/set.h"

enum { CACHED = 16 };

/* The core of Open MPI 6.0 puts these into a new window's info. They are handed on unchanged. */
static const char *const core_keys[] = {"mpi_memory_alloc_kinds", "mpi_assert_memory_alloc_kinds"};

typedef struct {
    opal_info_t super;
    ext_hints hints;
    const char *core_values[EXT_LENGTH(core_keys)]; /* in the entries of `super`; NULL where absent */
    ext_siding siding;
} shared_info;

static shared_info *cache[CACHED];
static unsigned cache_next;
static opal_infosubscriber_t lender;
static _Thread_local bool subscribing; /* the core asks a new subscriber at once, which is no change of a key */

static void close_siding(shared_info *info)
{
    ext_siding_close(&info->siding, &info->super);
}

static OBJ_CLASS_INSTANCE(shared_info, opal_info_t, NULL, close_siding);

static void clear_siding(shared_info *info)
{
    OPAL_THREAD_LOCK(info->super.i_lock);
    close_siding(info);
    ext_siding_open(&info->siding, &info->super);
    OPAL_THREAD_UNLOCK(info->super.i_lock);
}

static const char *value_in(opal_info_t *info, const char *key)
{
    opal_info_entry_t *entry;
    OPAL_LIST_FOREACH (entry, &info->super, opal_info_entry_t)
        if (strcmp(EXT_INFO_TEXT(entry->ie_key), key) == 0)
            return EXT_INFO_TEXT(entry->ie_value);
    return NULL;
}

static void report_hints(opal_info_t *info, const ext_hints *hints)
{
    for (int hint = 0; hint < EXT_HINTS; hint++) {
        char text[EXT_HINT_TEXT];
        ext_hint_format(hint, hints->of[hint], text);
        ext_info_report(info, ext_hint_key(hint), text);
    }
}

static shared_info *make_info(const ext_hints *hints, const char *const core_values[])
{
    shared_info *info = OBJ_NEW(shared_info);

    info->hints = *hints;
    report_hints(&info->super, hints);
    for (size_t i = 0; i < EXT_LENGTH(core_keys); i++) {
        if (core_values[i])
            opal_info_set(&info->super, core_keys[i], core_values[i]);
        info->core_values[i] = value_in(&info->super, core_keys[i]);
    }
    ext_siding_open(&info->siding, &info->super);
    return info;
}

static bool holds(const shared_info *info, const ext_hints *hints, const char *const core_values[])
{
    for (size_t i = 0; i < EXT_LENGTH(core_keys); i++) {
        const char *has = info->core_values[i], *wanted = core_values[i];
        if (has != wanted && (!has || !wanted || strcmp(has, wanted) != 0))
            return false;
    }
    return memcmp(&info->hints, hints, sizeof *hints) == 0;
}

static shared_info *info_for(const ext_hints *hints, const char *const core_values[])
{
    for (int i = 0; i < CACHED && cache[i]; i++)
        if (holds(cache[i], hints, core_values))
            return cache[i];
    shared_info **place = &cache[cache_next++ % CACHED];
    if (*place)
        OBJ_RELEASE(*place);
    return *place = make_info(hints, core_values);
}

void ext_info_update(ext_window *window)
{
    opal_infosubscriber_t *object = &window->handle->super;

    if (ext_info_is_shared())
        ext_handle_set_info(window->handle,
                            &info_for(&window->hints, ((shared_info *)object->s_info)->core_values)->super);
    else if (object->s_info)
        report_hints(object->s_info, &window->hints);
}

/* Returns the value in effect, which the core writes over its like in the info object. */
static ext_info_char *key_set(opal_infosubscriber_t *object, ext_info_char *key, ext_info_char *text)
{
    static _Thread_local char in_effect[EXT_HINT_TEXT];
    const enum ext_hint hint = ext_hint_named(key);

    if (subscribing)
        return text;
    if (hint == EXT_HINTS) {
        for (size_t i = 0; i < EXT_LENGTH(core_keys); i++)
            if (strcmp(key, core_keys[i]) == 0)
                return (ext_info_char *)((shared_info *)object->s_info)->core_values[i];
        return NULL;
    }
    ext_window *window = ext_window_of((ompi_win_t *)object);
    ext_enter();
    uint32_t value = window->hints.of[hint];
    bool alone = false;
    if (ext_hint_changeable(hint) && ext_hint_parse(hint, text, "info key", &value)) {
        alone = !ext_window_change_hint(window, hint, value);
        EXT_SET_FOREACH (member, window)
            ext_info_update(member);
        ext_info_update(window);
    }
    if (ext_info_is_shared())
        clear_siding((shared_info *)object->s_info);
    ext_hint_format(hint, value, in_effect);
    if (ext_return(alone)) /* the core takes no error from here, and MPI_Win_set_info will return success */
        OMPI_ERRHANDLER_INVOKE(window->handle, MPI_ERR_WIN, "MPI_Win_set_info");
    return in_effect;
}

/* The core drops a key that nobody has subscribed to, so the shared table has them all. */
void ext_info_start(void)
{
    if (!ext_info_is_shared())
        return;
    subscribing = true;
    ext_lender_start(&lender, key_set);
    subscribing = false;
    for (int hint = 0; hint < EXT_HINTS; hint++)
        ext_lender_add_key(&lender, ext_hint_key(hint));
    for (size_t i = 0; i < EXT_LENGTH(core_keys); i++)
        ext_lender_add_key(&lender, core_keys[i]);
}

void ext_info_stop(void)
{
    if (!ext_info_is_shared())
        return;
    ext_lender_stop(&lender);
    for (int i = 0; i < CACHED && cache[i]; i++) {
        OBJ_RELEASE(cache[i]);
        cache[i] = NULL;
    }
    cache_next = 0;
}

void ext_info_read(opal_info_t *info, int flavor, int ranks, ext_hints *hints)
{
    *hints = ext_default_hints;
    if (info) {
        opal_info_entry_t *entry;
        OPAL_THREAD_LOCK(info->i_lock);
        OPAL_LIST_FOREACH (entry, &info->super, opal_info_entry_t) {
            const enum ext_hint hint = ext_hint_named(EXT_INFO_TEXT(entry->ie_key));
            if (hint != EXT_HINTS)
                ext_hint_parse(hint, EXT_INFO_TEXT(entry->ie_value), "info key", &hints->of[hint]);
        }
        OPAL_THREAD_UNLOCK(info->i_lock);
    }
    ext_hints_fit(hints, flavor, ranks);
}

static bool is_core_key(const char *key)
{
    for (size_t i = 0; i < EXT_LENGTH(core_keys); i++)
        if (OMPI_MAJOR_VERSION >= 6 && strcmp(key, core_keys[i]) == 0)
            return true;
    return false;
}

/* The window's info starts as a copy of the user's, of which only the core's own keys may stay. */
EXT_OUT_OF_LINE static void fill_own_info(ext_window *window)
{
    opal_infosubscriber_t *object = &window->handle->super;
    opal_info_entry_t *entry, *next;

    OPAL_LIST_FOREACH_SAFE (entry, next, &object->s_info->super, opal_info_entry_t)
        if (!is_core_key(EXT_INFO_TEXT(entry->ie_key)))
            opal_info_delete(object->s_info, EXT_INFO_TEXT(entry->ie_key));
    subscribing = true;
    for (int hint = 0; hint < EXT_HINTS; hint++)
        if (ext_info_can_subscribe(ext_hint_key(hint)))
            opal_infosubscribe_subscribe(object, (ext_info_char *)ext_hint_key(hint), "", key_set);
    subscribing = false;
    report_hints(object->s_info, &window->hints);
}

void ext_info_attach(ext_window *window)
{
    ompi_win_t *handle = window->handle;
    const char *core_values[EXT_LENGTH(core_keys)] = {0};

    if (!ext_info_is_shared()) {
        fill_own_info(window);
        return;
    }
    for (size_t i = 0; i < EXT_LENGTH(core_keys); i++)
        if (ext_handle_subscribes(handle, core_keys[i]))
            core_values[i] = value_in(handle->super.s_info, core_keys[i]);
    ext_handle_borrow(handle, &lender);
    ext_handle_set_info(handle, &info_for(&window->hints, core_values)->super);
}

void ext_info_detach(ompi_win_t *handle)
{
    if (!ext_info_is_shared())
        return;
    shared_info *info = (shared_info *)handle->super.s_info;
    ext_handle_give_back(handle);
    if (opal_list_get_size(&info->super.super) > EXT_HINTS)
        clear_siding(info);
    ext_handle_set_info(handle, NULL);
}
