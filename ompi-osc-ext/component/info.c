/* MPI_Win_get_info and MPI_Win_set_info, which Open MPI's core serves from an info object and a table of subscribers
 * in each window. Filling those would cost many times the rest of a creation. So all windows share one table, and all
 * windows with the same hints share one info object, which is never changed, only replaced. */
#include "component/component.h"

#include "base/wait.h"
#include "sync/life.h"
#include "sync/set.h"

enum { CACHED = 16 };

/* After asking the subscribers, Open MPI 4.1 appends the user's own value to the window's info, and MPI_Win_get_info
 * prefers that to the one in effect. So the list's tail pointer leads to `siding`, and what is appended there is out of
 * sight for a walk from the head. */
typedef struct {
    opal_info_t super;
    ext_hints hints;
    opal_list_item_t siding, *last;
} shared_info;

static shared_info *cache[CACHED];
static unsigned cache_next;
static opal_infosubscriber_t subscriber;

static void open_siding(shared_info *info)
{
    opal_list_item_t *end = opal_list_get_end(&info->super.super);
    info->last = (opal_list_item_t *)end->opal_list_prev;
    info->siding.opal_list_next = end;
    end->opal_list_prev = &info->siding;
}

static void close_siding(shared_info *info)
{
    opal_list_t *list = &info->super.super;
    opal_list_item_t *end = opal_list_get_end(list);

    for (opal_list_item_t *item = opal_list_get_next(&info->siding), *next; item != end; item = next) {
        next = opal_list_get_next(item);
        list->opal_list_length--;
        OBJ_RELEASE(item);
    }
    end->opal_list_prev = info->last;
}

static OBJ_CLASS_INSTANCE(shared_info, opal_info_t, NULL, close_siding);

static shared_info *make_info(const ext_hints *hints)
{
    shared_info *info = OBJ_NEW(shared_info);

    info->hints = *hints;
    for (int hint = 0; hint < EXT_HINTS; hint++) {
        char text[EXT_HINT_TEXT];
        ext_hint_format(hint, hints->of[hint], text);
        opal_info_set(&info->super, ext_hint_key(hint), text);
    }
    open_siding(info);
    return info;
}

static shared_info *info_for(const ext_hints *hints)
{
    for (int i = 0; i < CACHED && cache[i]; i++)
        if (memcmp(&cache[i]->hints, hints, sizeof *hints) == 0)
            return cache[i];
    shared_info **place = &cache[cache_next++ % CACHED];
    if (*place)
        OBJ_RELEASE(*place);
    return *place = make_info(hints);
}

void ext_info_update(ext_window *window)
{
    shared_info *info = info_for(&window->hints);
    OBJ_RETAIN(info);
    if (window->handle->super.s_info)
        OBJ_RELEASE(window->handle->super.s_info);
    window->handle->super.s_info = &info->super;
}

static void clear_siding(shared_info *info)
{
    OPAL_THREAD_LOCK(info->super.i_lock);
    close_siding(info);
    open_siding(info);
    OPAL_THREAD_UNLOCK(info->super.i_lock);
}

/* Returns the value in effect, which the core writes over its like in the info object. */
static char *key_set(opal_infosubscriber_t *object, char *key, char *text)
{
    static _Thread_local char in_effect[EXT_HINT_TEXT];
    const enum ext_hint hint = ext_hint_named(key);

    if (object == &subscriber || hint == EXT_HINTS)
        return NULL;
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

/* The core deletes a key that nobody has subscribed to, and can't subscribe to a long one. So one subscription is
 * filed under every key. */
void ext_info_start(void)
{
    static char alias[] = "osc_ext";
    opal_hash_table_t *table = &subscriber.s_subscriber_table;
    opal_list_t *callbacks = NULL;

    OBJ_CONSTRUCT(&subscriber, opal_infosubscriber_t);
    opal_infosubscribe_subscribe(&subscriber, alias, alias, key_set);
    opal_hash_table_get_value_ptr(table, alias, strlen(alias), (void **)&callbacks);
    for (int hint = 0; hint < EXT_HINTS; hint++)
        opal_hash_table_set_value_ptr(table, ext_hint_key(hint), strlen(ext_hint_key(hint)), callbacks);
}

void ext_info_stop(void)
{
    for (int hint = 0; hint < EXT_HINTS; hint++)
        opal_hash_table_remove_value_ptr(&subscriber.s_subscriber_table, ext_hint_key(hint),
                                         strlen(ext_hint_key(hint)));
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
            const enum ext_hint hint = ext_hint_named(entry->ie_key);
            if (hint != EXT_HINTS)
                ext_hint_parse(hint, entry->ie_value, "info key", &hints->of[hint]);
        }
        OPAL_THREAD_UNLOCK(info->i_lock);
    }
    ext_hints_fit(hints, flavor, ranks);
}

void ext_info_attach(ext_window *window)
{
    opal_hash_table_t *table = &window->handle->super.s_subscriber_table;
    OBJ_DESTRUCT(table);
    *table = subscriber.s_subscriber_table;
    ext_info_update(window);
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
