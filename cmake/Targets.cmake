# How every target of the project is compiled.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(ARBITER_GENERATED_DIR ${PROJECT_BINARY_DIR}/generated)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

if(ARBITER_SELF_CONTAINED)
  set(OPENSSL_USE_STATIC_LIBS ON)
  set(ZLIB_USE_STATIC_LIBS ON)
  set(CMAKE_POSITION_INDEPENDENT_CODE ON)
  # With one instruction set, Highway is headers alone.
  add_compile_definitions(HWY_COMPILE_ONLY_STATIC)
endif()

add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)
# The same bits on every CPU: the compiler may not fuse a multiply with an add.
if(NOT PROJECT_IS_TOP_LEVEL)
  add_compile_options(-fno-fast-math)  # Games often turn it on for everything.
endif()
add_compile_options(-ffp-contract=off -fno-math-errno)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_compile_options(-march=x86-64-v2)
endif()

# arbiter_add_to_plugin(FOLDER...) adds folders whose libraries the shared C library links, as the server does.
function(arbiter_add_to_plugin)
  set(CMAKE_POSITION_INDEPENDENT_CODE ON)
  # Without this, g++ would inline none of their public functions.
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    list(APPEND CMAKE_CXX_COMPILE_OPTIONS_PIC -fno-semantic-interposition)
  endif()
  foreach(folder IN LISTS ARGN)
    add_subdirectory(${folder})
  endforeach()
endfunction()

# arbiter_library(NAME SOURCES ... [PUBLIC libraries...] [PRIVATE libraries...]) makes arbiter_NAME.
function(arbiter_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PUBLIC;PRIVATE")
  add_library(arbiter_${name} STATIC ${arg_SOURCES})
  target_include_directories(arbiter_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/server>
                                                    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  # These are headers alone, so whoever links the installed libraries need not have them.
  list(TRANSFORM arg_PRIVATE REPLACE "^(Boost::headers|CLI11::CLI11)$"
                                     "$<BUILD_INTERFACE:\\0>")
  set_property(GLOBAL APPEND PROPERTY ARBITER_LIBRARIES arbiter_${name})
  target_link_libraries(arbiter_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  arbiter_shorten_build(arbiter_${name})
endfunction()
