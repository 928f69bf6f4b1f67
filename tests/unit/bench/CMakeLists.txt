arbiter_test(bench-scenes arbiter_bench_scenes)
