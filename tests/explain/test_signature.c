/* What changes a signature, and what does not. */
#include "explain/sketch.h"

static uint64_t fault_in(const char *module, const char *function, const char *method) {
    sketch s = crash_of("SIGSEGV", JW_ROLE_JAVA);
    native(&s, module, function);
    java(&s, method, JW_MODE_NATIVE_METHOD);
    return signature_of(&s);
}

static uint64_t vm_error(const char *location, const char *message) {
    sketch s = crash_of(NULL, JW_ROLE_JAVA);
    s.crash->error = "Internal Error";
    s.crash->location = location;
    s.crash->message = message;
    return signature_of(&s);
}

TEST(a_signature_ignores_how_a_build_or_a_demangler_decorates_a_name) {
    static const char *const pairs[][2] = {
        {"Heap::expand", "Heap::expand [clone .part.28]"},
        {"expand", "expand.isra.0"},
        {"expand", "expand.cold"},
        {"Mark::work<Closure, true>", "void Mark::work<Closure, (bool)1>"},
    };
    for (size_t i = 0; i < JW_COUNT(pairs); i++)
        assert_int_equal(fault_in("libjvm.so", pairs[i][0], "a.B.c"), fault_in("libjvm.so", pairs[i][1], "a.B.c"));
}

TEST(a_signature_ignores_the_version_and_the_temporary_name_of_a_library) {
    static const char *const pairs[][2] = {
        {"libssl.so.1.1", "libssl.so.3"},
        {"librocksdbjni1234567.so", "librocksdbjni99.so"},
        {"jna8588255.tmp", "jna17.tmp"},
        {"snappy-1.1.8-3f2a6c1e-libsnappyjava.so", "snappy-1.1.10-beadface-libsnappyjava.so"},
        {"libnetty_epoll_x86_6411112222.so", "libnetty_epoll_x86_6433.so"},
    };
    for (size_t i = 0; i < JW_COUNT(pairs); i++)
        assert_int_equal(fault_in(pairs[i][0], "run", "a.B.c"), fault_in(pairs[i][1], "run", "a.B.c"));
}

TEST(another_library_or_function_is_another_signature) {
    uint64_t base = fault_in("libcodec.so", "parse1", "demo.Codec.decode");
    assert_int_not_equal(base, fault_in("libcoder.so", "parse1", "demo.Codec.decode"));
    assert_int_not_equal(base, fault_in("libcodec.so", "parse2", "demo.Codec.decode"));

    assert_int_not_equal(fault_in("lib7z.so", "run", "a.B.c"), fault_in("lib3d.so", "run", "a.B.c"));
}

TEST(faults_in_the_c_library_are_told_apart_by_their_java_method) {
    assert_int_not_equal(fault_in("libc.so.6", "memcpy", "a.B.read"), fault_in("libc.so.6", "memcpy", "a.B.write"));
}

TEST(a_core_with_inlined_frames_and_debug_names_signs_like_a_log_without) {
    sketch core = crash_of("SIGSEGV", JW_ROLE_JAVA);
    add_frame(&core, (jw_frame){.kind = JW_FRAME_NATIVE, .module = "libcodec.so", .name = "peek", .inlined = true});
    native(&core, "libcodec.so", "parse");
    native(&core, "libcodec.so", "Java_demo_Codec_decode");
    java(&core, "demo.Codec.decode", JW_MODE_NATIVE_METHOD);
    assert_int_equal(signature_of(&core), fault_in("libcodec.so", "parse", "demo.Codec.decode"));
    assert_int_equal(fault_in("libc.so.6", "__memmove_avx_unaligned", "a.B.c"), fault_in("libc.so.6", NULL, "a.B.c"));
}

TEST(a_fatal_error_keeps_its_signature_when_its_line_and_its_numbers_change) {
    uint64_t base = vm_error("node.cpp:12", "guarantee(n != NULL) failed: bad node 0x7f12");
    assert_int_equal(base, vm_error("src/opto/node.cpp:40", "guarantee(n != NULL) failed: bad node 0x7fab"));
    assert_int_not_equal(base, vm_error("node.cpp:12", "guarantee(m != NULL) failed: bad node 0x7f12"));
    assert_int_not_equal(vm_error("a.cpp:1", "Error: ShouldNotReachHere()"),
                         vm_error("b.cpp:1", "Error: ShouldNotReachHere()"));
}

TEST(a_signature_does_not_change_from_release_to_release) {
    assert_int_equal(fault_in("libcodec.so", "parse_header", "demo.Codec.decode"), 0x2bad95cdce73);
}

TEST(an_array_that_is_too_long_is_not_grouped_with_a_full_heap) {
    assert_int_not_equal(vm_error("debug.cpp:271", "OutOfMemory encountered: Java heap space"),
                         vm_error("debug.cpp:271", "OutOfMemory encountered: Requested array size exceeds VM limit"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_signature_ignores_how_a_build_or_a_demangler_decorates_a_name),
        cmocka_unit_test(a_signature_ignores_the_version_and_the_temporary_name_of_a_library),
        cmocka_unit_test(another_library_or_function_is_another_signature),
        cmocka_unit_test(faults_in_the_c_library_are_told_apart_by_their_java_method),
        cmocka_unit_test(a_core_with_inlined_frames_and_debug_names_signs_like_a_log_without),
        cmocka_unit_test(a_fatal_error_keeps_its_signature_when_its_line_and_its_numbers_change),
        cmocka_unit_test(a_signature_does_not_change_from_release_to_release),
        cmocka_unit_test(an_array_that_is_too_long_is_not_grouped_with_a_full_heap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
