set(sources convert errors handles inbox instance session_functions world_functions)
list(TRANSFORM sources REPLACE ".+" "library/\\0.cpp")
add_library(arbiter_c SHARED ${sources})
add_library(arbiter::c ALIAS arbiter_c)
target_sources(arbiter_c PUBLIC FILE_SET HEADERS BASE_DIRS include FILES include/arbiter_client.h)
target_compile_definitions(arbiter_c PRIVATE ARBITER_BUILDING_CLIENT ARBITER_VERSION="${PROJECT_VERSION}")
target_link_libraries(arbiter_c PRIVATE arbiter_client)
# The file has no version in its name, since the interface only grows.
set_target_properties(arbiter_c PROPERTIES OUTPUT_NAME arbiter_client EXPORT_NAME c CXX_VISIBILITY_PRESET hidden)

if(prediction IN_LIST ARBITER_COMPONENTS)
  target_compile_definitions(arbiter_c PRIVATE ARBITER_PREDICTS)
  target_link_libraries(arbiter_c PRIVATE arbiter_prediction)
endif()

if(WIN32)
  set_target_properties(arbiter_c PROPERTIES PREFIX "")
elseif(NOT APPLE)
  # A game may hold another OpenSSL, zlib or C++ runtime, so only the C functions are exported.
  target_link_options(arbiter_c PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
endif()
if(ARBITER_SELF_CONTAINED AND NOT WIN32)
  target_link_options(arbiter_c PRIVATE -static-libstdc++ -static-libgcc LINKER:--as-needed)
endif()
