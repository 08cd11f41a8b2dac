/* The values of the MCA parameters, which component/parameters.c registers. */
#ifndef EXT_BASE_SETTINGS_H
#define EXT_BASE_SETTINGS_H

#include <stdbool.h>

enum ext_alloc_mem { EXT_ALLOC_MEM_AUTO = -1, EXT_ALLOC_MEM_OFF, EXT_ALLOC_MEM_SHARED };
enum ext_ucx_rma { EXT_UCX_RMA_AUTO, EXT_UCX_RMA_ALWAYS, EXT_UCX_RMA_NEVER };

enum { EXT_AUTO = -1 }; /* as Open MPI numbers it beside the booleans */

enum { EXT_STALL_REPORT_SECONDS = 300 };

extern struct ext_settings {
    bool cma;
    bool shared_memory;
    bool private_structures;
    bool summary;
    bool log;
    bool check;
    int stall_report; /* seconds, or 0 */
    char *trace;      /* a folder, or NULL */
    int alloc_mem;
    int progress_thread; /* 0, 1 or EXT_AUTO */
    int ucx_rma;
} ext_settings;

#endif
