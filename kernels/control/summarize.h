// Tensors as text, in the two layouts that TensorFlow's ops give them.
#ifndef GRAPHRUN_KERNELS_CONTROL_SUMMARIZE_H_
#define GRAPHRUN_KERNELS_CONTROL_SUMMARIZE_H_

#include <string>

#include "runtime/core/tensor.h"

namespace graphrun {

// "[1 2][3...]...": the first `count` elements, or all if it is negative. For Assert and Print.
std::string SummarizeFirst(const Tensor& tensor, int64_t count);

// "[1 ... 9]": `count` entries at each end of each dimension, or all if it is negative, with a line
// for each row. For StringFormat.
std::string SummarizeEnds(const Tensor& tensor, int64_t count);

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CONTROL_SUMMARIZE_H_
