/* Where a command's result goes. An existing file is replaced only by a whole result. */
#include "base/text.h"
#include "cli/cli.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_same_file(const struct stat *file, const struct stat *other) {
    return file->st_dev == other->st_dev && file->st_ino == other->st_ino;
}

static bool is_open_as(const struct stat *file, int fd) {
    struct stat other;
    return fstat(fd, &other) == 0 && is_same_file(file, &other);
}

static bool is_among(const struct stat *file, char *const *paths) {
    for (struct stat other; paths && *paths; paths++)
        if (jw_equals(*paths, "-") ? is_open_as(file, STDIN_FILENO)
                                   : stat(*paths, &other) == 0 && is_same_file(file, &other))
            return true;
    return false;
}

static mode_t less_umask(mode_t mode) {
    mode_t mask = umask(0);
    umask(mask);
    return mode & ~mask;
}

static jw_error *open_draft(cli_output *output, mode_t mode) {
    /* A link stays a link: the file that it leads to is replaced. */
    output->destination = realpath(output->name, NULL);
    if (!output->destination)
        output->destination = strdup(output->name);
    char *draft;
    if (!output->destination || asprintf(&draft, "%s.partial-XXXXXX", output->destination) < 0)
        return jw_fail_no_memory();
    int fd = mkostemp(draft, O_CLOEXEC);
    if (fd < 0) {
        jw_error *error = jw_fail_errno(errno, "cannot create %s", output->name);
        free(draft);
        return error;
    }
    output->draft = draft;
    (void)fchmod(fd, mode); /* Some file systems have no modes. */
    output->file = fdopen(fd, "w");
    if (!output->file)
        close(fd);
    return output->file ? NULL : jw_fail_no_memory();
}

static jw_error *open_named(cli_output *output, char *const *inputs, mode_t mode) {
    struct stat existing;
    if (stat(output->name, &existing) != 0)
        return open_draft(output, less_umask(mode));
    if (S_ISREG(existing.st_mode) && is_among(&existing, inputs))
        return jw_fail(JW_ERROR_ARGUMENT, "%s is also an input. Choose another file for -o.", output->name);
    if (is_open_as(&existing, STDOUT_FILENO))
        output->file = stdout;
    else if (!S_ISREG(existing.st_mode))
        output->file = fopen(output->name, "we");
    else if (access(output->name, W_OK) == 0)
        return open_draft(output, existing.st_mode & mode);
    return output->file ? NULL : jw_fail_errno(errno, "cannot write %s", output->name);
}

jw_error *cli_output_open(const char *path, char *const *inputs, mode_t mode, cli_output *output) {
    if (!path || jw_equals(path, "-")) {
        *output = (cli_output){stdout, "standard output"};
        return NULL;
    }
    *output = (cli_output){.name = path};
    jw_error *error = open_named(output, inputs, mode);
    return error ? cli_output_close(output, error) : NULL;
}

/* 0, or the errno value of a write that failed now or earlier. */
static int finish_writing(FILE *file) {
    int number = fflush(file) != 0 || ferror(file) ? (errno ? errno : EIO) : 0;
    if (file != stdout && fclose(file) != 0 && !number)
        number = errno;
    return number;
}

jw_error *cli_output_close(cli_output *output, jw_error *failure) {
    int number = output->file ? finish_writing(output->file) : 0;
    if (!failure && !number && output->draft && rename(output->draft, output->destination) != 0)
        number = errno;
    if (!failure && number)
        failure = jw_fail_errno(number, "cannot write %s", output->name);
    if (failure && output->draft)
        unlink(output->draft);
    free(output->draft);
    free(output->destination);
    *output = (cli_output){0};
    return failure;
}
