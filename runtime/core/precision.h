// How exactly a session multiplies float32 tensors on the CPU. See docs/precision.md.
#ifndef GRAPHRUN_RUNTIME_CORE_PRECISION_H_
#define GRAPHRUN_RUNTIME_CORE_PRECISION_H_

#include <string_view>

#include "runtime/core/status.h"

namespace graphrun {

enum class Precision { kFloat32, kBfloat16, kInt8 };

// "float32", "bfloat16" or "int8".
std::string_view PrecisionName(Precision precision);

// The one of that name. An empty name stands for the value of GRAPHRUN_PRECISION, or else float32.
StatusOr<Precision> PrecisionNamed(std::string_view name);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_CORE_PRECISION_H_
