include(${PROJECT_SOURCE_DIR}/cmake/FlatBuffers.cmake)

add_library(arbiter_schema INTERFACE)
target_include_directories(arbiter_schema SYSTEM INTERFACE $<BUILD_INTERFACE:${ARBITER_GENERATED_DIR}>)
target_link_libraries(arbiter_schema INTERFACE $<BUILD_INTERFACE:flatbuffers::flatbuffers>)

arbiter_flatbuffer(world)
arbiter_flatbuffer(commands INCLUDES world)
arbiter_flatbuffer(recording INCLUDES world commands)
arbiter_flatbuffer(control)
arbiter_flatbuffer(protocol INCLUDES world control)

find_package(Python3 3.9 REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.fbs compact_codes.json generator/*.py)
set(generated
  schema/compact_codes_generated.hpp schema/input_generated.hpp schema/keys_generated.hpp
  room/commands_generated.hpp room/input_generated.hpp
  encoding/tables_generated.cpp encoding/tables_generated.hpp
  scene/json_schema_generated.cpp scene/keys_generated.hpp
  client/arbiter/client/input.hpp server/arbiter/server/input.hpp)
list(TRANSFORM generated PREPEND ${ARBITER_GENERATED_DIR}/)
add_custom_command(
  OUTPUT ${generated}
  # No code is made from scene.fbs by flatc, which only checks it.
  COMMAND ${ARBITER_FLATC} --binary --schema -o ${CMAKE_CURRENT_BINARY_DIR} scene.fbs
  COMMAND Python3::Interpreter -B -m generator cpp ${ARBITER_GENERATED_DIR}
  DEPENDS ${sources}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMENT "Generating commands, keys and tables from the schemas"
  VERBATIM)
add_custom_target(arbiter_generated DEPENDS ${generated})
add_dependencies(arbiter_schema arbiter_generated)

arbiter_library(wire
  SOURCES address.cpp compact_bodies.cpp framing.cpp packed_bodies.cpp packed_components.cpp packed_events.cpp track.cpp
  PUBLIC arbiter_schema)
set_target_properties(arbiter_wire PROPERTIES POSITION_INDEPENDENT_CODE ON)
