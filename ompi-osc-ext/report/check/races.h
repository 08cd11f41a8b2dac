/* The target's side of the search for races: it enters each access to its memory in the window's ledger, and has those
 * that meet there judged. It also keeps the clocks of the window's lock. */
#ifndef EXT_REPORT_CHECK_RACES_H
#define EXT_REPORT_CHECK_RACES_H

#include "origin/event.h"
#include "report/check/ledger.h"
#include "report/check/notes.h"

void ext_races_open(void);
void ext_races_close(void);

/* Forgets the accesses so far; the second, all else too. */
void ext_races_restart(const ext_window *window);
void ext_races_forget(const ext_window *window);

void ext_races_take_note(const ext_window *window, ext_peer *from, const ext_message *note);

/* Before a part of an operation is applied. */
void ext_races_visit(const ext_window *window, const ext_visit *visit);

/* For an operation of this rank in an active epoch, whose origin buffer may lie in the window. */
void ext_races_read_operand(const ext_window *window, const ext_issue_note *note, ext_span operand, uint64_t bytes);

/* Stores of this process that came after its tick `since`: for each granule that they have changed, and at the end. */
void ext_races_store(const ext_window *window, uint64_t since, uintptr_t granule, const ext_byte_set *bytes);
void ext_races_end_stores(const ext_window *window);

/* For a fence during which this rank can tell nobody anything by other means. */
void ext_races_enter_fence(const ext_window *window);

/* What this rank's stores are in from now on. */
void ext_races_set_exposed(const ext_window *window, bool exposed);
void ext_races_set_protection(const ext_window *window, enum ext_protection protection);

/* Kinds of operations, from the one whose effect a target can most easily poll for. */
enum ext_visibility { EXT_ATOMIC_OPERATIONS, EXT_PLAIN_OPERATIONS, EXT_NOTIFIED_OPERATIONS, EXT_VISIBILITIES };

/* This rank may now have seen the effect of the operations so far, of all kinds up to `last`. */
void ext_races_see(const ext_window *window, enum ext_visibility last);

/* The origin, which may be this process, has been granted the lock, and so comes after those that it had to wait for.
 */
void ext_races_grant(const ext_window *window, ext_peer *origin, bool exclusive);

#endif
