#include "kernels/cpu/activation.h"

#include <algorithm>

#include "kernels/cpu/program_runner.h"
#include "kernels/cpu/vector_math.h"

namespace graphrun {

void Activation::Apply(float* values, int64_t count) const {
  if (IsClamp()) {
    if (clamp.low != -Clamp::kUnbounded) {
      vector_math::Maximum({values}, {&clamp.low, true}, values, count);
    }
    if (clamp.high != Clamp::kUnbounded) {
      vector_math::Minimum({values}, {&clamp.high, true}, values, count);
    }
    return;
  }
  if (const UnaryFunction function = program->sole_function()) {
    return function(values, values, count);
  }
  constexpr int64_t kPiece = 512;
  alignas(64) float buffers[kMaxActivationNodes * kPiece];
  for (int64_t done = 0; done < count; done += kPiece) {
    program->Run({{values + done, ProgramRunner::Extent::kPlace}},
                 {1, std::min(kPiece, count - done), buffers, kPiece}, {values + done});
  }
}

}  // namespace graphrun
