// Kernels that join strings: across tensors, along axes, or in sliding windows.
#include "kernels/cpu/strided_copy.h"
#include "kernels/elements.h"
#include "kernels/function_kernel.h"
#include "kernels/outputs.h"
#include "kernels/sparse/row_splits.h"
#include "kernels/working_memory.h"
#include "ops/math/segment_shapes.h"
#include "ops/text/string_shapes.h"

namespace graphrun {
namespace {

// `piece(0)`, `piece(1)`, ... with `separator` between them.
template <typename Piece>
tstring Join(int64_t count, std::string_view separator, Piece piece) {
  tstring joined;
  for (int64_t i = 0; i < count; ++i) joined.append(i > 0 ? separator : "").append(piece(i));
  return joined;
}

// The mean length of `strings`, or 0 if there are none.
double MeanLength(absl::Span<const tstring> strings) {
  size_t bytes = 0;
  for (const tstring& text : strings) bytes += text.size();
  return strings.empty() ? 0 : static_cast<double>(bytes) / static_cast<double>(strings.size());
}

// For ops that put each of `pieces` into one result, with a separator.
Status CheckJoinedBytes(const Tensor& pieces, std::string_view separator) {
  return CheckWorkingMemory(
      pieces.NumElements(), "joined strings",
      MeanLength(pieces.values<tstring>()) + static_cast<double>(separator.size()));
}

class StringJoinOp final : public OpKernel {
 public:
  explicit StringJoinOp(OpKernelConstruction* context)
      : OpKernel(context), separator_(node().attrs.at("separator").s()) {}

  void Compute(OpKernelContext* context) override {
    SymbolicShapes shapes;
    for (int i = 0; i < num_inputs(); ++i) shapes.emplace_back(context->input(i).shape());
    OP_REQUIRES_VALUE(const SymbolicShape shape, context, StringJoinShape(shapes));
    OP_REQUIRES_VALUE(Tensor * output, context, NewOutput(context, 0, shape));
    double length = static_cast<double>(separator_.size()) * (num_inputs() - 1);
    for (int i = 0; i < num_inputs(); ++i)
      length += MeanLength(context->input(i).values<tstring>());
    OP_REQUIRES_OK(context, CheckWorkingMemory(output->NumElements(), "joined strings", length));
    for (int64_t i = 0; i < output->NumElements(); ++i) {
      output->data<tstring>()[i] =
          Join(num_inputs(), separator_, [&](int64_t index) -> std::string_view {
            const Tensor& input = context->input(static_cast<int>(index));
            return input.data<tstring>()[input.dims() == 0 ? 0 : i];
          });
    }
  }

 private:
  std::string separator_;
};

// The axis that is listed first varies fastest.
class ReduceJoinOp final : public OpKernel {
 public:
  explicit ReduceJoinOp(OpKernelConstruction* context)
      : OpKernel(context),
        keep_dims_(node().attrs.at("keep_dims").b()),
        separator_(node().attrs.at("separator").s()) {}

  void Compute(OpKernelContext* context) override {
    const Tensor& input = context->input(0);
    OP_REQUIRES_VALUE(const SymbolicShape shape, context,
                      ReduceJoinShape(input.shape(), context->input(1), keep_dims_));
    OP_REQUIRES_VALUE(const Dims axes, context, ReduceJoinAxes(context->input(1), input.dims()));
    OP_REQUIRES_VALUE(Tensor * output, context, NewOutput(context, 0, shape));
    if (input.NumElements() == 0) return;
    OP_REQUIRES_OK(context, CheckJoinedBytes(input, separator_));
    Dims order;
    for (int axis = 0; axis < input.dims(); ++axis) {
      if (std::ranges::find(axes, axis) == axes.end()) order.push_back(axis);
    }
    order.insert(order.end(), axes.rbegin(), axes.rend());
    Tensor arranged;
    OP_REQUIRES_OK(context, context->allocate_temp(DT_STRING, {input.NumElements()}, &arranged));
    CopyFromView(input, StridedView(input.shape()).Permute(order), &arranged);
    const int64_t count = input.NumElements() / output->NumElements();
    const tstring* pieces = arranged.data<tstring>();
    for (tstring& joined : output->values<tstring>()) {
      joined = Join(count, separator_, [&](int64_t i) -> std::string_view { return pieces[i]; });
      pieces += count;
    }
  }

 private:
  bool keep_dims_;
  std::string separator_;
};

// As in TensorFlow, no separator follows the empty strings at the start of a segment.
Status UnsortedSegmentJoin(OpKernelContext* context) {
  const Tensor& input = context->input(0);
  TF_ASSIGN_OR_RETURN(
      const SymbolicShape shape,
      UnsortedSegmentShape(input.shape(), context->input(1).shape(), context->input(2)));
  TF_RETURN_IF_ERROR(ExpectMinRank("segment_ids", context->input(1).shape(), 1));
  const Dims ids = IntegerValues(context->input(1));
  TF_RETURN_IF_ERROR(CheckIndexRange("segment_ids", ids, shape[0]));
  TF_ASSIGN_OR_RETURN(Tensor * output, NewOutput(context, 0, shape));
  const std::string& separator = AttrOf(*context, "separator").s();
  TF_RETURN_IF_ERROR(CheckJoinedBytes(input, separator));
  const int64_t length = StrideOf(*output, 0);
  const tstring* piece = input.data<tstring>();
  for (const int64_t id : ids) {
    for (tstring& joined : output->values<tstring>().subspan(id * length, length)) {
      if (!joined.empty()) joined += separator;
      joined += *piece++;
    }
  }
  return OkStatus();
}

class StringNGramsOp final : public OpKernel {
 public:
  explicit StringNGramsOp(OpKernelConstruction* context)
      : OpKernel(context),
        separator_(node().attrs.at("separator").s()),
        left_pad_(node().attrs.at("left_pad").s()),
        right_pad_(node().attrs.at("right_pad").s()),
        preserve_short_(node().attrs.at("preserve_short_sequences").b()) {
    OP_REQUIRES_OK(context, context->GetAttr("ngram_widths", &widths_));
    OP_REQUIRES_OK(context, context->GetAttr("pad_width", &pad_width_));
    for (const int32 width : widths_) {
      OP_REQUIRES(context, width > 0,
                  errors::InvalidArgument("ngram_widths must be positive, found ", width));
    }
  }

  void Compute(OpKernelContext* context) override {
    const Tensor& data = context->input(0);
    OP_REQUIRES_OK(context, SymbolicShape(data.shape()).Expect("data", {kUnknownDim}));
    OP_REQUIRES_OK(context,
                   SymbolicShape(context->input(1).shape()).Expect("data_splits", {kUnknownDim}));
    const Dims splits = IntegerValues(context->input(1));
    Dims new_splits(splits.size(), 0);
    std::vector<Windows> all_windows;
    if (!splits.empty())
      OP_REQUIRES_OK(context, CheckRowSplits("data_splits", splits, data.NumElements()));
    OP_REQUIRES_OK(context,
                   CheckWorkingMemory(std::ssize(splits), "rows",
                                      static_cast<double>(widths_.size() * sizeof(Windows))));
    // Padding alone makes n-grams of an empty row, but not if all rows are empty.
    for (size_t row = 0; row + 1 < splits.size() && data.NumElements() > 0; ++row) {
      const auto words = data.values<tstring>().subspan(splits[row], splits[row + 1] - splits[row]);
      OP_REQUIRES_VALUE(const int64_t count, context, AddWindows(words, &all_windows));
      OP_REQUIRES_VALUE(new_splits[row + 1], context, AddSizes(new_splits[row], count));
    }
    const int64_t total = splits.empty() ? 0 : new_splits.back();
    if (total > 0) {
      const double length = TextBytes(all_windows) / static_cast<double>(total);
      OP_REQUIRES_OK(context, CheckWorkingMemory(total, "n-grams", length));
    }
    OP_REQUIRES_VALUE(Tensor * ngrams, context, NewOutput(context, 0, Dims{total}));
    tstring* next = ngrams->data<tstring>();
    for (const Windows& windows : all_windows) {
      for (int64_t start = 0; start < windows.count(); ++start) *next++ = NGram(windows, start);
    }
    OP_REQUIRES_OK(context, SetIndexOutput(context, 1, new_splits));
  }

 private:
  // The n-grams of one width in one row, which has `padding` more words at each end.
  struct Windows {
    int64_t count() const {
      return std::max<int64_t>(std::ssize(words) + 2 * padding - width + 1, 0);
    }

    absl::Span<const tstring> words;
    int64_t width;
    int64_t padding;
  };

  // Returns the number of the row's n-grams.
  StatusOr<int64_t> AddWindows(absl::Span<const tstring> words, std::vector<Windows>* all) const {
    int64_t count = 0;
    for (const int32 width : widths_) {
      all->push_back({words, width, pad_width_ < 0 ? width - 1 : std::min(pad_width_, width - 1)});
      count += all->back().count();
    }
    if (count > 0 || words.empty() || !preserve_short_) return count;
    if (pad_width_ < 0)
      return errors::InvalidArgument("preserve_short_sequences needs ngram_widths or a pad_width");
    all->push_back({words, std::ssize(words) + 2 * int64_t{pad_width_}, pad_width_});
    return 1;
  }

  // An estimate. A word counts even if it is empty, since it takes time.
  double TextBytes(absl::Span<const Windows> all) const {
    const auto gap = static_cast<double>(separator_.size() + 1);
    const auto pad = static_cast<double>(std::max(left_pad_.size(), right_pad_.size()));
    double bytes = 0;
    for (const Windows& windows : all) {
      if (windows.count() == 0) continue;
      const auto count = static_cast<double>(windows.count());
      const auto width = static_cast<double>(windows.width);
      const auto padding = static_cast<double>(windows.padding);
      const double words = std::min(width, static_cast<double>(windows.words.size()));
      bytes += count * (width * gap + words * MeanLength(windows.words));
      bytes += 2 * padding * std::min(padding, count) * pad;
    }
    return bytes;
  }

  tstring NGram(const Windows& windows, int64_t start) const {
    return Join(windows.width, separator_, [&](int64_t i) -> std::string_view {
      const int64_t position = start + i - windows.padding;
      if (position < 0) return left_pad_;
      return position < std::ssize(windows.words) ? windows.words[position] : right_pad_;
    });
  }

  std::string separator_;
  std::string left_pad_;
  std::string right_pad_;
  bool preserve_short_;
  std::vector<int32> widths_;
  int32 pad_width_ = 0;
};

REGISTER_KERNEL_BUILDER(Name("StringJoin").Device(DEVICE_CPU), StringJoinOp);
REGISTER_KERNEL_BUILDER(Name("ReduceJoin").Device(DEVICE_CPU), ReduceJoinOp);
REGISTER_CPU_FUNCTION(UnsortedSegmentJoin, "UnsortedSegmentJoin");
REGISTER_KERNEL_BUILDER(Name("StringNGrams").Device(DEVICE_CPU), StringNGramsOp);

}  // namespace
}  // namespace graphrun
