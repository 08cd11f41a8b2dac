/* The receiving end of the channels: it turns packets into records, in the order in which each peer sent them. */
#ifndef EXT_TRANSPORT_INTAKE_H
#define EXT_TRANSPORT_INTAKE_H

#include "transport/peer.h"

typedef struct {
    void (*deliver)(ext_peer *from, const ext_message *message);
    /* For a record whose data is yet to come: where it would be copied if the record were delivered now, or NULL. The
     * record is delivered once the data has landed there. */
    void *(*place)(ext_peer *from, const ext_message *message);
} ext_recipient;

void ext_intake_open(void);
void ext_intake_start(ext_recipient recipient);
void ext_intake_close(void);

/* Receives, and serves errands. Returns a count of events. */
int ext_intake_poll(void);

/* UCX's `receive` handler. */
void ext_intake_from_ucx(const ext_ucx_message *message);

/* Whether UCX may still write data of a record for this window to its place. */
bool ext_intake_is_landing(ext_id window);

#endif
