// Cases that hold GPU kernels against their CPU twins. Each is a test, which builds its scene many
// times over with different seeds, in each floating type.
//
//   const TwinCase kNeg("Neg", [](Scene& s) { s.Check("Neg", {s.X(s.Shape(2))}); });
#ifndef GRAPHRUN_TESTS_GPU_TWIN_CASES_H_
#define GRAPHRUN_TESTS_GPU_TWIN_CASES_H_

#include <functional>

#include "tests/gpu/gpu_fixture.h"

namespace graphrun::test {

class TwinCase {
 public:
  enum Types { kAllFloats, kFloatAndDouble, kFloatOnly };

  // Every scene must run without an error.
  TwinCase(const char* name, const std::function<void(Scene&)>& build, Types types = kAllFloats);
};

}  // namespace graphrun::test

#endif  // GRAPHRUN_TESTS_GPU_TWIN_CASES_H_
