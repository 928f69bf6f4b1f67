# What `cmake --install` and CPack give. docs/start/installing.md describes the result.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Arbiter)

# The client's libraries are exported apart from the server's, which need much more of the system.
get_property(libraries GLOBAL PROPERTY ARBITER_LIBRARIES)
foreach(library IN LISTS libraries ITEMS arbiter_schema)
  get_target_property(folder ${library} SOURCE_DIR)
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${folder})
  if(folder MATCHES "^(base|schema)$")
    set(part schema)
  elseif(folder MATCHES "^client/prediction")
    set(part prediction)
  elseif(folder MATCHES "^client/")
    set(part client)
  elseif(folder MATCHES "^server/(physics|room|encoding)")
    set(part engine)
  elseif(folder MATCHES "^server/recording")
    set(part replay)
  else()
    set(part server)
  endif()
  list(APPEND parts ${part})
  string(REPLACE arbiter_ internal_ name ${library})
  set_target_properties(${library} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS ${library} EXPORT ${part} ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR}/arbiter COMPONENT development)
endforeach()

foreach(component IN LISTS ARBITER_COMPONENTS)
  install(TARGETS arbiter_public_${component} EXPORT ${component} FILE_SET HEADERS COMPONENT development
          INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
endforeach()
if(client IN_LIST ARBITER_COMPONENTS)
  install(TARGETS arbiter_c EXPORT client COMPONENT development FILE_SET HEADERS COMPONENT development)
endif()
list(REMOVE_DUPLICATES parts)
foreach(part IN LISTS parts)
  install(EXPORT ${part} NAMESPACE arbiter:: DESTINATION ${package_dir}/${part} COMPONENT development)
endforeach()

configure_file(cmake/ArbiterConfig.cmake.in ArbiterConfig.cmake @ONLY)
# Any later version will do: what is public keeps working, but for the upgrade steps in the changelog.
write_basic_package_version_file(ArbiterConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/ArbiterConfig.cmake ${PROJECT_BINARY_DIR}/ArbiterConfigVersion.cmake
        DESTINATION ${package_dir} COMPONENT development)

file(GLOB schemas CONFIGURE_DEPENDS schema/*.fbs)
install(FILES ${schemas} schema/compact_codes.json schema/packed_vectors.json
        DESTINATION ${CMAKE_INSTALL_DATADIR}/arbiter/schema COMPONENT development)

if(NOT server IN_LIST ARBITER_COMPONENTS)
  return()
endif()

install(TARGETS arbiter COMPONENT server)
install(TARGETS arbiter-client COMPONENT client)
set(doc_dir ${CMAKE_INSTALL_DATADIR}/doc/arbiter)
foreach(component server client development)
  install(FILES NOTICES.md DESTINATION ${doc_dir} COMPONENT ${component})
endforeach()
install(FILES README.md CHANGELOG.md DESTINATION ${doc_dir} COMPONENT documentation)
install(DIRECTORY docs examples DESTINATION ${doc_dir} COMPONENT documentation PATTERN node_modules EXCLUDE
        PATTERN __pycache__ EXCLUDE PATTERN generate.py EXCLUDE)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Arbiter project")
set(CPACK_PACKAGE_DESCRIPTION "The server, its command-line client, the FlatBuffers schemas, and the C++ libraries
for clients, replay tests and game rules.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION games)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Node.js runs a game's rules. The rest link the libraries: they are what ArbiterConfig.cmake looks for.
string(JOIN ", " CPACK_DEBIAN_PACKAGE_RECOMMENDS nodejs
  libcpp-httplib-dev libdraco-dev libfmt-dev libhwy-dev libicu-dev libmeshoptimizer-dev libpng-dev
  libqhull-dev libspdlog-dev libssl-dev libtinyobjloader-dev libxxhash-dev libzstd-dev pkgconf prometheus-cpp-dev
  zlib1g-dev)
include(CPack)
