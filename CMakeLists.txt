cmake_minimum_required(VERSION 3.25)
project(Arbiter VERSION 0.2.0 LANGUAGES C CXX DESCRIPTION "An authoritative physics server for multiplayer games")

set(ARBITER_COMPONENTS client prediction replay server CACHE STRING "The libraries to build; server brings the programs")
option(ARBITER_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(ARBITER_BENCHMARKS "Build the benchmarks with the tests" ON)
option(ARBITER_VIEWER "Build the web viewer into the server, which needs Node.js" OFF)
option(ARBITER_SELF_CONTAINED "Link all but the system's own libraries into the C interface, to ship with a game" OFF)

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
  endif()
else()
  # The parent builds only what it links.
  set_property(DIRECTORY PROPERTY EXCLUDE_FROM_ALL ON)
endif()

include(cmake/Targets.cmake)
include(cmake/BuildSpeed.cmake)
include(cmake/Components.cmake)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "wasm32")
  include(cmake/Wasm.cmake)
  return()
endif()

arbiter_add_to_plugin(base)
add_subdirectory(schema)
# Ninja starts jobs in this order, so npm downloads while the engine compiles.
if(ARBITER_VIEWER AND server IN_LIST ARBITER_COMPONENTS)
  add_subdirectory(client/web)
endif()

if(replay IN_LIST ARBITER_COMPONENTS OR prediction IN_LIST ARBITER_COMPONENTS)
  arbiter_add_to_plugin(server/physics server/room server/encoding)
endif()

if(replay IN_LIST ARBITER_COMPONENTS)
  add_subdirectory(server/recording)
  # The other builds of `./dev determinism` need no more, and may lack the libraries for the rest.
  if(ARBITER_DETERMINISM_ONLY)
    add_subdirectory(tests/determinism)
    return()
  endif()
  arbiter_component(replay arbiter_replay STANDARD 17 HEADERS server/recording/include/arbiter/replay.hpp)
endif()

if(server IN_LIST ARBITER_COMPONENTS)
  add_subdirectory(base/cli)
  add_subdirectory(server/fitting)
  add_subdirectory(server/scene)
  add_subdirectory(server/replication)
  add_subdirectory(server/tokens)
  add_subdirectory(server/host)
  add_subdirectory(server/ops)
  add_subdirectory(server/net)
  add_subdirectory(server/cli)
  arbiter_component(server arbiter_commands STANDARD 20 HEADERS
    server/cli/include/arbiter/server/server.hpp
    ${ARBITER_GENERATED_DIR}/server/arbiter/server/input.hpp
    server/host/include/arbiter/server/math.hpp
    server/host/include/arbiter/server/rules.hpp
    server/host/include/arbiter/server/steps.hpp)
endif()

if(client IN_LIST ARBITER_COMPONENTS)
  add_subdirectory(client/cpp)
  arbiter_component(client arbiter_client STANDARD 20 HEADERS
    client/cpp/include/arbiter/client/client.hpp
    ${ARBITER_GENERATED_DIR}/client/arbiter/client/input.hpp
    client/cpp/include/arbiter/client/session.hpp
    client/cpp/include/arbiter/client/world.hpp)
  add_subdirectory(client/c)
endif()

if(prediction IN_LIST ARBITER_COMPONENTS)
  arbiter_add_to_plugin(client/prediction)
  arbiter_component(prediction arbiter_prediction STANDARD 20)
  target_link_libraries(arbiter_public_prediction INTERFACE arbiter_public_client)
endif()

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Install.cmake)
endif()

if(ARBITER_TESTS AND ARBITER_SELF_CONTAINED)
  add_subdirectory(tests/bindings/packages)
endif()
if(ARBITER_TESTS AND server IN_LIST ARBITER_COMPONENTS)
  enable_testing()
  add_subdirectory(examples/rules)
  add_subdirectory(tests)
  add_subdirectory(examples/replay_test)
endif()
