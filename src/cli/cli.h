/* What the commands share. */
#pragma once

#include "base/error.h"

enum { EXIT_RESULT = 0, EXIT_NO_RESULT = 1, EXIT_USAGE = 2 };

/* Each takes the arguments from its own name on, and returns the exit status. */
int command_stack(int argc, char **argv);
int command_ps(int argc, char **argv);
int command_explain(int argc, char **argv);
int command_pack(int argc, char **argv);
int command_run(int argc, char **argv);
int command_catch(int argc, char **argv);
int command_bisect(int argc, char **argv);
