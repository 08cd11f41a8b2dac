/* A layout says where the bytes of a datatype lie, and is no longer than the datatype's description. It is a tree of
 * nodes in preorder, followed by the places of its lists, and travels to other processes in just that form. */
#ifndef EXT_DATA_LAYOUT_H
#define EXT_DATA_LAYOUT_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum ext_node_kind {
    EXT_RUN,  /* `count` blocks of `length` bytes, the first at `offset` and each `stride` after the one before */
    EXT_LIST, /* `count` blocks of `length` bytes, each at `offset` plus a place of its own */
    EXT_LOOP  /* the next `items` nodes `count` times over, each turn `stride` after the one before */
};

/* Sealing fills in what is marked as derived. Offsets count from the buffer's address, in the first turn of all loops.
 */
typedef struct {
    uint64_t length; /* in a loop, derived: the bytes of one turn */
    uint64_t count;
    union {
        int64_t offset;
        uint64_t items;
    };
    union {
        int64_t stride;
        uint64_t first_place; /* derived */
    };
    uint64_t before; /* derived: the packed position of its first byte */
    uint32_t parent; /* derived: the index of the loop round it */
    uint32_t kind;
} ext_node;

/* The first node, or root, is the endless loop over the instances of the datatype. */
static inline const int32_t *ext_places(const ext_node *root)
{
    return (const int32_t *)(root + 1 + root->items);
}

typedef struct {
    atomic_uint references;
    atomic_bool orphaned; /* no datatype leads to it any more */
    int64_t extent;
    size_t bytes, room; /* of the nodes and places */
    /* Derived by sealing: */
    const ext_node *root; /* where cursors start; NULL before */
    uint64_t size, blocks;
    int64_t low, high;  /* the true bounds */
    int64_t first;      /* the offset of the first block */
    uint64_t alignment; /* the or of the distances from there to the other blocks */
    ext_node single[2]; /* a layout of one block, as one run over all instances */
    ext_node nodes[];
} ext_layout;

/* Those that are worth keeping track of when their datatype is gone. */
static inline bool ext_layout_is_large(const ext_layout *layout)
{
    return layout->bytes > 1024;
}

/* The size of the large orphaned layouts that something still holds. */
extern atomic_size_t ext_orphaned_bytes;

/* An empty layout with one reference, and with room for so many bytes of nodes and places. */
ext_layout *ext_layout_new(int64_t extent, size_t room);
/* Adds to those bytes. The layout may move. */
ext_layout *ext_layout_append(ext_layout *layout, const void *bytes, size_t size);

/* Makes a layout usable. False if its bytes, which may come from another process, are no tree or overflow. */
bool ext_layout_seal(ext_layout *layout);

/* These accept NULL. To orphan is to release the reference of the datatype. */
void ext_layout_retain(ext_layout *layout);
void ext_layout_release(ext_layout *layout);
void ext_layout_orphan(ext_layout *layout);

/* In the next three, a NULL layout is contiguous and `bytes` > 0 are packed bytes. */

/* The bounds of the instances that hold the bytes. False on overflow. */
bool ext_layout_bounds(const ext_layout *layout, uint64_t bytes, int64_t *low, int64_t *high);

/* Whether all blocks of the instances that hold the bytes start at a multiple of `unit`, a power of two. */
static inline bool ext_layout_aligned(const ext_layout *layout, uint64_t address, uint64_t bytes, size_t unit)
{
    if (layout)
        address = (address + (uint64_t)layout->first) | layout->alignment |
                  (bytes > layout->size ? (uint64_t)layout->extent : 0);
    return !(address & (unit - 1));
}

/* Whether the blocks have at least `length` bytes on average. */
static inline bool ext_layout_coarse(const ext_layout *layout, size_t length)
{
    return !layout || layout->size / length >= layout->blocks;
}

#endif
