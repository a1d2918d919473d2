/* A file that appears whole or not at all. Until then it has no name, so nothing is left even if we are killed.
 * Where the file system has no nameless files, it is jaywalk-partial-HEX in the same folder. */
#pragma once

#include "base/arena.h"

#include <sys/stat.h>

typedef struct {
    int fd;
    jw_arena arena;
    const char *destination; /* NULL for a device, a pipe or standard output, which is written directly. */
    const char *name;        /* NULL while it has none. */
} jw_draft;

/* "-" is standard output. A new file gets `mode` less the umask, and one that is replaced keeps its own, within
 * `mode`. A link to a file stays a link. Returns 0 or an errno value; close the draft either way. */
JW_MUST_USE int jw_draft_open(jw_draft *draft, const char *path, mode_t mode);
/* Puts the file in its place. Returns 0 or an errno value. */
JW_MUST_USE int jw_draft_publish(jw_draft *draft);
void jw_draft_close(jw_draft *draft);

/* A private file that is never published, beside the draft or else in the temporary folder. -1 and errno on failure. */
int jw_draft_scratch_file(jw_draft *draft);
