// What shape inference knows of one tensor, in a form that can cross into a function or loop.
#ifndef GRAPHRUN_RUNTIME_GRAPH_TENSOR_FACTS_H_
#define GRAPHRUN_RUNTIME_GRAPH_TENSOR_FACTS_H_

#include <optional>
#include <vector>

#include "runtime/core/tensor.h"

namespace graphrun {

struct TensorFacts {
  struct Content {
    bool operator==(const Content& other) const {
      return shape == other.shape && dtype == other.dtype;
    }

    PartialTensorShape shape;
    DataType dtype = DT_INVALID;
  };

  // Keeps what is also true of `other`, and nothing about values. Returns whether shapes changed.
  bool Relax(const TensorFacts& other);

  PartialTensorShape shape;
  std::vector<Content> contents;  // What a resource or variant refers to.
  Tensor value;                   // Only of small integer tensors.
  std::optional<Dims> sizes;      // The elements of a shape tensor, with kUnknownDim among them.
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_GRAPH_TENSOR_FACTS_H_
