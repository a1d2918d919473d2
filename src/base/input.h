/* A file that the user named: plain or compressed, on disk or a pipe. "-" is standard input. */
#pragma once

#include "base/cursor.h"
#include "base/error.h"

typedef struct jw_input jw_input;

/* Reads only as much as jw_input_head needs. */
JW_MUST_USE jw_error *jw_input_open(const char *path, jw_input **input);
void jw_input_close(jw_input *input);

/* For messages: "-" has become "standard input". */
const char *jw_input_path(const jw_input *input);
/* The first 4 KiB of the content, decompressed: enough to tell its kind. */
jw_bytes jw_input_head(const jw_input *input);

/* Reads the decompressed content once, in order, and stores none of it; do not also ask for jw_input_content. Gives
 * less than `size` only at the end. `*damage` is then why the end came early, or NULL. */
size_t jw_input_read(jw_input *input, void *buffer, size_t size, const char **damage);

/* Takes the place of $TMPDIR below. `folder` must outlive the input. */
void jw_input_spool_in(jw_input *input, const char *folder);

/* Has `progress` hear now and then how many bytes have been unpacked for the calls below. */
void jw_input_report_to(jw_input *input, void (*progress)(void *context, uint64_t done), void *context);

/* The decompressed content, for random access. It is valid until the input is closed. */
typedef struct {
    int fd;
    uint64_t size;
    const char *damage; /* If not NULL, why decompression ended early. What came before is there. */
} jw_content;

/* What is compressed or piped goes to a sparse, nameless file in $TMPDIR. More than `limit` bytes is an error. */
JW_MUST_USE jw_error *jw_input_content(jw_input *input, uint64_t limit, jw_content *content);
/* The same content, mapped. */
JW_MUST_USE jw_error *jw_input_map(jw_input *input, uint64_t limit, jw_content *content, jw_bytes *bytes);
