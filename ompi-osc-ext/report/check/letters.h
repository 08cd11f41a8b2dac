/* Programs order their one-sided accesses with messages and collectives too, so those must carry clocks. Open MPI sends
 * both through its point-to-point layer, the PML, whose table of functions this file wraps. Ahead of each message goes
 * a letter with the sender's clock, on the same communicator and under a tag that no program can use. The receiver
 * reads the letter once it has the message. */
#ifndef EXT_REPORT_CHECK_LETTERS_H
#define EXT_REPORT_CHECK_LETTERS_H

#include <stdbool.h>

void ext_letters_open(void);
void ext_letters_close(void);

/* Reads the letters of receives that are complete, though their requests are not yet freed. It may let go of the guard.
 */
void ext_letters_catch_up(void);

/* Whether a message whose letter is unread may have landed in a window, or be known to the program. */
bool ext_letters_unread(void);

#endif
