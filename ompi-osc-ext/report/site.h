/* A site is a place in the program from which it has called MPI. */
#ifndef EXT_REPORT_SITE_H
#define EXT_REPORT_SITE_H

#include "transport/peer.h"

#include <stdio.h>

/* The same in all processes of one program. 0 stands for an unknown place. */
typedef uint64_t ext_site;

void ext_sites_open(void);
void ext_sites_close(void);

/* Of the call that this thread is in. A line of Python needs the interpreter's lock, so it is found only if the guard
 * may be let go meanwhile. */
ext_site ext_site_here(bool may_leave);

/* Makes sure that the peer can write the site, by the time that it gets the next record. */
void ext_site_share(ext_peer *peer, ext_site site);

/* Writes " at FILE:LINE", or what is known in its stead, or nothing. The first time for a site takes milliseconds. */
void ext_write_site(FILE *out, ext_site site);

#endif
