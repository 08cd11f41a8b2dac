/* Telling AddressSanitizer or Valgrind, if the program runs under one, which memory it must not touch. */
#ifndef EXT_BASE_POISON_H
#define EXT_BASE_POISON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

bool ext_can_poison(void);

void ext_poison(uintptr_t start, size_t size);
void ext_unpoison(uintptr_t start, size_t size);

/* Round a comparison of memory that the program need not have initialised. */
void ext_mute_memory_checker(bool muted);

#endif
