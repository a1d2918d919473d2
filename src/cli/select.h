/* --thread: picks threads by name, id or pattern. */
#pragma once

#include "cli/cli.h"

/* Leaves only the threads that a word of `wanted` picks. If there are none, changes nothing and fails with the nearest
 * names. With `warn`, says so of each word that picks none while others do. */
JW_MUST_USE jw_error *cli_select_threads(jw_snapshot *snapshot, const cli_list *wanted, bool warn);
