/* Stack overflows, and the recursion in them. */
#include "explain/sketch.h"

static const char *const cycle[] = {"parse_list", "parse_item", "parse_value"};

/* Dies `depth` calls into the cycle, which is entered at its last function. */
static sketch overflow(size_t depth) {
    sketch s = crash_of("SIGSEGV", JW_ROLE_JAVA);
    s.thread->sp = STACK_START + 16 * JW_KIB;
    s.crash->address = s.thread->sp - 8;
    for (size_t left = depth; left > 0; left--)
        native(&s, "libparser.so", cycle[(3 - left % 3) % 3]);
    native(&s, "libparser.so", "Java_demo_Parser_parse");
    java(&s, "demo.Parser.parse", JW_MODE_NATIVE_METHOD);
    return s;
}

TEST(the_cycle_is_the_same_wherever_in_it_the_stack_ran_out) {
    for (size_t depth = 3000; depth < 3003; depth++) {
        sketch s = overflow(depth);
        jw_report report = explain(&s);
        assert_int_equal(report.cause, JW_CAUSE_STACK_OVERFLOW);
        assert_int_equal(report.recursion.repeats, 1000);
        assert_int_equal(report.recursion.cycle.count, 3);
        for (size_t i = 0; i < 3; i++)
            assert_string_equal(report.recursion.cycle.items[i], cycle[i]);
        discard(&s);
    }
}

TEST(the_signature_is_the_same_at_any_depth_and_for_a_log_cut_at_100_frames) {
    sketch deep = overflow(9001), shallow = overflow(500), cut = overflow(9002);
    cut.thread->frames.count = 100;
    uint64_t expected = signature_of(&deep);
    assert_int_equal(signature_of(&shallow), expected);
    assert_int_equal(signature_of(&cut), expected);
}

static sketch irregular_overflow(unsigned seed) {
    sketch s = overflow(0);
    s.thread->frames.count = 0;
    for (size_t level = 0; level < 2000; level++) {
        seed = seed * 1103515245 + 12345;
        native(&s, "libparser.so", "parse_value");
        native(&s, "libparser.so", seed >> 16 & 1 ? "parse_list" : "parse_map");
    }
    native(&s, "libparser.so", "parse_document");
    return s;
}

TEST(a_recursion_that_takes_another_path_on_each_level_is_found) {
    sketch s = irregular_overflow(1), first = irregular_overflow(2), second = irregular_overflow(3);
    jw_report report = explain(&s);
    assert_int_equal(report.recursion.cycle.count, 3);
    assert_int_equal(report.recursion.repeats, 2000);
    assert_int_equal(signature_of(&first), signature_of(&second));
    discard(&s);
}

TEST(a_null_pointer_at_the_bottom_of_a_deep_recursion_is_no_overflow) {
    sketch s = overflow(3000);
    s.crash->address = 8;
    assert_verdict(&s, "native-library", "libparser.so");
}

TEST(a_stray_pointer_into_the_guard_pages_is_no_overflow) {
    sketch s = overflow(3);
    s.thread->sp = STACK_END - 8 * JW_KIB;
    assert_verdict(&s, "native-library", "libparser.so");
}

TEST(one_huge_frame_that_jumps_over_the_guard_pages_is_an_overflow) {
    sketch s = overflow(1);
    s.thread->sp = STACK_START - 3 * JW_MIB;
    s.crash->address = s.thread->sp + 64;
    assert_verdict(&s, "stack-overflow", NULL);
}

TEST(an_overflow_is_seen_when_the_kernel_names_no_address) {
    sketch s = overflow(3000);
    s.crash->code = "SI_KERNEL";
    s.crash->address = 0;
    assert_verdict(&s, "stack-overflow", NULL);
}

TEST(each_kind_of_thread_gets_the_option_that_sizes_its_stack) {
    static const struct {
        jw_vm_kind vm;
        jw_thread_role role;
        const char *option;
    } cases[] = {
        {JW_VM_HOTSPOT, JW_ROLE_JAVA, "-Xss16m"},
        {JW_VM_HOTSPOT, JW_ROLE_COMPILER, "-XX:CompilerThreadStackSize=16384"},
        {JW_VM_HOTSPOT, JW_ROLE_GC, "-XX:VMThreadStackSize=16384"},
        {JW_VM_OPENJ9, JW_ROLE_JAVA, "-Xmso16m"},
        {JW_VM_OPENJ9, JW_ROLE_COMPILER, "-Xjit:stack=16384"},
    };
    for (size_t i = 0; i < JW_COUNT(cases); i++) {
        sketch s = overflow(300);
        s.snapshot->vm.kind = cases[i].vm;
        s.thread->role = cases[i].role;
        assert_string_equal(explain(&s).workaround.items[0], cases[i].option);
        discard(&s);
    }
}

TEST(no_jvm_option_is_offered_for_a_thread_that_the_jvm_did_not_make) {
    sketch s = overflow(300);
    s.thread->role = JW_ROLE_NATIVE;
    s.thread->frames.count--;
    jw_report report = explain(&s);
    assert_int_equal(report.workaround.count, 0);
    assert_true(mentions(&report.next_steps, "ulimit -s"));
    discard(&s);
}

TEST(a_library_with_classes_named_like_the_compilers_is_not_taken_for_it) {
    sketch s = overflow(0);
    s.thread->role = JW_ROLE_NATIVE;
    s.thread->frames.count = 0;
    native(&s, "libc.so.6", "malloc");
    for (size_t i = 0; i < 100; i++)
        native(&s, "libtree.so", "TreeNode::insert");
    assert_int_equal(explain(&s).workaround.count, 0);
    discard(&s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_cycle_is_the_same_wherever_in_it_the_stack_ran_out),
        cmocka_unit_test(the_signature_is_the_same_at_any_depth_and_for_a_log_cut_at_100_frames),
        cmocka_unit_test(a_recursion_that_takes_another_path_on_each_level_is_found),
        cmocka_unit_test(a_null_pointer_at_the_bottom_of_a_deep_recursion_is_no_overflow),
        cmocka_unit_test(a_stray_pointer_into_the_guard_pages_is_no_overflow),
        cmocka_unit_test(one_huge_frame_that_jumps_over_the_guard_pages_is_an_overflow),
        cmocka_unit_test(an_overflow_is_seen_when_the_kernel_names_no_address),
        cmocka_unit_test(each_kind_of_thread_gets_the_option_that_sizes_its_stack),
        cmocka_unit_test(no_jvm_option_is_offered_for_a_thread_that_the_jvm_did_not_make),
        cmocka_unit_test(a_library_with_classes_named_like_the_compilers_is_not_taken_for_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
