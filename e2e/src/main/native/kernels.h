// The validation kernels, on the CPU.
#pragma once

#include <cstdint>
#include <string>

// Runs one. With `spoil`, a bit of its output is flipped. False if it touched address 0.
bool run_kernel(const std::string &name, uint64_t blocks, uint64_t threads, void **parameters, bool spoil);
