/* Storage and defaults. */
#include "base/settings.h"

struct ext_settings ext_settings = {.cma = true, .shared_memory = true, .alloc_mem = true};
struct ext_counters ext_counters;
