// Timestamp: the seconds since the Unix epoch.
#include <chrono>

#include "kernels/function_kernel.h"
#include "kernels/scalars.h"

namespace graphrun {
namespace {

Status TellTime(OpKernelContext* context) {
  const std::chrono::duration<double> time = std::chrono::system_clock::now().time_since_epoch();
  return SetScalarOutput(context, 0, time.count());
}

REGISTER_CPU_FUNCTION(TellTime, "Timestamp");

}  // namespace
}  // namespace graphrun
