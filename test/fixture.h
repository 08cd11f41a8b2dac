/* Lets one test body run on every window flavour and in every kind of epoch. Its parts are in fixture/. */
#ifndef FIXTURE_H
#define FIXTURE_H

#include "fixture/epochs.h"
#include "fixture/errors.h"
#include "fixture/info.h"
#include "fixture/ranks.h"
#include "fixture/values.h"
#include "fixture/windows.h"
#include <sched.h>

#endif
