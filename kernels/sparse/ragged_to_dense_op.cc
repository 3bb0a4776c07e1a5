// RaggedTensorToTensor, which pads or crops each ragged dimension to one size.
#include "kernels/cpu/strided_copy.h"
#include "kernels/elements.h"
#include "kernels/outputs.h"
#include "kernels/sparse/row_splits.h"
#include "ops/sparse/ragged_shapes.h"

namespace graphrun {
namespace {

// How one ragged dimension divides its items into rows: by row splits, or by each item's row id.
class Partition {
 public:
  // `rows` is the number of items of the dimension before.
  static StatusOr<Partition> Read(const Tensor& tensor, bool is_splits, int64_t rows) {
    TF_RETURN_IF_ERROR(SymbolicShape(tensor.shape()).Expect("each row partition", {kUnknownDim}));
    Partition partition(IntegerValues(tensor), is_splits);
    const Dims& numbers = partition.numbers_;
    if (is_splits) {
      TF_RETURN_IF_ERROR(CheckRowSplits("row splits", numbers, kUnknownDim));
      if (std::ssize(numbers) - 1 != rows)
        return errors::InvalidArgument("there are ", numbers.size(), " row splits for ", rows,
                                       " rows");
    } else {
      if (!std::ranges::is_sorted(numbers))
        return errors::InvalidArgument("value_rowids must not decrease");
      TF_RETURN_IF_ERROR(CheckIndexRange("value_rowids", numbers, rows));
    }
    return partition;
  }

  int64_t items() const { return is_splits_ ? numbers_.back() : std::ssize(numbers_); }

  // The row of an item, and its position in that row.
  std::pair<int64_t, int64_t> Locate(int64_t item) const {
    if (is_splits_) {
      const auto start = std::ranges::upper_bound(numbers_, item) - 1;
      return {start - numbers_.begin(), item - *start};
    }
    const int64_t row = numbers_[item];
    return {row, item - (std::ranges::lower_bound(numbers_, row) - numbers_.begin())};
  }

  int64_t Width() const {
    if (is_splits_) return LongestRow(numbers_);
    int64_t width = 0;
    for (int64_t item = 0; item < items(); ++item) width = std::max(width, Locate(item).second + 1);
    return width;
  }

 private:
  Partition(Dims numbers, bool is_splits) : numbers_(std::move(numbers)), is_splits_(is_splits) {}

  Dims numbers_;
  bool is_splits_;
};

// Where value `item` goes among the elements of a dense tensor of `sizes`, unless it is cropped.
std::optional<int64_t> DensePosition(absl::Span<const Partition> partitions, DimsView sizes,
                                     int64_t item) {
  int64_t position = 0;
  int64_t stride = 1;
  for (size_t axis = partitions.size(); axis > 0; --axis) {
    const auto [row, column] = partitions[axis - 1].Locate(item);
    if (column >= sizes[axis]) return std::nullopt;
    position += column * stride;
    stride *= sizes[axis];
    item = row;
  }
  if (item >= sizes[0]) return std::nullopt;
  return position + item * stride;
}

class RaggedTensorToTensorOp final : public OpKernel {
 public:
  explicit RaggedTensorToTensorOp(OpKernelConstruction* context)
      : OpKernel(context), types_(node().attrs.at("row_partition_types").strings()) {
    OP_REQUIRES_VALUE(ragged_rank_, context, RaggedRank(types_, num_inputs() - kFirstPartition));
  }

  void Compute(OpKernelContext* context) override {
    const Tensor& values = context->input(1);
    const Tensor& default_value = context->input(2);
    OP_REQUIRES_VALUE(
        const SymbolicShape wanted, context,
        RaggedToDenseShape(context->input(0), values.shape(), default_value.shape(), ragged_rank_));
    OP_REQUIRES(
        context, wanted.has_rank(),
        errors::InvalidArgument("the result would have more than ", kMaxRank, " dimensions"));
    OP_REQUIRES_VALUE(const int64_t rows, context, CountRows(context));
    OP_REQUIRES_VALUE(const std::vector<Partition> partitions, context,
                      ReadPartitions(context, rows));
    Dims sizes = wanted.sizes();
    for (int axis = 0; axis <= ragged_rank_; ++axis) {
      if (!IsKnownSize(sizes[axis])) sizes[axis] = axis == 0 ? rows : partitions[axis - 1].Width();
    }
    OP_REQUIRES_VALUE(Tensor * dense, context, NewOutput(context, 0, sizes));
    if (dense->NumElements() == 0) return;
    CopyFromView(default_value, StridedView(default_value.shape()).BroadcastTo(sizes), dense);
    const int64_t length = StrideOf(values, 0);
    for (int64_t item = 0; item < values.dim_size(0); ++item) {
      if (const auto position = DensePosition(partitions, sizes, item))
        CopyRun(values, item * length, dense, *position * length, length);
    }
  }

 private:
  static constexpr int kFirstPartition = 3;

  StatusOr<int64_t> CountRows(OpKernelContext* context) const {
    const Tensor& first = context->input(kFirstPartition);
    if (std::ssize(types_) > ragged_rank_) return ScalarSize("the first size", first);
    return first.NumElements() - 1;
  }

  StatusOr<std::vector<Partition>> ReadPartitions(OpKernelContext* context, int64_t rows) const {
    std::vector<Partition> partitions;
    for (int i = static_cast<int>(types_.size()) - ragged_rank_; i < std::ssize(types_); ++i) {
      TF_ASSIGN_OR_RETURN(Partition partition, Partition::Read(context->input(kFirstPartition + i),
                                                               types_[i] == "ROW_SPLITS", rows));
      rows = partition.items();
      partitions.push_back(std::move(partition));
    }
    if (rows != context->input(1).dim_size(0))
      return errors::InvalidArgument("the row partitions describe ", rows,
                                     " values, but there are ", context->input(1).dim_size(0));
    return partitions;
  }

  absl::Span<const std::string> types_;
  int ragged_rank_ = 0;
};

REGISTER_KERNEL_BUILDER(Name("RaggedTensorToTensor").Device(DEVICE_CPU), RaggedTensorToTensorOp);

}  // namespace
}  // namespace graphrun
