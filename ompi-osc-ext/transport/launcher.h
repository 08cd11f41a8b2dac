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

/* A hash of the launcher's name for a process's host, or 0. A launcher tells the names of all hosts or of none. */
uint64_t ext_launcher_host(ext_name name);

#endif
