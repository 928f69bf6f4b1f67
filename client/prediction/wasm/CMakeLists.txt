add_library(arbiter_wasm_runtime OBJECT runtime.cpp)
target_include_directories(arbiter_wasm_runtime PUBLIC ${PROJECT_SOURCE_DIR})

arbiter_wasm_module(arbiter-predictor exports.cpp arbiter_prediction arbiter_schema)
