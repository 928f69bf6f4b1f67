include(${PROJECT_SOURCE_DIR}/cmake/FlatBuffers.cmake)

add_library(arbiter_schema INTERFACE)
target_include_directories(arbiter_schema SYSTEM INTERFACE $<BUILD_INTERFACE:${ARBITER_GENERATED_DIR}>)
target_link_libraries(arbiter_schema INTERFACE $<BUILD_INTERFACE:flatbuffers::flatbuffers>)

arbiter_flatbuffer(world)
arbiter_flatbuffer(recording INCLUDES world)
arbiter_flatbuffer(control)
arbiter_flatbuffer(protocol INCLUDES world control)

arbiter_library(wire SOURCES address.cpp framing.cpp packed_bodies.cpp packed_events.cpp PUBLIC arbiter_schema)
set_target_properties(arbiter_wire PROPERTIES POSITION_INDEPENDENT_CODE ON)
