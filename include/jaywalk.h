/* libjaywalk: what a JVM was doing, read from outside it.
 *
 * Open a source, take a snapshot of it, then read, write or explain the snapshot. The library neither prints nor
 * exits, and has no global state: different objects may be used from different threads at once. Every string that
 * it returns is valid UTF-8. Later releases only add: functions, enum values, and fields at a struct's end. */
#ifndef JAYWALK_H
#define JAYWALK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

#define JW_API __attribute__((visibility("default")))

/* An address in the target. */
typedef uint64_t jw_addr;

JW_API const char *jw_version(void);

/* ---- Errors. A function that can fail returns NULL, or an error that the caller frees. ---- */

typedef struct jw_error jw_error;

typedef enum {
    JW_ERROR_SYSTEM = 1,
    JW_ERROR_NO_MEMORY,
    JW_ERROR_NOT_FOUND,
    JW_ERROR_PERMISSION,
    JW_ERROR_FORMAT, /* The input is damaged, or of no kind that jaywalk reads. */
    JW_ERROR_LIMIT,
    JW_ERROR_ARGUMENT,
} jw_error_kind;

JW_API jw_error_kind jw_error_code(const jw_error *error);
/* Names the thing, the cause and the way out. */
JW_API const char *jw_error_message(const jw_error *error);
JW_API void jw_error_free(jw_error *error);

/* ---- Sources ---- */

/* Start from JW_OPTIONS_INIT. What the pointers lead to must outlive the source. */
typedef struct {
    size_t size;                  /* sizeof(jw_options), so that the struct can grow. */
    const char *sysroot;          /* A folder that stands for the root of the machine that a core came from. */
    const char *const *lib_paths; /* Folders to search by file name, ended by NULL. */
    FILE *trace;                  /* Receives every step of every walk. */
    bool rolling;                 /* Stop one thread at a time. */
    bool debuginfod;              /* Allow downloads of debug info from $DEBUGINFOD_URLS. */
} jw_options;

#define JW_OPTIONS_INIT                                                                                                \
    { sizeof(jw_options), NULL, NULL, NULL, false, false }

typedef struct jw_source jw_source;
typedef struct jw_snapshot jw_snapshot;

/* `options` may be NULL. Opening a process does not stop it. */
JW_API jw_error *jw_open_pid(int pid, const jw_options *options, jw_source **source);
/* Opens a core, a bundle, saved JSON or a text dump, compressed or not. The content tells which. */
JW_API jw_error *jw_open_path(const char *path, const jw_options *options, jw_source **source);
JW_API void jw_close(jw_source *source);

/* A process gives a fresh snapshot each time. A file gives those that it holds, in order, and then NULL.
 * A snapshot outlives its source. */
JW_API jw_error *jw_snapshot_take(jw_source *source, jw_snapshot **snapshot);
JW_API void jw_snapshot_free(jw_snapshot *snapshot);

/* ---- Frames ---- */

typedef enum { JW_FRAME_NATIVE, JW_FRAME_JAVA, JW_FRAME_STUB, JW_FRAME_SIGNAL, JW_FRAME_GAP } jw_frame_kind;

typedef enum {
    JW_MODE_UNKNOWN,
    JW_MODE_INTERPRETED,
    JW_MODE_C1,
    JW_MODE_C2,
    JW_MODE_JVMCI,
    JW_MODE_COMPILED, /* By a compiler that the source does not name. */
    JW_MODE_NATIVE_METHOD,
} jw_frame_mode;

/* How a frame was found. */
typedef enum {
    JW_TRUST_CONTEXT, /* From the thread's registers. */
    JW_TRUST_CFI,
    JW_TRUST_VM,
    JW_TRUST_FRAME_POINTER,
    JW_TRUST_SCAN,
    JW_TRUST_TEXT, /* A text dump said so. */
} jw_trust;

/* What is unknown is NULL or 0. Threads share equal frames. */
typedef struct {
    jw_frame_kind kind;
    jw_frame_mode mode;
    jw_trust trust;
    int32_t line;
    bool inlined; /* Into the next frame. */
    bool hidden;  /* Java plumbing, such as a lambda form. */
    /* "demo.Codec.decode", a demangled symbol without its parameters, a stub's name, or why there is a gap. */
    const char *name;
    const char *file;
    const char *module;      /* The file name of a native frame's library. */
    const char *java_module; /* "java.base@21.0.10" */
    const char *descriptor;  /* A Java method's, such as "(I)V". */
    jw_addr pc;
    uint64_t module_offset; /* Of pc, from where the library starts. */
    uint64_t symbol_offset; /* Of pc, from where the function starts. */
} jw_frame;

#ifdef __cplusplus
}
#endif

#endif
