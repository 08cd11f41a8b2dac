/* Memory that lives as long as one generated program. */
#ifndef MODEL_SCRATCH_H
#define MODEL_SCRATCH_H

#include <stddef.h>

/* Zeroed, aligned for any type, and never NULL. */
void *scratch(size_t size);
void *scratch_copy(const void *bytes, size_t size);
void scratch_release(void);

#endif
