// What a field of CSV means to the ops that decode it.
#ifndef GRAPHRUN_KERNELS_DATA_CSV_FIELD_H_
#define GRAPHRUN_KERNELS_DATA_CSV_FIELD_H_

#include <string>

#include "runtime/core/tensor.h"

namespace graphrun {

// Sets an element of `column`, which is of float, double, int32, int64 or string. A field that is
// empty, or is the text `missing`, gives the element of `fallback`, and fails if that has none.
Status StoreCsvField(const std::string& field, const std::string& missing, const Tensor& fallback,
                     Tensor* column, int64_t position);

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_DATA_CSV_FIELD_H_
