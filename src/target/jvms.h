/* Finds the JVMs on this machine, without stopping any or writing anything. */
#pragma once

#include "base/error.h"
#include "base/vector.h"

/* What is unknown is NULL. Every string is valid UTF-8. */
typedef struct {
    int pid;
    int own_pid; /* In its own pid namespace. */
    const char *user;
    const char *kind; /* "hotspot", "openj9" */
    const char *version;
    const char *main;      /* The main class, jar or module; or a custom launcher's name. */
    const char *arguments; /* What follows that, joined by spaces. */
    const char *container; /* A short container id, or else the pid namespace if it is not ours. */
    bool readable;         /* We have the right to read its stacks. */
} jw_jvm;

typedef JW_VECTOR(jw_jvm) jw_jvms;

JW_MUST_USE jw_error *jw_list_jvms(jw_arena *arena, jw_jvms *jvms);

/* The index of the word on a `java` command line that names what to run; `count` if there is none. */
size_t jw_find_main(const char *const *words, size_t count);
/* The short id of the container in the text of a /proc/PID/cgroup, or NULL. */
const char *jw_container_id(jw_arena *arena, const char *cgroups);
