# Debian's python3-flatbuffers is for the system's Python.
find_program(ARBITER_PYTHON python3 HINTS /usr/bin REQUIRED)

arbiter_test(clients arbiter_client arbiter_test_programs nlohmann_json::nlohmann_json)
add_dependencies(test-clients arbiter arbiter-client)
target_compile_definitions(test-clients PRIVATE ARBITER_PYTHON="${ARBITER_PYTHON}" ARBITER_FLATC="${ARBITER_FLATC}"
                                                ARBITER_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
