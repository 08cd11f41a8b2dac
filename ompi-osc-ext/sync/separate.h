/* The separate memory model, as an observer: which call publishes or refreshes which private copies. */
#ifndef EXT_SYNC_SEPARATE_H
#define EXT_SYNC_SEPARATE_H

void ext_separate_model_open(void);

#endif
