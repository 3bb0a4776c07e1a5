#include "kernels/elements.h"

#include <cmath>

#include "kernels/cpu/convert.h"
#include "kernels/type_dispatch.h"

namespace graphrun {

int64_t CountElements(const Tensor& tensor, int first_axis, int end_axis) {
  int64_t count = 1;
  for (int axis = first_axis; axis < end_axis; ++axis) count *= tensor.dim_size(axis);
  return count;
}

std::optional<std::string_view> EqualityKey(const Tensor& tensor, int64_t position) {
  if (tensor.dtype() == DT_STRING) return tensor.data<tstring>()[position];
  if (FloatTypes::Contains(tensor.dtype())) {
    const double value = tensor.dtype() == DT_FLOAT ? tensor.data<float>()[position]
                                                    : tensor.data<double>()[position];
    if (std::isnan(value)) return std::nullopt;
    if (value == 0) return "";  // Of either sign.
  }
  return std::string_view(ElementAt(tensor, position), DataTypeSize(tensor.dtype()));
}

StatusOr<Tensor> ConvertedTo(OpKernelContext* context, const Tensor& tensor, DataType dtype) {
  if (tensor.dtype() == dtype) return tensor;
  Tensor converted;
  TF_RETURN_IF_ERROR(context->allocate_temp(dtype, tensor.shape(), &converted));
  ConvertElements(tensor, &converted);
  return converted;
}

Status CheckIndexRange(std::string_view name, DimsView indices, int64_t limit) {
  for (size_t i = 0; i < indices.size(); ++i) {
    if (indices[i] < 0 || indices[i] >= limit) {
      return errors::InvalidArgument(name, "[", i, "] = ", indices[i], " is not in [0, ", limit,
                                     ")");
    }
  }
  return OkStatus();
}

}  // namespace graphrun
