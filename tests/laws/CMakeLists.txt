if(NOT TARGET adapter-arbiter)
  return()
endif()

find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)

arbiter_library(laws
  SOURCES builder.cpp conservation.cpp families.cpp ground_families.cpp judge.cpp sensing.cpp shrink.cpp
    springs.cpp trial.cpp
  PUBLIC arbiter_bench_descriptions fmt::fmt PRIVATE arbiter_narrowphase arbiter_direct)
arbiter_library(room_laws SOURCES room_laws.cpp PUBLIC arbiter_laws PRIVATE arbiter_room)
target_sources(arbiter_laws PRIVATE vehicles.cpp)
add_library(laws-main OBJECT main.cpp scene_file.cpp)
target_link_libraries(laws-main PUBLIC arbiter_room_laws PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_options(laws-main PRIVATE -O0)

foreach(engine arbiter jolt box3d)
  if(TARGET adapter-${engine})
    add_executable(laws-${engine})
    target_link_libraries(laws-${engine} PRIVATE laws-main adapter-${engine})
  endif()
endforeach()

add_test(NAME laws COMMAND laws-arbiter --first 1 --scenes 200)
# At 20 ticks a second, one wall turns a walker into another.
add_test(NAME laws-corner COMMAND laws-arbiter --first 400151 --scenes 1)
# A rod at the spin limit passes close to the floor.
add_test(NAME laws-spin-limit COMMAND laws-arbiter --first 406999 --scenes 1)
