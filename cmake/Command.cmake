# The jaywalk command, and its man pages, which are made from its --help.
file(GLOB COMMAND_SOURCES CONFIGURE_DEPENDS src/cli/*.c)
add_library(command OBJECT ${COMMAND_SOURCES})
target_link_libraries(command PUBLIC jaywalk_internal)

add_executable(jaywalk)
target_link_libraries(jaywalk PRIVATE command)
target_link_options(jaywalk PRIVATE LINKER:--as-needed)

if(JW_STATIC)
  add_executable(jaywalk-static)
  target_link_libraries(jaywalk-static PRIVATE command)
  target_link_options(jaywalk-static PRIVATE -static -s)
endif()

if(NOT CMAKE_CROSSCOMPILING)
  file(GLOB MAN_PARTS CONFIGURE_DEPENDS packaging/man/*)
  add_custom_command(OUTPUT man/jaywalk.1 DEPENDS jaywalk ${MAN_PARTS}
                     COMMAND ${PROJECT_SOURCE_DIR}/packaging/man/generate $<TARGET_FILE:jaywalk> man VERBATIM)
  add_custom_target(man ALL DEPENDS man/jaywalk.1)
endif()
