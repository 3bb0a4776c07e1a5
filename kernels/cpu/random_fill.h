// Turns a Philox stream into the very numbers that TensorFlow's CPU kernels make of it. They do not
// depend on the number of threads.
#ifndef GRAPHRUN_KERNELS_CPU_RANDOM_FILL_H_
#define GRAPHRUN_KERNELS_CPU_RANDOM_FILL_H_

#include "kernels/random/philox.h"
#include "runtime/core/tensor.h"

namespace graphrun {

// These three fill half, bfloat16, float or double.
void FillUniform(Philox stream, Tensor* out);  // In [0, 1).
void FillNormal(Philox stream, Tensor* out);
void FillTruncatedNormal(Philox stream, Tensor* out);  // Within two deviations.

// Fills integers of 32 or 64 bits, signed or not, with `low` plus a number below `range`. All wraps
// around, and a range of 0 is that of the type.
void FillIntegers(Philox stream, uint64_t low, uint64_t range, Tensor* out);

// These fill `out`, which is double and not empty, with samples for each of the parameters, which
// are its last axes. A Poisson sample above `highest` is drawn again, so no finite rate may be
// above that. A rate of infinity or NaN gives itself.
void FillGamma(Philox stream, absl::Span<const double> alphas, Tensor* out);
void FillPoisson(Philox stream, absl::Span<const double> rates, double highest, Tensor* out);

// Fills each row of `out`, which is int32 or int64, with classes drawn by the softmax of that row
// of `logits`, which is double and has a column. Logits that are not finite have no chance.
void DrawClasses(Philox stream, const Tensor& logits, Tensor* out);

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_RANDOM_FILL_H_
