/* MPI_Win_get_info and MPI_Win_set_info, which Open MPI's core serves from an info object and a table of subscribers
 * in each window. Filling those would cost many times the rest of a creation. So all windows share one table, and all
 * windows with the same hints share one info object, which is never changed, only replaced. */
#include "component/component.h"

#include "base/wait.h"
#include "life/life.h"
#include "sync/set.h"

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
static opal_infosubscriber_t subscriber;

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

static shared_info *make_info(const ext_hints *hints, const char *const core_values[])
{
    shared_info *info = OBJ_NEW(shared_info);

    info->hints = *hints;
    for (int hint = 0; hint < EXT_HINTS; hint++) {
        char text[EXT_HINT_TEXT];
        ext_hint_format(hint, hints->of[hint], text);
        opal_info_set(&info->super, ext_hint_key(hint), text);
    }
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

static void replace_info(ext_window *window, const char *const core_values[])
{
    shared_info *info = info_for(&window->hints, core_values);
    OBJ_RETAIN(info);
    if (window->handle->super.s_info)
        OBJ_RELEASE(window->handle->super.s_info);
    window->handle->super.s_info = &info->super;
}

void ext_info_update(ext_window *window)
{
    replace_info(window, ((shared_info *)window->handle->super.s_info)->core_values);
}

/* Returns the value in effect, which the core writes over its like in the info object. */
static ext_info_char *key_set(opal_infosubscriber_t *object, ext_info_char *key, ext_info_char *text)
{
    static _Thread_local char in_effect[EXT_HINT_TEXT];
    const enum ext_hint hint = ext_hint_named(key);

    if (object == &subscriber)
        return NULL;
    if (hint == EXT_HINTS) {
        for (size_t i = 0; i < EXT_LENGTH(core_keys); i++)
            if (strcmp(key, core_keys[i]) == 0)
                return (ext_info_char *)((shared_info *)object->s_info)->core_values[i];
        return NULL;
    }
    ext_window *window = ext_window_of((ompi_win_t *)object);
    ext_enter();
    uint32_t value = window->hints.of[hint];
    if (ext_hint_changeable(hint) && ext_hint_parse(hint, text, "info key", &value)) {
        ext_window_change_hint(window, hint, value);
        EXT_SET_FOREACH (member, window)
            ext_info_update(member);
        ext_info_update(window);
    }
    clear_siding((shared_info *)object->s_info);
    ext_hint_format(hint, value, in_effect);
    ext_leave();
    return in_effect;
}

enum { SUBSCRIBED = EXT_HINTS + EXT_LENGTH(core_keys) };

static const char *subscribed_key(int index)
{
    return index < EXT_HINTS ? ext_hint_key(index) : core_keys[index - EXT_HINTS];
}

/* The core drops a key that nobody has subscribed to, and that of 4.1 can't subscribe to a long one. So one
 * subscription is filed under every key. */
void ext_info_start(void)
{
    static char alias[] = "osc_ext";
    opal_hash_table_t *table = &subscriber.s_subscriber_table;
    opal_list_t *callbacks = NULL;

    OBJ_CONSTRUCT(&subscriber, opal_infosubscriber_t);
    opal_infosubscribe_subscribe(&subscriber, alias, alias, key_set);
    opal_hash_table_get_value_ptr(table, alias, strlen(alias), (void **)&callbacks);
    for (int i = 0; i < SUBSCRIBED; i++)
        opal_hash_table_set_value_ptr(table, subscribed_key(i), strlen(subscribed_key(i)), callbacks);
}

void ext_info_stop(void)
{
    for (int i = 0; i < SUBSCRIBED; i++)
        opal_hash_table_remove_value_ptr(&subscriber.s_subscriber_table, subscribed_key(i), strlen(subscribed_key(i)));
    OBJ_DESTRUCT(&subscriber);
    subscriber.s_info = NULL;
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

void ext_info_attach(ext_window *window)
{
    opal_hash_table_t *table = &window->handle->super.s_subscriber_table;
    const char *core_values[EXT_LENGTH(core_keys)] = {0};

    for (size_t i = 0; i < EXT_LENGTH(core_keys) && opal_hash_table_get_size(table); i++) {
        opal_list_t *callbacks = NULL;
        opal_hash_table_get_value_ptr(table, core_keys[i], strlen(core_keys[i]), (void **)&callbacks);
        if (callbacks) {
            core_values[i] = value_in(window->handle->super.s_info, core_keys[i]);
            OPAL_LIST_RELEASE(callbacks);
        }
    }
    OBJ_DESTRUCT(table);
    *table = subscriber.s_subscriber_table;
    replace_info(window, core_values);
}

void ext_info_detach(ompi_win_t *handle)
{
    shared_info *info = (shared_info *)handle->super.s_info;

    OBJ_CONSTRUCT(&handle->super.s_subscriber_table, opal_hash_table_t);
    if (opal_list_get_size(&info->super.super) > EXT_HINTS)
        clear_siding(info);
    OBJ_RELEASE(info);
    handle->super.s_info = NULL;
}
