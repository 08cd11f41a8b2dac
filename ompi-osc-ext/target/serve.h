/* The target's side of operations by message. */
#ifndef EXT_TARGET_SERVE_H
#define EXT_TARGET_SERVE_H

#include "window/window.h"

/* Once the gate is reached. `window` is NULL if it is freed. */
void ext_serve_access(ext_window *window, ext_peer *origin, const ext_message *access);
void ext_serve_ask(ext_window *window, ext_peer *origin, const ext_message *ask);

/* Where the data of a contiguous put belongs, if it would be accepted and UCX can write there; else NULL. */
void *ext_place_access(const ext_window *window, const ext_message *access);

#endif
