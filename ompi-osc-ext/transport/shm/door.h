/* The way to a segment's file for processes that may not open the owner's /proc/PID/fd: they send a key to a Unix
 * socket, the owner's "door", and a thread there answers with the descriptor. The simulator has its own. */
#ifndef EXT_TRANSPORT_SHM_DOOR_H
#define EXT_TRANSPORT_SHM_DOOR_H

#include "transport/shm/segment.h"

/* Processes with the same "circle" can open each other's /proc/PID/fd. Those with 0 belong to none. */
uint64_t ext_circle(void);

/* False if /proc is missing or belongs to another PID namespace, whose numbers name other processes. */
bool ext_proc_knows_own_number(void);

/* Stands for one of this process's namespaces, such as "/proc/self/ns/pid". 0 if it is not known. */
uint64_t ext_namespace(const char *path);

/* For this process's segment. Returns 0 or an errno. */
int ext_door_open(void);
void ext_door_close(void);

/* Waits for the owner's thread. Returns 0 or an errno, which is ECONNREFUSED if there is no such door. */
int ext_door_knock(const ext_segment_card *card, int *fd);

#endif
