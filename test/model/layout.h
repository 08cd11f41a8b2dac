/* Where the elements of a buffer lie: as an MPI datatype, and as plain arithmetic for the model. */
#ifndef MODEL_LAYOUT_H
#define MODEL_LAYOUT_H

#include "element.h"

enum shape {
    SHAPE_PREDEFINED,
    SHAPE_CONTIGUOUS,
    SHAPE_VECTOR,
    SHAPE_RESIZED,
    SHAPE_SUBARRAY,
    SHAPE_BACKWARDS,
    SHAPE_INDEXED_BLOCK,
    SHAPE_INDEXED,
    SHAPE_STRUCT,
    SHAPES
};

/* `count` elements in runs of about `block`, one run in each slot of `stride` elements. */
struct layout {
    int element; /* index into elements */
    enum shape shape;
    int count;
    int block;
    int stride;
    int shift; /* bytes from the address that MPI is given to the first slot */
};

extern const char *const shape_names[SHAPES];

struct layout layout_predefined(int element, int count);

/* Any layout of `count` elements that spans at most `room` elements. */
struct layout layout_random(struct random *random, int element, int count, int room);

/* Bytes from the first slot to the end of the last, and bytes of the elements alone. */
size_t layout_span(const struct layout *layout);
size_t layout_size(const struct layout *layout);

void layout_pack(const struct layout *layout, uint8_t *packed, const uint8_t *slots);
void layout_unpack(const struct layout *layout, uint8_t *slots, const uint8_t *packed);

/* The committed datatype and the count to go with it. The caller frees it unless it is the element's own. */
MPI_Datatype layout_datatype(const struct layout *layout, int *count);

#endif
