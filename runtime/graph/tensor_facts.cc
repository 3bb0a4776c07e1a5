#include "runtime/graph/tensor_facts.h"

namespace graphrun {
namespace {

PartialTensorShape Common(const PartialTensorShape& a, const PartialTensorShape& b) {
  if (a.unknown_rank() || a.dims() != b.dims()) return {};
  Dims sizes;
  for (int i = 0; i < a.dims(); ++i) {
    sizes.push_back(a.dim_size(i) == b.dim_size(i) ? a.dim_size(i) : kUnknownDim);
  }
  return PartialTensorShape(sizes);
}

}  // namespace

bool TensorFacts::Relax(const TensorFacts& other) {
  TensorFacts relaxed{Common(shape, other.shape)};
  for (size_t i = 0; contents.size() == other.contents.size() && i < contents.size(); ++i) {
    if (contents[i].dtype != other.contents[i].dtype) {
      relaxed.contents.clear();
      break;
    }
    relaxed.contents.push_back(
        {Common(contents[i].shape, other.contents[i].shape), contents[i].dtype});
  }
  const bool changed = relaxed.shape != shape || relaxed.contents != contents;
  *this = std::move(relaxed);
  return changed;
}

}  // namespace graphrun
