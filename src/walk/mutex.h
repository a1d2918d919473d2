/* Threads that wait for a pthread mutex, and its owner. */
#pragma once

#include "walk/walker.h"

void jw_find_mutex_waits(jw_pass *pass);
