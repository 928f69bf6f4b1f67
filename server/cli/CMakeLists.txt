find_package(CLI11 REQUIRED)
find_package(spdlog REQUIRED)

# What the subcommands share.
arbiter_library(cli
  SOURCES engine_options.cpp json_lines.cpp options.cpp output.cpp
  PUBLIC arbiter_room
  PRIVATE arbiter_encoding CLI11::CLI11 spdlog::spdlog)
target_compile_definitions(arbiter_cli PRIVATE ARBITER_VERSION="${PROJECT_VERSION}")
# Options are parsed once, so optimising CLI11 would only slow the build.
set_source_files_properties(options.cpp PROPERTIES COMPILE_OPTIONS -O0)

add_executable(arbiter
  main.cpp
)
target_link_libraries(arbiter PRIVATE
  arbiter_cli
)
