/* The reaches into Open MPI's private structures, each beside its trial. */
#include "base/private.h"

#include "base/report.h"
#include "base/settings.h"
#include "base/util.h"

#include "opal/mca/mpool/base/base.h"

#include <limits.h>
#include <string.h>

#define SIZE_FITS(type) (OBJ_CLASS(type)->cls_sizeof == sizeof(type))

/* What the trials have found. It describes the library, not a rank, and so is no part of the context. */
static struct {
    size_t entry_bytes;            /* of a hash table; 0 if small tables don't work */
    opal_hash_table_t small_table; /* a pattern, which lacks only its entries */
    bool rebind_tried, values_in_place, index_hides, shared_info;
} found;

static mca_base_component_list_item_t *pool_listing;

static bool announce(const char *reach, bool holds)
{
    ext_verbose(10, "%s: %s", reach, holds ? "by Open MPI's private structures" : "by the plain route");
    return holds;
}

static ompi_win_t *new_trial_handle(void)
{
    ompi_win_t *handle = OBJ_NEW(ompi_win_t);
    handle->super.s_info = NULL; /* which the constructor leaves alone before 6.0 */
    PMPI_Win_set_errhandler(handle, MPI_ERRORS_RETURN);
    return handle;
}

/* ---- Attributes ---- */

enum { SMALL_CAPACITY = 6, LARGEST_ENTRY = 256 };

/* Shows every key of the table from 0 to `count`, with its value, and that key n lies in entry n. */
static bool holds_in_order(opal_hash_table_t *table, uint32_t count, size_t entry_bytes)
{
    void *value = NULL, *entry = NULL;
    uint32_t key, seen = 0;

    for (int status = opal_hash_table_get_first_key_uint32(table, &key, &value, &entry); status == OPAL_SUCCESS;
         status = opal_hash_table_get_next_key_uint32(table, &key, &value, entry, &entry), seen++)
        if (key != seen || value != (char *)table + key || entry != (char *)table->ht_table + key * entry_bytes)
            return false;
    return seen == count;
}

static bool add_key(opal_hash_table_t *table, uint32_t key)
{
    return opal_hash_table_set_value_uint32(table, key, (char *)table + key) == OPAL_SUCCESS;
}

/* The type of an entry is private, but a walk over a table gives out the addresses of entries. Returns 0 unless they
 * form an array that starts as zeros. */
static size_t measure_entry(void)
{
    opal_hash_table_t table;
    void *value, *first = NULL, *second = NULL;
    uint32_t key;
    size_t bytes = 0;

    OBJ_CONSTRUCT(&table, opal_hash_table_t);
    if (opal_hash_table_init(&table, SMALL_CAPACITY) == OPAL_SUCCESS && table.ht_capacity >= SMALL_CAPACITY &&
        add_key(&table, 0) && add_key(&table, 1) &&
        opal_hash_table_get_first_key_uint32(&table, &key, &value, &first) == OPAL_SUCCESS &&
        opal_hash_table_get_next_key_uint32(&table, &key, &value, first, &second) == OPAL_SUCCESS)
        bytes = (uintptr_t)second - (uintptr_t)first;
    if (bytes > LARGEST_ENTRY || (bytes && !holds_in_order(&table, 2, bytes)))
        bytes = 0;
    for (size_t i = 2 * bytes; i < table.ht_capacity * bytes; i++)
        if (((const char *)table.ht_table)[i])
            bytes = 0;
    OBJ_DESTRUCT(&table);
    return bytes;
}

static void make_small_table(opal_hash_table_t *table, size_t entry_bytes)
{
    *table = found.small_table;
    table->ht_table = memset(ext_alloc(SMALL_CAPACITY * entry_bytes), 0, SMALL_CAPACITY * entry_bytes);
}

/* The table must take the five predefined attributes as it is, and grow when the application adds one. */
static size_t try_small_table(void)
{
    const size_t entry_bytes = measure_entry();
    opal_hash_table_t table, *pattern = &found.small_table;
    bool holds = true;

    if (!entry_bytes)
        return 0;
    OBJ_CONSTRUCT(pattern, opal_hash_table_t);
    pattern->ht_capacity = pattern->ht_growth_trigger = SMALL_CAPACITY;
    pattern->ht_density_numer = pattern->ht_growth_denom = 1;
    pattern->ht_density_denom = pattern->ht_growth_numer = 2;
    make_small_table(&table, entry_bytes);
    for (uint32_t count = 1; holds && count <= SMALL_CAPACITY; count++)
        holds = add_key(&table, count - 1) && holds_in_order(&table, count, entry_bytes) &&
                (table.ht_capacity > SMALL_CAPACITY) == (count == SMALL_CAPACITY);
    OBJ_DESTRUCT(&table);
    return holds ? entry_bytes : 0;
}

void ext_attributes_install(ompi_win_t *handle, opal_hash_table_t *table)
{
    if (EXT_LIKELY(found.entry_bytes)) {
        make_small_table(table, found.entry_bytes);
    } else {
        OBJ_CONSTRUCT(table, opal_hash_table_t);
        if (opal_hash_table_init(table, SMALL_CAPACITY) != OPAL_SUCCESS)
            ext_fatal("out of memory for a window's attributes");
    }
    handle->w_keyhash = table;
}

static void *value_of(ompi_win_t *handle, int key)
{
    void *value = NULL;
    int present = 0;

    ompi_attr_get_c(handle->w_keyhash, key, &value, &present);
    return present ? value : NULL;
}

static bool write_in_place(ompi_win_t *handle, MPI_Aint size, int disp_unit)
{
    MPI_Aint *kept_size = value_of(handle, MPI_WIN_SIZE);
    int *kept_unit = value_of(handle, MPI_WIN_DISP_UNIT);

    if (!kept_size || !kept_unit)
        return false;
    *kept_size = size;
    *kept_unit = disp_unit;
    return true;
}

/* What is written through the pointers must be what Fortran, which gets values, is told. Only the core can make an
 * attribute of the unit's kind, so this trial takes the first window that is rebound. */
static bool try_values_in_place(ompi_win_t *handle)
{
    MPI_Aint size = 0, disp_unit = 0;
    int present;

    return write_in_place(handle, PTRDIFF_MAX, INT_MAX) &&
           ompi_attr_get_aint(handle->w_keyhash, MPI_WIN_SIZE, &size, &present) == OMPI_SUCCESS &&
           ompi_attr_get_aint(handle->w_keyhash, MPI_WIN_DISP_UNIT, &disp_unit, &present) == OMPI_SUCCESS &&
           size == PTRDIFF_MAX && disp_unit == INT_MAX;
}

void ext_attributes_rebind(ompi_win_t *handle, void *base, MPI_Aint size, int disp_unit)
{
    opal_hash_table_t **table = &handle->w_keyhash;

    if (EXT_UNLIKELY(!found.rebind_tried))
        found.values_in_place =
            announce("the attributes at a rebind", ext_settings.private_structures && try_values_in_place(handle));
    found.rebind_tried = true;
    int error = ompi_attr_set_c(WIN_ATTR, handle, table, MPI_WIN_BASE, base, true);
    if (!found.values_in_place || !write_in_place(handle, size, disp_unit)) {
        error |= ompi_attr_set_aint(WIN_ATTR, handle, table, MPI_WIN_SIZE, size, true);
        error |= ompi_attr_set_fint(WIN_ATTR, handle, table, MPI_WIN_DISP_UNIT, disp_unit, true);
    }
    if (error)
        ext_fatal("out of memory for a window's attributes");
}

/* ---- A free that the component refuses ---- */

enum { NO_INDEX = -1 };

static int refuse(ompi_win_t *handle)
{
    (void)handle;
    return MPI_ERR_RMA_SYNC;
}

/* With the index hidden, a refusal must cost the handle one reference to its info, and nothing else. */
static bool try_refusal(void)
{
    ompi_osc_base_module_t module = {.osc_free = refuse};
    ompi_win_t *handle = new_trial_handle();
    opal_info_t *info = OBJ_NEW(opal_info_t);
    const int index = opal_pointer_array_add(&ompi_mpi_windows, handle);

    OBJ_RETAIN(info);
    handle->super.s_info = info;
    handle->w_osc_module = &module;
    handle->w_f_to_c_index = NO_INDEX;
    const bool holds = index > 0 && PMPI_Win_free(&(MPI_Win){handle}) != MPI_SUCCESS &&
                       opal_pointer_array_get_item(&ompi_mpi_windows, index) == handle &&
                       handle->super.s_info == info && ((opal_object_t *)info)->obj_reference_count == 1;
    if (index > 0)
        opal_pointer_array_set_item(&ompi_mpi_windows, index, NULL);
    OBJ_RELEASE(handle);
    return holds;
}

/* The extra reference is taken on either route: a core that releases nothing only loses an object by it. */
int ext_refusal_prepare(ompi_win_t *handle)
{
    const int index = handle->w_f_to_c_index;

    if (handle->super.s_info)
        OBJ_RETAIN(handle->super.s_info);
    if (found.index_hides)
        handle->w_f_to_c_index = NO_INDEX;
    return index;
}

void ext_refusal_mend(ompi_win_t *handle, int index)
{
    const bool keeps_place = opal_pointer_array_get_item(&ompi_mpi_windows, index) == handle ||
                             opal_pointer_array_test_and_set_item(&ompi_mpi_windows, index, handle);
    handle->w_f_to_c_index = keeps_place ? index : opal_pointer_array_add(&ompi_mpi_windows, handle);
}

/* ---- Info ---- */

static const char alias[] = "osc_ext"; /* the one key that a lender really subscribes to */

bool ext_info_is_shared(void)
{
    return found.shared_info;
}

void ext_siding_open(ext_siding *siding, opal_info_t *info)
{
    opal_list_item_t *end = opal_list_get_end(&info->super);

    if (OMPI_MAJOR_VERSION >= 5)
        return;
    siding->last = (opal_list_item_t *)end->opal_list_prev;
    siding->head.opal_list_next = end;
    end->opal_list_prev = &siding->head;
}

void ext_siding_close(ext_siding *siding, opal_info_t *info)
{
    opal_list_item_t *end = opal_list_get_end(&info->super);

    if (OMPI_MAJOR_VERSION >= 5)
        return;
    for (opal_list_item_t *item = opal_list_get_next(&siding->head), *next; item != end; item = next) {
        next = opal_list_get_next(item);
        info->super.opal_list_length--;
        OBJ_RELEASE(item);
    }
    end->opal_list_prev = siding->last;
}

void ext_handle_set_info(ompi_win_t *handle, opal_info_t *info)
{
    opal_info_t *old = handle->super.s_info;

    if (info)
        OBJ_RETAIN(info);
    handle->super.s_info = info;
    if (old)
        OBJ_RELEASE(old);
}

static opal_list_t *subscriptions(opal_infosubscriber_t *object, const char *key)
{
    void *list = NULL;
    opal_hash_table_get_value_ptr(&object->s_subscriber_table, key, strlen(key), &list);
    return list;
}

void ext_lender_start(opal_infosubscriber_t *lender, opal_key_interest_callback_t *callback)
{
    OBJ_CONSTRUCT(lender, opal_infosubscriber_t);
    lender->s_info = NULL;
    opal_infosubscribe_subscribe(lender, (ext_info_char *)alias, (ext_info_char *)alias, callback);
}

void ext_lender_add_key(opal_infosubscriber_t *lender, const char *key)
{
    opal_hash_table_set_value_ptr(&lender->s_subscriber_table, key, strlen(key), subscriptions(lender, alias));
}

/* The destructor would release the one list once for each key. */
void ext_lender_stop(opal_infosubscriber_t *lender)
{
    opal_list_t *list = subscriptions(lender, alias);

    opal_hash_table_remove_all(&lender->s_subscriber_table);
    if (list)
        OPAL_LIST_RELEASE(list);
    OBJ_DESTRUCT(lender);
}

bool ext_handle_subscribes(ompi_win_t *handle, const char *key)
{
    return opal_hash_table_get_size(&handle->super.s_subscriber_table) && subscriptions(&handle->super, key);
}

EXT_OUT_OF_LINE static void release_subscriptions(opal_hash_table_t *table)
{
    void *key, *value, *entry = NULL;
    size_t length;

    for (int status = opal_hash_table_get_first_key_ptr(table, &key, &length, &value, &entry); status == OPAL_SUCCESS;
         status = opal_hash_table_get_next_key_ptr(table, &key, &length, &value, entry, &entry)) {
        opal_list_t *list = value;
        OPAL_LIST_RELEASE(list);
    }
}

void ext_handle_borrow(ompi_win_t *handle, const opal_infosubscriber_t *lender)
{
    opal_hash_table_t *table = &handle->super.s_subscriber_table;

    if (opal_hash_table_get_size(table))
        release_subscriptions(table);
    else
        table->ht_capacity = 0; /* spares the destructor a walk over empty entries */
    OBJ_DESTRUCT(table);
    *table = lender->s_subscriber_table;
}

void ext_handle_give_back(ompi_win_t *handle)
{
    OBJ_CONSTRUCT(&handle->super.s_subscriber_table, opal_hash_table_t);
}

static const char in_effect[] = "in effect";

static ext_info_char *overrule(opal_infosubscriber_t *object, ext_info_char *key, ext_info_char *text)
{
    (void)object, (void)key, (void)text;
    return (ext_info_char *)in_effect;
}

/* Whether MPI_Win_get_info shows `count` keys, each with the subscriber's value. */
static bool reports_overruled(ompi_win_t *handle, size_t count)
{
    const opal_info_entry_t *entry;
    MPI_Info shown;

    if (PMPI_Win_get_info(handle, &shown) != MPI_SUCCESS)
        return false;
    opal_list_t *entries = &shown->super.super;
    bool holds = opal_list_get_size(entries) == count;
    OPAL_LIST_FOREACH (entry, entries, opal_info_entry_t)
        holds &= strcmp(EXT_INFO_TEXT(entry->ie_value), in_effect) == 0;
    PMPI_Info_free(&shown);
    return holds;
}

/* MPI_Win_set_info on a borrower must ask the lender's subscriber about each key, put its answers into the same info
 * object, show nothing else, and leave the table as it is. */
static bool try_shared_info(void)
{
    static const char *const keys[] = {"short", "too_long_for_a_subscription_in_4_1"};
    opal_infosubscriber_t lender;
    ext_siding siding;

    if (!SIZE_FITS(opal_infosubscriber_t) || !SIZE_FITS(opal_info_t) || !SIZE_FITS(opal_list_item_t))
        return false;
    ompi_win_t *handle = new_trial_handle();
    const opal_hash_table_t *table = &handle->super.s_subscriber_table;
    opal_info_t *info = OBJ_NEW(opal_info_t), given;

    OBJ_CONSTRUCT(&given, opal_info_t);
    ext_lender_start(&lender, overrule);
    bool holds = subscriptions(&lender, alias) != NULL;
    for (size_t i = 0; i < EXT_LENGTH(keys); i++) {
        ext_lender_add_key(&lender, keys[i]);
        opal_info_set(info, keys[i], "old");
        opal_info_set(&given, keys[i], "given");
    }
    opal_info_set(&given, "unknown", "given");
    ext_siding_open(&siding, info);
    ext_handle_set_info(handle, info);
    ext_handle_borrow(handle, &lender);
    holds = holds && opal_infosubscribe_change_info(&handle->super, &given) == OPAL_SUCCESS &&
            handle->super.s_info == info && table->ht_table == lender.s_subscriber_table.ht_table &&
            table->ht_size == lender.s_subscriber_table.ht_size && reports_overruled(handle, EXT_LENGTH(keys));
    ext_handle_give_back(handle);
    ext_siding_close(&siding, info);
    ext_lender_stop(&lender);
    OBJ_RELEASE(handle);
    OBJ_RELEASE(info);
    OBJ_DESTRUCT(&given);
    return holds;
}

void ext_private_try(void)
{
    const bool allowed = ext_settings.private_structures;

    found.entry_bytes = allowed ? try_small_table() : 0;
    announce("a window's table of attributes", found.entry_bytes);
    found.rebind_tried = false;
    found.index_hides = announce("a refused free", allowed && try_refusal());
    /* A shared object must not lose a reference to a refusal unnoticed. */
    found.shared_info = announce("info objects", found.index_hides && try_shared_info());
}

/* ---- Memory pools ---- */

static mca_mpool_base_module_t trial_pool;

static int outbid(const char *hints, int *priority, mca_mpool_base_module_t **pool)
{
    (void)hints;
    *priority = INT_MAX;
    *pool = &trial_pool;
    return OPAL_SUCCESS;
}

static void list_pool(const mca_mpool_base_component_t *component)
{
    pool_listing = OBJ_NEW(mca_base_component_list_item_t);
    pool_listing->cli_component = &component->mpool_version;
    opal_list_append(&opal_mpool_base_framework.framework_components, &pool_listing->super);
}

/* The core must find a listed pool by its name, and choose it where it bids highest. */
static bool try_pools(void)
{
    const mca_mpool_base_component_t bidder = {.mpool_version.mca_component_name = "osc_ext", .mpool_query = outbid};

    if (!SIZE_FITS(mca_base_component_list_item_t))
        return false;
    list_pool(&bidder);
    const bool holds =
        mca_mpool_base_component_lookup("osc_ext") == &bidder && mca_mpool_base_module_lookup(NULL) == &trial_pool;
    ext_pools_leave();
    return holds;
}

bool ext_pools_join(const mca_mpool_base_component_t *component)
{
    if (!announce("MPI_Alloc_mem", ext_settings.private_structures && try_pools()))
        return false;
    list_pool(component);
    return true;
}

void ext_pools_leave(void)
{
    if (!pool_listing)
        return;
    opal_list_remove_item(&opal_mpool_base_framework.framework_components, &pool_listing->super);
    OBJ_RELEASE(pool_listing);
    pool_listing = NULL;
}
