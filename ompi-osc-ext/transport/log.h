/* osc_ext_log: a line on standard error for each record that is sent or received. */
#ifndef EXT_TRANSPORT_LOG_H
#define EXT_TRANSPORT_LOG_H

#include "base/settings.h"
#include "transport/peer.h"

void ext_print_record(bool sent, const ext_peer *peer, const ext_record *head, const void *body);

/* `body` is NULL for a type that has none. */
static inline void ext_log_record(bool sent, const ext_peer *peer, const ext_record *head, const void *body)
{
    if (EXT_UNLIKELY(ext_settings.log))
        ext_print_record(sent, peer, head, body);
}

/* Writes how the log names a window. */
enum { EXT_ID_TEXT = 32 };
const char *ext_id_text(ext_id id, char text[EXT_ID_TEXT]);

#endif
