#include "supervise/processes.h"
#include "support/unit.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

TEST(a_child_is_found_both_by_the_kernels_list_and_by_a_scan) {
    JW_CLEANUP(jw_arena_free) jw_arena arena = {0};
    pid_t child = fork();
    if (child == 0)
        _exit(pause());
    assert_true(child > 0);
    const jw_pids found[] = {jw_list_children(&arena, getpid()), jw_scan_for_children(&arena, getpid())};
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    for (size_t i = 0; i < JW_COUNT(found); i++) {
        assert_int_equal(found[i].count, 1);
        assert_int_equal(found[i].items[0], child);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_child_is_found_both_by_the_kernels_list_and_by_a_scan)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
