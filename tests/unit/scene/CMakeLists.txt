find_package(meshoptimizer REQUIRED)
find_package(draco REQUIRED)

arbiter_test(scene arbiter_scene draco::draco meshoptimizer::meshoptimizer)
