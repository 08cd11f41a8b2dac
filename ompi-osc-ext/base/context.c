/* Storage and defaults of the context and the settings. */
#include "base/context.h"

#include "base/settings.h"

ext_context ext = {.guard.mutex = PTHREAD_MUTEX_INITIALIZER};
struct ext_settings ext_settings = {.cma = true, .shared_memory = true, .alloc_mem = true, .private_structures = true};
