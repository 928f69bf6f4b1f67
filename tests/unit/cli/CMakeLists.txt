arbiter_test(cli arbiter_test_programs)
add_dependencies(test-cli arbiter)
