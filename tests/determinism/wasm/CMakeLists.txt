# Part of the WebAssembly build. It links the same objects as the predictor does.
arbiter_wasm_module(arbiter-determinism module.cpp arbiter_encoding)
