#include "runtime/io/convert_tensor.h"

#include "runtime/io/number.h"

namespace graphrun {
namespace {

Dims Coordinates(const TensorShape& shape, int64_t index) {
  Dims coordinates(shape.dims());
  for (int axis = shape.dims() - 1; axis >= 0; --axis) {
    coordinates[axis] = index % shape.dim_size(axis);
    index /= shape.dim_size(axis);
  }
  return coordinates;
}

}  // namespace

StatusOr<Tensor> ConvertTensor(const Tensor& tensor, DataType dtype) {
  if (tensor.dtype() == dtype) return tensor;
  const std::string failure = StrCat("cannot convert ", DataTypePythonName(tensor.dtype()), " to ",
                                     DataTypePythonName(dtype));
  if (!HoldsNumbers(tensor.dtype()) || !HoldsNumbers(dtype)) {
    return errors::InvalidArgument(failure);
  }
  // A rounded integer is most often an identifier that now names something else.
  const bool may_round = DataTypeIsFloating(tensor.dtype()) || DataTypeIsComplex(tensor.dtype());
  TF_ASSIGN_OR_RETURN(Tensor result, Tensor::Allocate(dtype, tensor.shape()));
  for (int64_t i = 0; i < tensor.NumElements(); ++i) {
    const Number value = GetNumber(tensor, i);
    if (SetNumber(result, i, value) && (may_round || GetNumber(result, i) == value)) continue;
    const std::string place =
        tensor.dims() == 0 ? "" : " at " + DimsString(Coordinates(tensor.shape(), i));
    return errors::InvalidArgument(failure, ": the value ", NumberText(tensor, i), place,
                                   " does not fit");
  }
  return result;
}

}  // namespace graphrun
