arbiter_test(fitting arbiter_fitting)
