/* What the commands share: options, messages, output and opening a source. */
#pragma once

#include "base/error.h"
#include "render/terminal.h"

#include <sys/types.h>

enum { EXIT_RESULT = 0, EXIT_NO_RESULT = 1, EXIT_USAGE = 2 };

/* Each takes the arguments from its own name on, and returns the exit status. */
int command_stack(int argc, char **argv);
int command_ps(int argc, char **argv);
int command_explain(int argc, char **argv);
int command_pack(int argc, char **argv);
int command_run(int argc, char **argv);
int command_catch(int argc, char **argv);
int command_bisect(int argc, char **argv);

/* ---- Options (options.c) ---- */

enum { CLI_MAX_OPTIONS = 32, CLI_MAX_REPEATS = 1024 };

/* The values of an option that may be repeated, ended by NULL. */
typedef struct {
    const char *items[CLI_MAX_REPEATS + 1];
    size_t count;
} cli_list;

/* Such as {"output", 'o', "FILE", "write to FILE", .text = &path}. Set one destination: it holds the default. */
typedef struct {
    const char *name;
    char letter;          /* 0 if there is no short form. */
    const char *argument; /* What --help calls it. NULL for a flag or a choice. */
    const char *help;
    bool *flag;
    const char **text;
    cli_list *list;
    int *integer; /* From `least` to `most`. */
    double *real; /* The same. */
    double least, most;
    int *choice; /* An index into `choices`, which is ended by NULL. */
    const char *const *choices;
} cli_option;

typedef struct {
    const char *name;
    const char *operands;      /* As in the usage line, such as "PID|CORE". If set, at least one is needed. */
    const char *about;         /* For --help, in lines of up to 80 columns, with no newline at the end. */
    const cli_option *options; /* Ended by {0}. */
    bool many_operands;
    bool runs_command; /* The operands are another command, so the first of them ends the options. */
} cli_command;

/* Stores the options and returns the operands, ended by NULL. Exits on --help and on wrong usage. */
char **cli_parse(const cli_command *command, int argc, char **argv);
/* Says what is wrong and where help is, and exits with EXIT_USAGE. */
JW_PRINTF(2, 3) _Noreturn void cli_usage_error(const cli_command *command, const char *format, ...);

/* ---- Messages on standard error (messages.c). Any text in them is made inert. ---- */

/* Prints and frees the error. Returns EXIT_NO_RESULT, or EXIT_RESULT if `error` is NULL. */
int cli_finish(jw_error *error);
JW_PRINTF(1, 2) void cli_warn(const char *format, ...);
/* Progress, or a remark: "jaywalk: " and the text, on one line. */
JW_PRINTF(1, 2) void cli_note(const char *format, ...);
/* Has colour if the file is a terminal that shows it, and NO_COLOR is not set. */
jw_terminal cli_terminal(FILE *file);

/* How many single-letter slips apart two words are, whatever their case. Only their starts are compared. */
size_t cli_slips_between(const char *word, const char *other);

/* ---- The result (output.c) ---- */

typedef struct {
    FILE *file;
    const char *name;
    char *draft, *destination; /* A regular file is written beside its place, and moved there once it is whole. */
} cli_output;

/* `path` is standard output if it is NULL or "-". It may be none of `inputs`, which is NULL or ended by NULL. A new
 * file gets `mode` less the umask. */
JW_MUST_USE jw_error *cli_output_open(const char *path, char *const *inputs, mode_t mode, cli_output *output);
/* `failure` is how making the result went. If it is NULL, puts the result in place and reports any failed write.
 * Otherwise leaves an existing file as it was, and returns `failure`. */
JW_MUST_USE jw_error *cli_output_close(cli_output *output, jw_error *failure);

/* ---- Operands (operand.c) ---- */

/* An operand of digits alone is a pid. */
bool cli_is_pid(const char *operand, int *pid);
/* A file whose name is digits is opened only if there is no such process. */
JW_MUST_USE jw_error *cli_open(const char *operand, const jw_options *options, jw_source **source);
