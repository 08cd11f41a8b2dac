/* The directory is an ext_map in the segment, under a spin lock. A family's own key leads to its count. */
#include "window/directory.h"

#include "base/report.h"
#include "window/pool.h"

#include <stdlib.h>

enum { RETIRED_BIT = 1, FAILED = 2, FIRST_CAPACITY = 256 };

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

static uint64_t family_key(ext_id id)
{
    return ext_id_key((ext_id){.family = id.family});
}

/* Half full, the table still has room for the two keys of a window. */
static int grow(ext_header *header)
{
    const size_t capacity = ext.directory->table.capacity ? 2 * ext.directory->table.capacity : FIRST_CAPACITY;
    ext_block grown;
    const int error = ext_pool_take_for("the directory of windows", capacity * sizeof(ext_slot), &grown);
    if (error)
        return error;
    ext_map_move(&ext.directory->table, grown.address, capacity);
    ext_spin_lock(&header->directory.lock);
    header->directory.slots = ext_pool_reference(grown.address, grown.size);
    header->directory.capacity = capacity;
    ext_spin_unlock(&header->directory.lock);
    ext_pool_give(&ext.directory->storage);
    ext.directory->storage = grown;
    return MPI_SUCCESS;
}

int ext_directory_add(ext_id id, uint64_t control)
{
    ext_header *header = ext.segment->header;
    const int error = ext_map_full(&ext.directory->table) ? grow(header) : MPI_SUCCESS;
    if (error)
        return error;
    ext_spin_lock(&header->directory.lock);
    ext_map_store(&ext.directory->table, ext_id_key(id), control ? control : FAILED);
    ext_map_store(&ext.directory->table, family_key(id), id.count);
    ext_spin_unlock(&header->directory.lock);
    return MPI_SUCCESS;
}

void ext_directory_retire(ext_id id)
{
    ext_spin_lock(&ext.segment->header->directory.lock);
    ext_map_slot(&ext.directory->table, ext_id_key(id))->value |= RETIRED_BIT;
    ext_spin_unlock(&ext.segment->header->directory.lock);
}

void ext_directory_remove(ext_id id)
{
    ext_spin_lock(&ext.segment->header->directory.lock);
    ext_map_erase(&ext.directory->table, ext_id_key(id));
    ext_spin_unlock(&ext.segment->header->directory.lock);
}

void ext_directory_close(void)
{
    ext_header *header = ext.segment->header;
    if (header) {
        ext_spin_lock(&header->directory.lock);
        atomic_store(&header->directory.closed, true);
        ext_spin_unlock(&header->directory.lock);
    }
    free(ext.directory);
}

static enum ext_presence find_locked(ext_segment *segment, ext_id id, ext_control **control, ext_view **view)
{
    const ext_header *header = segment->header;
    ext_map theirs = {.capacity = header->directory.capacity};

    if (atomic_load_explicit(&header->directory.closed, memory_order_relaxed))
        return EXT_GONE;
    if (theirs.capacity)
        theirs.slots = ext_segment_map(segment, header->directory.slots, theirs.capacity * sizeof(ext_slot), view);
    const uint64_t entry = ext_map_get(&theirs, ext_id_key(id));
    if (entry == FAILED)
        return EXT_FAILED;
    if (!entry)
        return ext_map_get(&theirs, family_key(id)) >= id.count ? EXT_GONE : EXT_NOT_YET;
    *control = ext_segment_map(segment, entry & ~(uint64_t)RETIRED_BIT, sizeof(ext_control), view);
    return entry & RETIRED_BIT ? EXT_RETIRED : EXT_LIVE;
}

enum ext_presence ext_directory_find(ext_segment *segment, ext_id id, ext_control **control)
{
    ext_view *view = NULL;

    ext_spin_lock(&segment->header->directory.lock);
    const enum ext_presence presence = find_locked(segment, id, control, &view);
    ext_spin_unlock(&segment->header->directory.lock);
    ext_view_release(&view);
    return presence;
}
