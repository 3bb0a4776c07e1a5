#include "kernels/cpu/vector_abi.h"

namespace graphrun {

void CallOnAvx2Vectors(void* function, const void* x, const void* y, void* out, size_t bytes) {
  using Vector [[gnu::vector_size(32)]] = float;
  CallOnVectors<Vector>(function, x, y, out, bytes);
}

}  // namespace graphrun
