# Tests use the scenes too.
arbiter_library(bench_scenes SOURCES scene.cpp penetration.cpp)
arbiter_library(bench_descriptions SOURCES descriptions.cpp PUBLIC arbiter_bench_scenes arbiter_physics)

if(NOT ARBITER_BENCHMARKS OR NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  return()
endif()

find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)

arbiter_library(bench_catalog SOURCES job.cpp speed.cpp quality.cpp PUBLIC arbiter_bench_scenes)
arbiter_library(bench_worker SOURCES worker.cpp PUBLIC arbiter_bench_catalog PRIVATE nlohmann_json::nlohmann_json)
arbiter_library(bench_engine_worker SOURCES engine_worker.cpp PUBLIC arbiter_bench_catalog)

add_executable(arbiter-bench main.cpp rounds.cpp)
target_link_libraries(arbiter-bench PRIVATE arbiter_bench_catalog CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
# It times nothing itself.
target_compile_options(arbiter-bench PRIVATE -O0)

# Makes the target bench-NAME: a program that arbiter-bench finds in bin/bench/FOLDER.
function(arbiter_bench_program folder name source)
  add_executable(bench-${name} ${source})
  target_link_libraries(bench-${name} PRIVATE arbiter_bench_worker ${ARGN})
  set_target_properties(bench-${name} PROPERTIES
    OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/bench/${folder})
  add_dependencies(arbiter-bench bench-${name})
endfunction()

# arbiter_bench_engine(NAME libraries...): engines/NAME.cpp defines make_engine().
function(arbiter_bench_engine name)
  arbiter_bench_program(engines ${name} engines/${name}.cpp arbiter_bench_engine_worker ${ARGN})
endfunction()

# arbiter_benchmark(NAME libraries...): extras/NAME.cpp defines measure(), for `arbiter-bench NAME[:N]`.
function(arbiter_benchmark name)
  arbiter_bench_program(extras ${name} extras/${name}.cpp arbiter_bench_descriptions ${ARGN})
endfunction()

if(TARGET arbiter_physics)
  arbiter_bench_engine(arbiter arbiter_bench_descriptions)
  arbiter_benchmark(recording arbiter_recording)
  arbiter_benchmark(walkers arbiter_room)
  arbiter_benchmark(wire arbiter_replication arbiter_client)
  arbiter_benchmark(crowd arbiter_replication)
  target_compile_definitions(bench-crowd PRIVATE ARBITER_COLYSEUS_DIR="${CMAKE_CURRENT_SOURCE_DIR}/colyseus")
  add_test(NAME bench COMMAND arbiter-bench room rays sight heavy:10 --engines arbiter --json)
endif()

find_package(Bullet QUIET)
if(BULLET_FOUND)
  arbiter_bench_engine(bullet ${BULLET_LIBRARIES})
  target_include_directories(bench-bullet SYSTEM PRIVATE ${BULLET_INCLUDE_DIRS})
endif()

find_package(box3d CONFIG QUIET)
if(box3d_FOUND)
  arbiter_bench_engine(box3d box3d::box3d)
  target_link_options(bench-box3d PRIVATE -flto=auto)
endif()

find_package(Jolt CONFIG QUIET)
if(Jolt_FOUND)
  arbiter_bench_engine(jolt Jolt::Jolt)
  # Jolt's inline functions are compiled here too, so our options give way to those of its own build.
  set_target_properties(bench-jolt PROPERTIES COMPILE_OPTIONS "-O3;-fno-rtti;-ffp-contract=fast;-flto")
  target_compile_definitions(bench-jolt PRIVATE NDEBUG)
  target_link_options(bench-jolt PRIVATE -flto=auto)
endif()
