find_package(spdlog REQUIRED)

arbiter_test(replication arbiter_client arbiter_host arbiter_replication spdlog::spdlog)
