/* Publishes and looks up what processes need to reach each other, through the launcher. Nothing waits for a rank. */
#ifndef EXT_TRANSPORT_BOOTSTRAP_H
#define EXT_TRANSPORT_BOOTSTRAP_H

#include "base/compat.h"

/* Before Open MPI's own exchange, which carries the mark to all processes. */
void ext_bootstrap_mark(uint64_t mark);

enum ext_likeness { EXT_ALL_ALIKE, EXT_SOME_UNKNOWN, EXT_SOME_UNLIKE };

/* How the marks of the job's other processes on this host compare with `mark`. None is like 0. */
enum ext_likeness ext_bootstrap_compare_marks(uint64_t mark);

void ext_bootstrap_publish(const char *key, const void *bytes, size_t size);

typedef struct ext_lookup ext_lookup;

/* `key` is a literal. */
ext_lookup *ext_lookup_start(ext_name name, const char *key);

/* NULL until the process has published the key; then its value, which lasts until ext_lookup_end. */
const void *ext_lookup_poll(ext_lookup *lookup, size_t *size);

void ext_lookup_end(ext_lookup *lookup);

#endif
