/* The launcher's store of keys and values, as this Open MPI reaches it. The simulator has its own. */
#ifndef EXT_TRANSPORT_LAUNCHER_H
#define EXT_TRANSPORT_LAUNCHER_H

#include "base/compat.h"

enum { EXT_KEY_SIZE = 512 }; /* as PMIx's */

/* These return NULL or the cause of a failure. */
const char *ext_launcher_put(const char *key, const void *bytes, size_t size);
const char *ext_launcher_commit(void);

/* It must stay in place until it is answered, which any thread may do. `bytes` is NULL if there is no such value. */
typedef struct ext_question {
    ext_name about;
    char key[EXT_KEY_SIZE];
    void (*answered)(struct ext_question *question, const void *bytes, size_t size);
} ext_question;

/* False if no answer will come. */
bool ext_launcher_ask(ext_question *question);

/* Waits for no other process, so the value must have been put before Open MPI's own exchange. Returns a copy for the
 * caller to free, or NULL. */
void *ext_launcher_get(ext_name about, const char *key, size_t *size);

/* Whether that exchange is the only one, as under PMI-1 and PMI-2. Such a launcher answers no questions, and is not
 * safe to call from the component's own threads. */
bool ext_launcher_exchanges_once(void);

/* The job's ranks on this host, with commas between them, for the caller to free; or NULL. */
char *ext_launcher_local_ranks(void);

/* A hash of the launcher's name for a process's host, or 0. A launcher tells the names of all hosts or of none. */
uint64_t ext_launcher_host(ext_name name);

#endif
