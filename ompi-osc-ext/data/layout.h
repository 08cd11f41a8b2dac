/* Datatypes flattened to strided runs of bytes. A layout is made once per datatype and cached on it. */
#ifndef EXT_DATA_LAYOUT_H
#define EXT_DATA_LAYOUT_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct ompi_datatype_t;

/* `count` blocks of `length` bytes, the first at `offset` and each `stride` after the one before. */
typedef struct {
    int64_t offset;
    uint64_t length, count;
    int64_t stride;
} ext_run;

typedef struct {
    atomic_uint references;
    atomic_bool orphaned; /* its datatype has been freed */
    uint64_t serial;      /* unique in this process */
    int64_t extent;
    size_t run_count;
    ext_run *runs;
    /* Derived from the above by ext_layout_seal: */
    uint64_t size, blocks;
    int64_t low, high;  /* the true bounds */
    uint64_t alignment; /* the or of all strides, and of the offsets from the first run */
    uint64_t *before;   /* for each run, the bytes in those before it */
} ext_layout;

/* The runs of all orphaned layouts that something still holds. */
extern atomic_size_t ext_orphaned_runs;

void ext_layouts_start(void);

/* The layout of a committed datatype of non-zero size. It lives as long as the datatype, unless retained. */
ext_layout *ext_layout_of(struct ompi_datatype_t *type);

/* An empty layout for ext_layout_append, with one reference. */
ext_layout *ext_layout_new(int64_t extent);
void ext_layout_append(ext_layout *layout, const void *runs, size_t count);

/* Makes a layout usable. False if its runs, which may come from another process, are empty or overflow. */
bool ext_layout_seal(ext_layout *layout);

/* Both accept NULL. */
void ext_layout_retain(ext_layout *layout);
void ext_layout_release(ext_layout *layout);

/* The bounds of the instances that hold `bytes` > 0 packed bytes; a NULL layout is contiguous. False on overflow. */
bool ext_layout_bounds(const ext_layout *layout, uint64_t bytes, int64_t *low, int64_t *high);

#endif
