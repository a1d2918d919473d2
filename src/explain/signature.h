/* Builds a signature from those traits of a fault that a core and a log both show, and that stay the same from run to
 * run. Users store signatures, so the hash and the spelling of each trait are fixed. A zeroed signature is empty. */
#pragma once

#include "explain/explain.h"

typedef struct {
    uint64_t hash;
} jw_signature;

/* NULL is a trait too. */
void jw_sign(jw_signature *signature, const char *trait);
/* A function or method, without its return type, template arguments, compiler's suffix or generated numbers. */
void jw_sign_function(jw_signature *signature, const char *name);
/* A library's file name, without its version or the random part of a temporary file's name. */
void jw_sign_library(jw_signature *signature, const char *name);
/* The first line of a message, without the words that hold digits. */
void jw_sign_message(jw_signature *signature, const char *message);
void jw_sign_number(jw_signature *signature, uint64_t number);
/* Adds the distinct members, in whatever order they come. Sorts them. */
void jw_sign_set(jw_signature *signature, jw_signature *members, size_t count);

void jw_signature_text(const jw_signature *signature, char text[JW_SIGNATURE_LENGTH + 1]);
