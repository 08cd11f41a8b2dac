/* Storage and defaults of the context and the settings. */
#include "base/context.h"

#include "base/settings.h"

ext_context ext = {.guard.mutex = PTHREAD_MUTEX_INITIALIZER, .fork_mutex = PTHREAD_MUTEX_INITIALIZER};
struct ext_settings ext_settings = {.cma = true,
                                    .progress_thread = EXT_AUTO,
                                    .shared_memory = true,
                                    .private_structures = true,
                                    .stall_report = EXT_STALL_REPORT_SECONDS,
                                    .alloc_mem = EXT_ALLOC_MEM_AUTO};
