// DataFormatDimMap and DataFormatVecPermute. A format has a letter for each axis, as in "NHWC".
#include <algorithm>

#include "kernels/elements.h"
#include "kernels/function_kernel.h"
#include "kernels/outputs.h"

namespace graphrun {
namespace {

struct FormatPair {
  // Where axis `axis` of the source lies in the target.
  int64_t Moved(int64_t axis) const { return static_cast<int64_t>(target.find(source[axis])); }

  std::string source;
  std::string target;
};

StatusOr<FormatPair> ReadFormats(const OpKernelContext& context) {
  FormatPair formats = {AttrOf(context, "src_format").s(), AttrOf(context, "dst_format").s()};
  std::string letters = formats.source;
  std::ranges::sort(letters);
  if ((letters.size() != 4 && letters.size() != 5) ||
      std::ranges::adjacent_find(letters) != letters.end() ||
      !std::ranges::is_permutation(letters, formats.target)) {
    return errors::InvalidArgument("the formats must be orders of the same 4 or 5 letters, found '",
                                   formats.source, "' and '", formats.target, "'");
  }
  return formats;
}

Status MapFormatAxes(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(const FormatPair formats, ReadFormats(*context));
  const int64_t rank = std::ssize(formats.source);
  Dims axes = IntegerValues(context->input(0));
  for (int64_t& axis : axes) axis = formats.Moved((axis % rank + rank) % rank);
  return SetIndexOutput(context, 0, context->input(0).shape(), axes);
}

// x has a number, or a pair, for each axis or for each spatial axis.
Status PermuteByFormat(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(FormatPair formats, ReadFormats(*context));
  const Tensor& x = context->input(0);
  if (x.dims() != 1) {
    TF_RETURN_IF_ERROR(SymbolicShape(x.shape()).Expect("x, unless a vector,", {kUnknownDim, 2}));
  }
  const int64_t rank = std::ssize(formats.source);
  if (x.dim_size(0) == rank - 2) {
    const auto is_not_spatial = [](char axis) { return axis != 'D' && axis != 'H' && axis != 'W'; };
    std::erase_if(formats.source, is_not_spatial);
    std::erase_if(formats.target, is_not_spatial);
  }
  if (x.dim_size(0) != std::ssize(formats.source)) {
    return errors::InvalidArgument("x must have an entry for each axis of '",
                                   AttrOf(*context, "src_format").s(),
                                   "', or for each spatial one, found shape ", x.shape());
  }
  TF_ASSIGN_OR_RETURN(Tensor * y, NewOutput(context, 0, x.shape()));
  const int64_t length = StrideOf(x, 0);
  for (int64_t axis = 0; axis < x.dim_size(0); ++axis) {
    CopyRun(x, axis * length, y, formats.Moved(axis) * length, length);
  }
  return OkStatus();
}

REGISTER_CPU_FUNCTION(MapFormatAxes, "DataFormatDimMap");
REGISTER_CPU_FUNCTION(PermuteByFormat, "DataFormatVecPermute");

}  // namespace
}  // namespace graphrun
