cmake_minimum_required(VERSION 3.25)
project(Arbiter VERSION 0.1.0 LANGUAGES C CXX)

option(ARBITER_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(ARBITER_BENCHMARKS "Build the benchmarks with the tests" ON)
option(ARBITER_VIEWER "Build the web viewer into the server, which needs Node.js" OFF)

include(cmake/Targets.cmake)

add_subdirectory(schema)
add_subdirectory(server/physics)
add_subdirectory(server/fitting)
add_subdirectory(server/room)
add_subdirectory(server/encoding)
add_subdirectory(server/recording)
add_subdirectory(server/scene)
add_subdirectory(server/replication)

add_subdirectory(server/net)
add_subdirectory(server/cli)

if(ARBITER_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
