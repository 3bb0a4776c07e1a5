#include "tests/support/naive_array.h"

#include "tests/support/test_tensors.h"

namespace graphrun::test {

Tensor Tabulate(const Dims& sizes, const std::function<float(Dims)>& element) {
  Tensor tensor(DT_FLOAT, TensorShape(sizes));
  Dims index(sizes.size());
  for (float& value : tensor.values<float>()) {
    value = element(index);
    for (int axis = tensor.dims() - 1; axis >= 0 && ++index[axis] == sizes[axis]; --axis) {
      index[axis] = 0;
    }
  }
  return tensor;
}

float ElementAt(const Tensor& tensor, const Dims& index) {
  int64_t offset = 0;
  for (int axis = 0; axis < tensor.dims(); ++axis) {
    if (index.at(axis) < 0 || index[axis] >= tensor.dim_size(axis)) return 0;
    offset = offset * tensor.dim_size(axis) + index[axis];
  }
  return tensor.data<float>()[offset];
}

Dims RandomSizes(std::mt19937& random, int64_t rank, int64_t low, int64_t high) {
  Dims sizes(rank);
  for (int64_t& size : sizes) size = RandomInt(random, low, high);
  return sizes;
}

Tensor IndexVector(const Dims& values) {
  return Tensor::FromValues<int64>({std::ssize(values)}, values);
}

}  // namespace graphrun::test
