/* Writes a .tar.gz that is private to its owner, and appears whole or not at all. */
#pragma once

#include "base/draft.h"
#include "pack/pack.h"

/* Start from {.path = path, .how = how}. The first failure is kept for jw_tar_finish, and what follows it is
 * ignored. */
typedef struct {
    const char *path; /* "-" is standard output. */
    const jw_pack_options *how;
    uint64_t expected, done; /* Bytes of the files to copy, for progress. */
    jw_error *error;
    struct archive *archive;
    jw_draft draft;
} jw_tar;

void jw_tar_open(jw_tar *tar);
/* Takes the error over. */
void jw_tar_fail(jw_tar *tar, jw_error *error);
/* A nameless file beside the archive, for the caller to close; or -1. */
int jw_tar_scratch_file(jw_tar *tar);

/* The start of a member, whose `size` bytes follow by jw_tar_write. */
void jw_tar_begin(jw_tar *tar, const char *name, uint64_t size);
void jw_tar_write(jw_tar *tar, const void *bytes, size_t size);
/* A member that is a copy of a file, with its holes. */
void jw_tar_add_file(jw_tar *tar, const char *name, int fd, uint64_t size);
void jw_tar_add_folder(jw_tar *tar, const char *name);
void jw_tar_add_hard_link(jw_tar *tar, const char *name, const char *earlier_member);

JW_MUST_USE jw_error *jw_tar_finish(jw_tar *tar);
