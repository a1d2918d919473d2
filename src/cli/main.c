/* Chooses the command. */
#include "cli/cli.h"

#include <string.h>

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
} commands[] = {
    {"stack", command_stack}, {"ps", command_ps},       {"explain", command_explain}, {"pack", command_pack},
    {"run", command_run},     {"catch", command_catch}, {"bisect", command_bisect},
};

int main(int argc, char **argv) {
    for (size_t i = 0; argc > 1 && i < JW_COUNT(commands); i++)
        if (strcmp(argv[1], commands[i].name) == 0)
            return commands[i].run(argc - 1, argv + 1);
    fputs("usage: jaywalk COMMAND [ARGUMENT...]\n", stderr);
    return EXIT_USAGE;
}
