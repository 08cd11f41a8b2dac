/* What a window has registered with UCX, so that other ranks can reach it without this one's processor. Nothing is
 * registered before an origin asks for it, or the window's atomics need it. */
#ifndef EXT_WINDOW_REGISTRY_H
#define EXT_WINDOW_REGISTRY_H

#include "window/window.h"

/* Of this rank's part, for an origin on another host if `remote`. NULL if UCX's operations would be no use. */
const ext_registration *ext_register_part(ext_window *window, bool remote);

/* An area as an origin is told of it. */
typedef struct {
    ext_area area;
    const void *key, *beacon_key;
} ext_grant;

/* Finds the area that holds `address`, which counts only in a dynamic window. False if there is none. */
bool ext_grant_area(ext_window *window, const ext_peer *origin, uint64_t address, bool with_keys, ext_grant *grant);

/* After a rebind, after a call of MPI_Win_detach, and at the window's end. */
void ext_deregister_part(ext_window *window);
void ext_deregister_region(ext_window *window, const void *base);
void ext_registry_destroy(ext_window *window);

#endif
