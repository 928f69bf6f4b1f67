# npm's packages, the generated code and the library stay in this folder, where Node's tools look for them.

find_program(ARBITER_NODE node REQUIRED DOC "Node.js 18 or later, which builds the viewer")
find_program(ARBITER_NPM npm REQUIRED)
find_program(ARBITER_FLATC flatc REQUIRED)
find_package(Python3 REQUIRED)

set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(packages ${here}/node_modules/.package-lock.json)
add_custom_command(
  OUTPUT ${packages}
  COMMAND ${ARBITER_NPM} ci --ignore-scripts --include=dev --prefer-offline --no-audit --no-fund --loglevel=error
  DEPENDS package-lock.json
  WORKING_DIRECTORY ${here}
  COMMENT "Installing the web client's packages"
  VERBATIM)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS library/* runner/* viewer/* ${PROJECT_SOURCE_DIR}/schema/*.fbs
     ${PROJECT_SOURCE_DIR}/schema/compact_codes.json ${PROJECT_SOURCE_DIR}/schema/generator/*.py)
set(out ${CMAKE_CURRENT_BINARY_DIR})

# The predictor needs another compiler, and so a build of its own, which all the native builds share.
set(engine client/prediction/* client/cpp/include/* client/cpp/library/predictor.hpp server/physics/* server/room/*
           server/encoding/* base/*.hpp base/utf8.cpp schema/*.fbs schema/*.hpp schema/generator/*.py cmake/Wasm*
           tests/determinism/wasm/*)
list(TRANSFORM engine PREPEND ${PROJECT_SOURCE_DIR}/)
file(GLOB_RECURSE engine CONFIGURE_DEPENDS ${engine})
set(wasm ${here}/build/wasm)
set(predictor ${out}/arbiter-predictor.wasm)
add_custom_command(
  OUTPUT ${predictor}
  COMMAND ${CMAKE_COMMAND} -E env --unset=CFLAGS --unset=CXXFLAGS --unset=LDFLAGS
          ${CMAKE_COMMAND} -S ${PROJECT_SOURCE_DIR} -B ${wasm} -G Ninja --log-level=WARNING -DARBITER_TESTS=${ARBITER_TESTS}
          --toolchain ${PROJECT_SOURCE_DIR}/cmake/WasmToolchain.cmake -DCMAKE_CXX_COMPILER_LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER}
  COMMAND ${CMAKE_COMMAND} --build ${wasm} --parallel 2 -- --quiet
  COMMAND ${CMAKE_COMMAND} -E make_directory ${here}/dist
  COMMAND ${CMAKE_COMMAND} -E copy ${wasm}/bin/arbiter-predictor.wasm ${here}/dist
  COMMAND ${CMAKE_COMMAND} -E copy ${wasm}/bin/arbiter-predictor.wasm ${predictor}
  DEPENDS ${engine}
  COMMENT "Building the predictor as WebAssembly"
  VERBATIM)

set(pages ${out}/index.html ${out}/viewer.js ${out}/icon.svg ${out}/arbiter-viewer.js ${out}/arbiter-client.js)
set(types ${out}/arbiter-client.d.ts ${out}/arbiter-viewer.d.ts)
set(files ${pages} ${types} ${out}/runner.js)
add_custom_command(
  OUTPUT ${files}
  COMMAND ${CMAKE_COMMAND} -E env FLATC=${ARBITER_FLATC} PYTHON=${Python3_EXECUTABLE}
          ${ARBITER_NODE} ${here}/build.js schema library viewer=${out} game=${out}
  DEPENDS ${packages} ${sources} build.js package.json tsconfig.json tsconfig.types.json
  COMMENT "Bundling the web client and the viewer"
  VERBATIM)

# The server sends these in place of the large files, to whoever accepts them.
foreach(file ${out}/arbiter-viewer.js ${out}/arbiter-client.js ${predictor})
  add_custom_command(OUTPUT ${file}.gz COMMAND ${ARBITER_NODE} ${here}/build.js gzip=${file} DEPENDS ${packages} ${file} VERBATIM)
  list(APPEND compressed ${file}.gz)
endforeach()

add_custom_target(arbiter_viewer DEPENDS ${files} ${predictor} ${compressed})
set(ARBITER_VIEWER_FILES ${pages} ${predictor} ${compressed} PARENT_SCOPE)
set(ARBITER_RUNNER_FILES ${out}/runner.js PARENT_SCOPE)
set(ARBITER_TYPE_FILES ${types} PARENT_SCOPE)
