/* Hands small records to other ranks in three ways: send/receive, put + flush + flag, and notified put.
 * Every rank has the same numbered slots. A slot has one sender, who must know that its last record has been taken. */
#ifndef MAILBOX_H
#define MAILBOX_H

#include <stdint.h>

/* For struct app; mailbox_open takes an index into these. */
extern const char *const mailbox_forms[];

/* Collective. A slot holds `words` words. */
void mailbox_open(int form, int slots, int words);
void mailbox_close(void);

/* Returns the space in which to write the next record for a slot. */
uint64_t *mailbox_draft(int slot);
void mailbox_send(int target, int slot);

/* Take the next record of a slot. The first waits for it; the second returns NULL if it has not arrived. */
const uint64_t *mailbox_receive(int source, int slot);
const uint64_t *mailbox_poll(int source, int slot);

#endif
