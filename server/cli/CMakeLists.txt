find_package(Boost 1.81 CONFIG REQUIRED)
find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)

# What the subcommands share.
arbiter_library(cli
  SOURCES engine_options.cpp json_lines.cpp
  PUBLIC arbiter_options arbiter_room
  PRIVATE arbiter_encoding arbiter_ops fmt::fmt spdlog::spdlog)

# The whole program but main(), so that a game can be that program too.
arbiter_library(commands SOURCES
  program.cpp
  load_scene.cpp game_folder.cpp rules_options.cpp
  new.cpp
  serve.cpp game_watcher.cpp
  token.cpp
  health.cpp
  simulate.cpp departure.cpp
  check.cpp
  fit.cpp
  replay.cpp junit.cpp
  summary.cpp
  events.cpp
  edit.cpp
  PRIVATE
  arbiter_cli arbiter_fitting arbiter_net arbiter_recording arbiter_scene arbiter_wire Boost::headers fmt::fmt spdlog::spdlog
)
target_include_directories(arbiter_commands PRIVATE include)
arbiter_embed(arbiter_commands cli::arena_files FILES ${CMAKE_CURRENT_SOURCE_DIR}/arena.json)

set(examples ${PROJECT_SOURCE_DIR}/examples)
file(GLOB_RECURSE templates CONFIGURE_DEPENDS ${examples}/football/* ${examples}/shooter/* ${examples}/karts/*
     ${examples}/pool/*)
list(FILTER templates EXCLUDE REGEX "/node_modules/|\\.arb$")
arbiter_embed(arbiter_commands cli::template_files BASE ${examples} FILES ${templates})
# With ARBITER_VIEWER, client/web makes these.
arbiter_embed(arbiter_commands cli::runner_files FILES ${ARBITER_RUNNER_FILES} MADE_BY arbiter_viewer)
arbiter_embed(arbiter_commands cli::type_files FILES ${ARBITER_TYPE_FILES} MADE_BY arbiter_viewer)

add_executable(arbiter main.cpp)
target_link_libraries(arbiter PRIVATE arbiter::server)
