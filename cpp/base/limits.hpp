// Limits that the core relies on and the Python layer enforces.
#pragma once

namespace rf {

constexpr int kMaxKernelSide = 255;
constexpr int kMaxKernels = 1024;  // in a bank, and the line detector's angles

// How far a float image may stray beyond 0-1, as cubic resampling makes it do.
constexpr double kFloatOvershoot = 0.25;

}  // namespace rf
