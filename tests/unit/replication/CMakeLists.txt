find_package(fmt REQUIRED)

arbiter_test(replication arbiter_client arbiter_host arbiter_replication fmt::fmt)
