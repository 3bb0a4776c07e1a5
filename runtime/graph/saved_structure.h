// The arguments and results of a SavedModel's functions, which are nested Python values.
#ifndef GRAPHRUN_RUNTIME_GRAPH_SAVED_STRUCTURE_H_
#define GRAPHRUN_RUNTIME_GRAPH_SAVED_STRUCTURE_H_

#include <string>
#include <vector>

#include "runtime/core/tensor_shape.h"

namespace graphrun {
namespace proto {
class StructuredValue;
}  // namespace proto

// What a tensor is to the sparse or ragged value that it belongs to.
enum class TensorPart { kWhole, kSparseIndices, kValues, kDenseShape, kRowSplits };

struct SavedTensor {
  std::string path;  // The keys and positions that lead to it, with slashes between them.
  PartialTensorShape shape;
  TensorPart part = TensorPart::kWhole;
  PartialTensorShape whole_shape;  // Of a sparse or ragged value.
};

// The tensors within `value`, in the order in which a function takes or returns them. Their paths
// start with `path`. Those of a sparse value end in "indices", "values" and "dense_shape", and
// those of any other composite in a number.
std::vector<SavedTensor> TensorsWithin(const proto::StructuredValue& value,
                                       const std::string& path = "");

// The items of a list or a tuple; none for any other value.
std::vector<const proto::StructuredValue*> ItemsOf(const proto::StructuredValue& value);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_GRAPH_SAVED_STRUCTURE_H_
