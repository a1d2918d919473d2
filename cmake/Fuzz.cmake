# tests/fuzz/fuzz_NAME.c is a libFuzzer target, built as tests/fuzz_NAME.
file(GLOB FUZZ_TARGETS CONFIGURE_DEPENDS tests/fuzz/fuzz_*.c)
foreach(source ${FUZZ_TARGETS})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY tests)
  target_include_directories(${name} PRIVATE tests)
  target_compile_options(${name} PRIVATE -Wno-missing-prototypes) # No header declares libFuzzer's entry points.
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(${name} PRIVATE jaywalk_internal)
endforeach()
