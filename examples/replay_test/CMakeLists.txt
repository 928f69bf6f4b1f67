# In your own project, link Catch2's main() in place of arbiter_test_main.
add_executable(example-replay-test replay_test.cpp)
target_link_libraries(example-replay-test PRIVATE arbiter::replay arbiter_test_main)
target_compile_definitions(example-replay-test PRIVATE MATCHES="${PROJECT_SOURCE_DIR}/tests/recordings")
add_test(NAME example-replay-test COMMAND example-replay-test)
