/* Stands in for a header that Open MPI 5.0 and 6.0 include but don't install: thread-specific data, on pthreads. */
#ifndef EXT_STAND_IN_TSD_H
#define EXT_STAND_IN_TSD_H

#include <pthread.h>

typedef pthread_key_t opal_tsd_key_t;

#define opal_tsd_get(key, value) ((void)(*(value) = pthread_getspecific(key)))

#endif
