/* The requests of the nonblocking synchronisation calls. */
#include "origin/completion.h"
