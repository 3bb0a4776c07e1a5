// N-grams, and trimming segments to one length.
#include <algorithm>

#include "kernels/function_kernel.h"
#include "modules/text/tokens.h"

namespace graphrun::text {
namespace {

// Along the last axis, which is ragged if there are any row splits.
Status JoinNgrams(OpKernelContext* context) {
  const Tensor& input = context->input(0);
  const int64_t width = AttrOf(*context, "width").i();
  if (AttrOf(*context, "axis").i() != -1) return errors::InvalidArgument("axis must be -1");
  if (width < 1) return errors::InvalidArgument("width must be positive, but is ", width);
  if (input.dims() == 0) return errors::InvalidArgument("input_values must not be a scalar");
  const int last = context->num_inputs() - 1;
  const auto count_in = [width](int64_t length) {
    return std::max<int64_t>(length - width + 1, 0);
  };

  Dims splits = {0};
  TensorShape shape = input.shape();
  if (last == 0) {
    const int64_t length = shape.dim_size(shape.dims() - 1);
    while (splits.back() < input.NumElements()) splits.push_back(splits.back() + length);
    shape.set_dim(shape.dims() - 1, count_in(length));
  } else {
    TF_ASSIGN_OR_RETURN(splits, ReadSplits(context->input(last), input.NumElements()));
    Dims new_splits = {0};
    for (size_t row = 1; row < splits.size(); ++row)
      new_splits.push_back(new_splits.back() + count_in(splits[row] - splits[row - 1]));
    for (int i = 1; i < last; ++i)
      TF_RETURN_IF_ERROR(WriteIntegers(context->input(i).values<int64>(), context, i));
    TF_RETURN_IF_ERROR(WriteIntegers(new_splits, context, last));
    shape = {new_splits.back()};
  }

  Tensor* output = nullptr;
  TF_RETURN_IF_ERROR(context->allocate_output(0, shape, &output));
  const std::string& separator = AttrOf(*context, "string_separator").s();
  tstring* next = output->data<tstring>();
  for (size_t row = 1; row < splits.size(); ++row) {
    for (int64_t start = splits[row - 1]; start <= splits[row] - width; ++start)
      *next++ = StrJoin(input.values<tstring>().subspan(start, width), separator);
  }
  return OkStatus();
}

// Shortens `lengths` to what each gets if they take one token in turn until `room` is used up.
void ShareInTurns(int64_t room, Dims& lengths) {
  Dims sorted = lengths;
  std::ranges::sort(sorted);
  int64_t longer = std::ssize(sorted);
  for (const int64_t length : sorted) {
    if (length > room / longer) break;
    room -= length;
    if (--longer == 0) return;
  }
  const int64_t share = room / longer;
  int64_t spare = room % longer;
  for (int64_t& length : lengths) {
    if (length > share) length = share + (spare-- > 0 ? 1 : 0);
  }
}

struct Segment {
  Dims splits;
  Dims kept;  // How many of each row.
};

StatusOr<std::vector<Segment>> TrimmedSegments(const OpKernelContext& context) {
  TF_ASSIGN_OR_RETURN(const int32 room, ScalarInput<int32>(context, 0, "max_sequence_length"));
  const int count = context.num_inputs() / 2;
  std::vector<Segment> segments(count);
  for (int i = 0; i < count; ++i) {
    TF_ASSIGN_OR_RETURN(segments[i].splits, ReadSplits(context.input(1 + count + i),
                                                       context.input(1 + i).NumElements()));
    if (segments[i].splits.size() != segments[0].splits.size())
      return errors::InvalidArgument("the segments 0 and ", i, " differ in their number of rows");
  }
  for (size_t row = 1; row < segments[0].splits.size(); ++row) {
    Dims lengths;
    for (const Segment& each : segments) lengths.push_back(each.splits[row] - each.splits[row - 1]);
    ShareInTurns(std::max(room, 0), lengths);
    for (int i = 0; i < count; ++i) segments[i].kept.push_back(lengths[i]);
  }
  return segments;
}

Status RoundRobinTrim(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(const std::vector<Segment> segments, TrimmedSegments(*context));
  const int count = static_cast<int>(segments.size());
  for (int i = 0; i < count; ++i) {
    const Tensor& values = context->input(1 + i);
    Dims splits = {0};
    for (const int64_t kept : segments[i].kept) splits.push_back(splits.back() + kept);
    Tensor* output = nullptr;
    TF_RETURN_IF_ERROR(context->allocate_output(i, {splits.back()}, &output));
    const int64_t size = DataTypeSize(values.dtype());
    for (size_t row = 0; row < segments[i].kept.size(); ++row) {
      if (segments[i].kept[row] == 0) continue;
      CopyElements(values.dtype(),
                   static_cast<char*>(values.data()) + segments[i].splits[row] * size,
                   static_cast<char*>(output->data()) + splits[row] * size, segments[i].kept[row]);
    }
    TF_RETURN_IF_ERROR(WriteIntegers(splits, context, count + i));
  }
  return OkStatus();
}

Status RoundRobinMasks(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(const std::vector<Segment> segments, TrimmedSegments(*context));
  for (int i = 0; i < std::ssize(segments); ++i) {
    Tensor* output = nullptr;
    TF_RETURN_IF_ERROR(context->allocate_output(i, {context->input(1 + i).NumElements()}, &output));
    std::ranges::fill(output->values<bool>(), false);
    for (size_t row = 0; row < segments[i].kept.size(); ++row)
      std::fill_n(output->data<bool>() + segments[i].splits[row], segments[i].kept[row], true);
  }
  return OkStatus();
}

REGISTER_CPU_FUNCTION(JoinNgrams, "TFText>NgramsStringJoin");
REGISTER_CPU_FUNCTION(RoundRobinTrim, "TFText>RoundRobinTrim");
REGISTER_CPU_FUNCTION(RoundRobinMasks, "TFText>RoundRobinGenerateMasks");

}  // namespace
}  // namespace graphrun::text
