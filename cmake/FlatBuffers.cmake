# C++ is generated from the schemas at build time, so it always matches the installed FlatBuffers.

find_package(FlatBuffers REQUIRED)
find_program(ARBITER_FLATC flatc REQUIRED DOC "The FlatBuffers compiler, which runs on the build machine")

set(ARBITER_GENERATED_DIR ${PROJECT_BINARY_DIR}/generated)

# arbiter_flatbuffer(NAME [EMBED] [INCLUDES names...] [FLAGS flatc options...]) adds
# "schema/NAME_generated.h" to arbiter_schema. EMBED adds "schema/NAME_bfbs_generated.h", which holds the
# binary schema, with its comments and attributes, for reflection. It needs a root_type.
function(arbiter_flatbuffer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "EMBED" "" "INCLUDES;FLAGS")
  set(folder ${ARBITER_GENERATED_DIR}/schema)
  set(outputs ${folder}/${name}_generated.h)
  if(arg_EMBED)
    list(APPEND outputs ${folder}/${name}_bfbs_generated.h)
    list(APPEND arg_FLAGS --binary --schema --bfbs-gen-embed --bfbs-comments --bfbs-builtins)
  endif()
  list(TRANSFORM arg_INCLUDES APPEND .fbs)
  add_custom_command(
    OUTPUT ${outputs}
    COMMAND ${ARBITER_FLATC} --cpp --cpp-std c++17 --scoped-enums ${arg_FLAGS} -o ${folder}
            ${CMAKE_CURRENT_SOURCE_DIR}/${name}.fbs
    DEPENDS ${name}.fbs ${arg_INCLUDES}
    COMMENT "Generating C++ from ${name}.fbs"
    VERBATIM)
  add_custom_target(arbiter_${name}_fbs DEPENDS ${outputs})
  add_dependencies(arbiter_schema arbiter_${name}_fbs)
endfunction()
