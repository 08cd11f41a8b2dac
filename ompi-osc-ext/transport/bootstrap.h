/* Publishes and looks up what processes need to reach each other, through PMIx. Neither waits for another rank. */
#ifndef EXT_TRANSPORT_BOOTSTRAP_H
#define EXT_TRANSPORT_BOOTSTRAP_H

#include "base/compat.h"

/* Before Open MPI's own exchange. */
void ext_bootstrap_mark(void);

void ext_bootstrap_publish(const char *key, const void *bytes, size_t size);

typedef struct ext_lookup ext_lookup;

/* `key` is a literal. */
ext_lookup *ext_lookup_start(ext_name name, const char *key);

/* NULL until the process has published the key; then its value, which lasts until ext_lookup_end. */
const void *ext_lookup_poll(ext_lookup *lookup, size_t *size);

void ext_lookup_end(ext_lookup *lookup);

#endif
