/* From Open MPI's datatypes to layouts. */
#ifndef EXT_DATA_DATATYPE_H
#define EXT_DATA_DATATYPE_H

#include "data/layout.h"

struct ompi_datatype_t;

void ext_layouts_start(void);

/* The layout of a committed datatype of non-zero size. Unless it is retained, it lasts only until the next call of this
 * function, the release of the component's lock, or the datatype's end. */
ext_layout *ext_layout_of(struct ompi_datatype_t *type);

#endif
