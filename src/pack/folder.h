/* A folder in which bundles collect, with nobody there to name them. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

/* Makes the folder, for its owner only, and its parents, unless they are there. Fails if it cannot be written. */
JW_MUST_USE jw_error *jw_make_bundle_folder(const char *folder);

/* FOLDER/jaywalk-PID-DATE-TIME.tar.gz, in UTC, with a number added if that is taken. */
const char *jw_new_bundle_path(jw_arena *arena, const char *folder, int pid);
