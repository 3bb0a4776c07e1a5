// Works out the elements of small integer tensors as expressions of sizes, for the ops that declare
// a trait of size_traits.h.
#ifndef GRAPHRUN_RUNTIME_GRAPH_SIZE_ARITHMETIC_H_
#define GRAPHRUN_RUNTIME_GRAPH_SIZE_ARITHMETIC_H_

#include <optional>

#include "runtime/registry/shape_handle.h"
#include "runtime/registry/size_algebra.h"
#include "runtime/registry/size_traits.h"

namespace graphrun {

// Whether a tensor of this dtype can have SizeElements.
inline bool HoldsSizes(DataType dtype) {
  return dtype == DT_INT32 || dtype == DT_INT64 || dtype == DT_BOOL;
}

struct SizeElements {
  shape_inference::PartialValue values;

  // A sum or product may have left the range of the dtype. The tensor then has the low bits of the
  // values, so it cannot be divided, compared or widened by way of them.
  bool may_have_wrapped = false;
};

// Whether the dtype holds each of `values` that is known, whatever the sizes are.
bool AllFit(const shape_inference::PartialValue& values, DataType dtype,
            const SizeAlgebra& algebra);

// Each operand has `count` elements or one. Nothing where the result cannot be told.
std::optional<SizeElements> CombineSizes(SizeOperation operation,
                                         absl::Span<const SizeElements> operands, int64_t count,
                                         DataType from, DataType to, SizeAlgebra* algebra);

// Combines all elements into one.
std::optional<SizeElements> ReduceSizes(SizeOperation operation, const SizeElements& operand,
                                        DataType dtype, SizeAlgebra* algebra);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_GRAPH_SIZE_ARITHMETIC_H_
