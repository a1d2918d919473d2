#include "cli/cli.h"

int command_explain(int argc, char **argv) {
    fprintf(stderr, "jaywalk: %s is not built yet.\n", argv[0]);
    return argc ? EXIT_NO_RESULT : EXIT_USAGE;
}
