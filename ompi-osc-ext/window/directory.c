/* The directory is an ext_map in the segment, under a spin lock. A window's key leads to the reference of its control
 * block, with flags in the low bits; a family's key to its count of windows, with the farewells in the high bits.
 * Those keys are odd. The even one after a window's leads to its offer: a page's number, and above it a count of MiB.
 */
#include "window/directory.h"

#include "base/report.h"
#include "window/pool.h"

#include <stdlib.h>

enum { RETIRED = 1, BORROWED = 2, OFFERS = 4, FAILED = 8, FLAGS = 15 };
enum { FIRST_CAPACITY = 256, SPARSEST = 16 }; /* slots, and slots per key */

enum { OFFER_PAGE_BITS = 12, OFFER_SIZE_BITS = 20, OFFER_SHIFT = 36 };

#define FAREWELL ((uint64_t)1 << 48)

struct ext_directory {
    ext_map table;
    ext_block storage;
};

void ext_directory_open(void)
{
    ext.directory = ext_zalloc(sizeof *ext.directory);
}

_Static_assert(sizeof(ext_control) == 64, "a control block is the pool's smallest block");

static _Atomic(uint64_t) *version_of(ext_control *control)
{
    return (_Atomic(uint64_t) *)&control->descriptor.version;
}

void ext_control_write(ext_control *control, const ext_descriptor *descriptor)
{
    const size_t rest = offsetof(ext_descriptor, address);
    atomic_store_explicit(version_of(control), 0, memory_order_relaxed);
    atomic_thread_fence(memory_order_release);
    memcpy((char *)&control->descriptor + rest, (const char *)descriptor + rest, sizeof *descriptor - rest);
    atomic_store_explicit(version_of(control), descriptor->version, memory_order_release);
}

bool ext_control_read(ext_control *control, uint64_t version, ext_descriptor *descriptor)
{
    const uint64_t found = atomic_load_explicit(version_of(control), memory_order_acquire);
    if (found < version)
        return false;
    *descriptor = control->descriptor;
    atomic_thread_fence(memory_order_acquire);
    return atomic_load_explicit(version_of(control), memory_order_relaxed) == found;
}

static uint64_t family_key(uint64_t family)
{
    return ext_id_key((ext_id){.family = family});
}

static uint64_t offer_key(ext_id id)
{
    return ext_id_key(id) + 1;
}

/* ---- This process's directory ---- */

static ext_map *lock_own(void)
{
    ext_spin_lock(&ext.segment->header->directory.lock);
    return &ext.directory->table;
}

static void unlock_own(void)
{
    ext_spin_unlock(&ext.segment->header->directory.lock);
}

static void move_to(ext_block storage, size_t capacity)
{
    ext_header *header = ext.segment->header;

    ext_map_move(lock_own(), storage.address, capacity);
    header->directory.slots = ext_pool_reference(storage.address, storage.size);
    header->directory.capacity = capacity;
    unlock_own();
    ext_pool_discard(&ext.directory->storage);
    ext.directory->storage = storage;
}

static void shrink(void)
{
    const ext_map *table = &ext.directory->table;
    const size_t capacity = table->capacity / 4;
    ext_block storage;

    if (EXT_UNLIKELY(capacity >= FIRST_CAPACITY && table->used < table->capacity / SPARSEST) &&
        ext_pool_take(EXT_FROM_SEGMENT, capacity * sizeof(ext_slot), 1, true, &storage) == 0)
        move_to(storage, capacity);
}

/* For two keys. The table gets fuller than other maps, since it counts towards each window's size. */
static int make_room(void)
{
    const size_t capacity = ext_max(2 * ext.directory->table.capacity, FIRST_CAPACITY);
    ext_block storage;

    if (EXT_LIKELY(4 * (ext.directory->table.used + 2) <= 3 * ext.directory->table.capacity))
        return MPI_SUCCESS;
    const int error = ext_pool_take_for("the directory of windows", capacity * sizeof(ext_slot), &storage);
    if (!error)
        move_to(storage, capacity);
    return error;
}

int ext_directory_add(ext_id id, uint64_t control)
{
    const int error = make_room();
    if (error)
        return error;
    ext_map *table = lock_own();
    ext_map_store(table, ext_id_key(id), control ? control : FAILED);
    ext_map_store(table, family_key(id.family), (ext_map_get(table, family_key(id.family)) & -FAREWELL) | id.count);
    unlock_own();
    return MPI_SUCCESS;
}

void ext_directory_retire(ext_id id, uint64_t memory, size_t size)
{
    const bool offers = memory && make_room() == MPI_SUCCESS;
    ext_map *table = lock_own();

    ext_map_slot(table, ext_id_key(id))->value |= RETIRED | (offers ? OFFERS : 0);
    if (offers) {
        ext_map_store(table, offer_key(id), memory >> OFFER_PAGE_BITS | size >> OFFER_SIZE_BITS << OFFER_SHIFT);
        atomic_fetch_add(&ext.segment->header->directory.offers, 1);
    }
    unlock_own();
}

static bool remove_unless(ext_id id, uint64_t flag)
{
    ext_map *table = lock_own();
    const uint64_t entry = id.count ? ext_map_get(table, ext_id_key(id)) : 0;

    if (!(entry & flag)) {
        ext_map_erase(table, ext_id_key(id));
        if (entry & OFFERS) {
            ext_map_erase(table, offer_key(id));
            atomic_fetch_sub(&ext.segment->header->directory.offers, 1);
        }
    }
    unlock_own();
    shrink();
    return !(entry & flag);
}

void ext_directory_remove(ext_id id)
{
    remove_unless(id, 0);
}

bool ext_directory_withdraw(ext_id id)
{
    return remove_unless(id, BORROWED);
}

int ext_directory_farewells(uint64_t family)
{
    const uint64_t entry = ext_map_get(lock_own(), family_key(family));
    unlock_own();
    return (int)(entry / FAREWELL);
}

void ext_directory_forget(uint64_t family)
{
    ext_directory_remove((ext_id){.family = family});
}

void ext_directory_close(void)
{
    if (ext.segment->header) {
        lock_own();
        atomic_store(&ext.segment->header->directory.closed, true);
        unlock_own();
    }
    free(ext.directory);
}

/* ---- Another process's ---- */

typedef struct {
    ext_segment *segment;
    ext_view *view;
    ext_map table; /* empty if the directory is closed */
    bool closed;
} visit;

static visit begin_visit(ext_segment *segment)
{
    ext_header *header = segment->header;

    ext_spin_lock(&header->directory.lock);
    visit in = {.segment = segment, .closed = atomic_load_explicit(&header->directory.closed, memory_order_relaxed)};
    in.table.capacity = in.closed ? 0 : header->directory.capacity;
    if (in.table.capacity)
        in.table.slots =
            ext_segment_map(segment, header->directory.slots, in.table.capacity * sizeof(ext_slot), &in.view);
    return in;
}

static void end_visit(visit *in)
{
    ext_spin_unlock(&in->segment->header->directory.lock);
    ext_view_release(&in->view);
}

static enum ext_presence presence_of(const visit *in, ext_id id, uint64_t entry)
{
    if (entry)
        return entry == FAILED ? EXT_FAILED : entry & RETIRED ? EXT_RETIRED : EXT_LIVE;
    return in->closed || ext_map_get(&in->table, family_key(id.family)) % FAREWELL >= id.count ? EXT_GONE : EXT_NOT_YET;
}

enum ext_presence ext_directory_find(ext_segment *segment, ext_id id, ext_control **control)
{
    visit in = begin_visit(segment);
    const uint64_t entry = ext_map_get(&in.table, ext_id_key(id));
    const enum ext_presence presence = presence_of(&in, id, entry);

    if (presence == EXT_LIVE || presence == EXT_RETIRED)
        *control = ext_segment_map_for_good(segment, entry & ~(uint64_t)FLAGS, sizeof(ext_control));
    end_visit(&in);
    return presence;
}

void ext_directory_borrow(ext_segment *segment, ext_id id)
{
    visit in = begin_visit(segment);
    if (ext_map_get(&in.table, ext_id_key(id)) > FLAGS)
        ext_map_slot(&in.table, ext_id_key(id))->value |= BORROWED;
    end_visit(&in);
}

/* Under the lock, or the owner might use the range again meanwhile. */
void ext_directory_discard(ext_segment *segment, ext_id id)
{
    if (!atomic_load(&segment->header->directory.offers))
        return;
    visit in = begin_visit(segment);
    const uint64_t offer = ext_map_get(&in.table, offer_key(id)), page = offer % ((uint64_t)1 << OFFER_SHIFT);
    if (offer >> OFFER_SHIFT) {
        ext_segment_discard(segment, page << OFFER_PAGE_BITS, offer >> OFFER_SHIFT << OFFER_SIZE_BITS);
        ext_map_slot(&in.table, offer_key(id))->value = page;
    }
    end_visit(&in);
}

bool ext_directory_say_farewell(ext_segment *segment, uint64_t family)
{
    visit in = begin_visit(segment);
    const bool known = ext_map_get(&in.table, family_key(family));

    if (known)
        ext_map_slot(&in.table, family_key(family))->value += FAREWELL;
    end_visit(&in);
    return known || in.closed;
}
