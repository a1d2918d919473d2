/* Small things about files that several parts need. */
#pragma once

#include "base/common.h"

/* All of the range or nothing. */
bool jw_read_at(int fd, uint64_t offset, void *buffer, size_t size);
bool jw_write_at(int fd, uint64_t offset, const void *bytes, size_t size);

/* $TMPDIR, or /tmp. */
const char *jw_temporary_folder(void);

/* Whether the two are one file. As `other`, "-" stands for the descriptor `dash`. */
bool jw_is_same_file(const char *path, const char *other, int dash);
