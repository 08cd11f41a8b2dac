/* The memory attached to a dynamic window: a search tree in the owner's segment, which origins on its host read
 * themselves. */
#ifndef EXT_WINDOW_REGIONS_H
#define EXT_WINDOW_REGIONS_H

#include "data/cursor.h"
#include "transport/shm/segment.h"
#include "window/pool.h"

enum { EXT_INDEX_SLOTS = 4 };

#define EXT_ON_DEVICE UINT64_MAX

typedef struct {
    uint64_t start, end;
    uint64_t reference;              /* if it lies in the owner's segment; else 0 or EXT_ON_DEVICE */
    uint32_t children[2];            /* indices of nodes; 0 is none */
    uint32_t index[EXT_INDEX_SLOTS]; /* a share of the index, which has nothing to do with this region */
} ext_region;

/* The part that origins see. */
typedef struct {
    ext_spin lock;
    uint32_t root, capacity;
    uint32_t on_device;         /* regions */
    uint64_t nodes;             /* a reference */
    uint64_t scales;            /* a bit for each scale that the index may have */
    _Atomic(uint64_t) detaches; /* while this stands still, a region that an origin has found is still there */
} ext_region_tree;

/* The owner's. */
typedef struct {
    ext_block tree, nodes;
    uint32_t used, recycled;
    ext_map empty;   /* how often each address is attached with size 0 */
    ext_map repeats; /* how often the region that starts at an address has been attached again */
} ext_regions;

/* These return an MPI error class. */
int ext_regions_create(ext_regions **regions);
int ext_regions_attach(ext_regions *regions, void *base, size_t size, uint64_t reference);
int ext_regions_detach(ext_regions *regions, const void *base);
void ext_regions_destroy(ext_regions *regions);

/* Whether the packed bytes from `position` to `end` of an access of `bytes` in all are attached. If one region holds
 * all of the access, that is copied to `*holder`, else `*holder` is empty. Others than the owner hold the lock. */
bool ext_regions_hold(const ext_region_tree *tree, const ext_region *nodes, ext_span access, uint64_t bytes,
                      uint64_t position, uint64_t end, ext_region *holder);

/* Whether an access that the last function has accepted may touch a device's memory. */
static inline bool ext_regions_on_device(const ext_region_tree *tree, const ext_region *holder)
{
    return tree->on_device && (!holder->end || holder->reference == EXT_ON_DEVICE);
}

#endif
