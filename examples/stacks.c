/* Prints a JVM's stacks.   cc stacks.c $(pkg-config --cflags --libs jaywalk) -o stacks && ./stacks PID|FILE */
#include <jaywalk.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    if (argc != 2)
        return fputs("usage: stacks PID|FILE\n", stderr), 2;
    char *rest;
    int pid = (int)strtol(argv[1], &rest, 10);
    jw_source *source = NULL;
    jw_snapshot *snapshot = NULL;
    jw_error *error = *rest ? jw_open_path(argv[1], NULL, &source) : jw_open_pid(pid, NULL, &source);
    if (!error)
        error = jw_snapshot_take(source, &snapshot);
    jw_close(source);
    if (!snapshot) {
        fprintf(stderr, "stacks: %s\n", error ? jw_error_message(error) : "the file holds no stacks");
        jw_error_free(error);
        return 1;
    }
    const jw_thread *thread;
    for (size_t t = 0; (thread = jw_snapshot_thread(snapshot, t)); t++) {
        printf("\"%s\"\n", jw_thread_name(thread) ? jw_thread_name(thread) : "");
        const jw_frame *frame;
        for (size_t f = 0; (frame = jw_thread_frame(thread, f)); f++)
            printf("    %-6s %s\n", frame->kind == JW_FRAME_JAVA ? "java" : "native", frame->name ? frame->name : "??");
    }
    jw_snapshot_free(snapshot);
    return 0;
}
