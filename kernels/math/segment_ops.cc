// The kernels that fold rows by segment id: sorted, unsorted, or picked by indices.
#include <cmath>

#include "kernels/cpu/for_each_index.h"
#include "kernels/elements.h"
#include "kernels/formulas/reduction.h"
#include "kernels/outputs.h"
#include "kernels/via_float.h"
#include "ops/math/segment_shapes.h"

namespace graphrun {
namespace {

// For each i, row `sources[i]` is folded into row `targets[i]`, unless that is negative.
struct Routes {
  Dims sources;  // Empty stands for 0, 1, 2, ...
  Dims targets;
  bool first_replaces = false;  // The first of each run of equal targets replaces that row.
};

using FoldRows = void (*)(const Tensor& data, const Routes& routes, Tensor* output);

template <typename Types, typename Formula>
void Fold(const Tensor& data, const Routes& routes, Tensor* output) {
  const int64_t length = StrideOf(*output, 0);
  const DimsView sources = routes.sources;
  const DimsView targets = routes.targets;
  DispatchType<Types>(data.dtype(), [&]<typename T>() {
    for (int64_t i = 0; i < std::ssize(targets); ++i) {
      if (targets[i] < 0) continue;
      const T* const from = data.data<T>() + (sources.empty() ? i : sources[i]) * length;
      T* const to = output->data<T>() + targets[i] * length;
      if (routes.first_replaces && (i == 0 || targets[i] != targets[i - 1])) {
        std::copy_n(from, length, to);
      } else {
        ForEachIndex<kIsCommonType<T>>(length,
                                       [=](int64_t j) { to[j] = Formula()(to[j], from[j]); });
      }
    }
  });
}

// What a segment with no rows gives.
enum class Empty { kZero, kOne, kLowest, kHighest };

StatusOr<Tensor*> NewSegments(OpKernelContext* context, const SymbolicShape& shape, Empty empty) {
  if (empty == Empty::kZero) return NewFilledOutput(context, 0, shape);
  return DispatchType<ArithmeticTypes>(context->input_dtype(0), [&]<typename T>() {
    T value = 1;
    if (empty == Empty::kLowest) value = std::numeric_limits<T>::lowest();
    if (empty == Empty::kHighest) value = std::numeric_limits<T>::max();
    return NewFilledOutput(context, 0, shape, &value);
  });
}

// What a segment's sum is divided by.
enum class Divisor { kNone, kCount, kRootOfCount };

// Divides each row by the number of `segment_ids` that name it, or by the root of that.
void DivideRows(Divisor divisor, DimsView segment_ids, Tensor* rows) {
  if (divisor == Divisor::kNone || rows->NumElements() == 0) return;
  Dims ids(segment_ids.begin(), segment_ids.end());
  if (!std::ranges::is_sorted(ids)) std::ranges::sort(ids);
  const int64_t length = StrideOf(*rows, 0);
  DispatchType<ArithmeticTypes>(rows->dtype(), [&]<typename T>() {
    for (auto next = ids.begin(); next != ids.end();) {
      const auto first = next;
      const int64_t row = *first;
      while (next != ids.end() && *next == row) ++next;
      const int64_t count = next - first;
      if (count < 2) continue;
      const double amount = divisor == Divisor::kCount ? count : std::sqrt(count);
      ForEachIndex<std::is_floating_point_v<T>>(
          length, [=, values = rows->data<T>() + row * length](int64_t i) {
            if constexpr (std::is_integral_v<T>) {
              values[i] /= count;
            } else {
              values[i] /= static_cast<decltype(std::abs(T()))>(amount);
            }
          });
    }
  });
}

// One more than the last of `segment_ids`, which must not decrease.
StatusOr<int64_t> CountSortedSegments(DimsView segment_ids) {
  if (segment_ids.empty()) return 0;
  if (!std::ranges::is_sorted(segment_ids))
    return errors::InvalidArgument("segment_ids must be sorted");
  if (segment_ids[0] < 0)
    return errors::InvalidArgument("segment_ids must not be negative, found ", segment_ids[0]);
  return AddSizes(segment_ids.back(), 1);
}

template <FoldRows kFold, Empty kEmpty = Empty::kZero, Divisor kDivisor = Divisor::kNone>
class SortedSegmentOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    const Routes routes = {.targets = IntegerValues(context->input(1)), .first_replaces = true};
    OP_REQUIRES_VALUE(const int64_t segments, context, CountSortedSegments(routes.targets));
    OP_REQUIRES_VALUE(
        const SymbolicShape shape, context,
        SortedSegmentShape(context->input(0).shape(), context->input(1).shape(), segments));
    OP_REQUIRES_VALUE(Tensor * output, context, NewSegments(context, shape, kEmpty));
    kFold(context->input(0), routes, output);
    DivideRows(kDivisor, routes.targets, output);
  }
};

// Rows with a negative id are dropped. The second versions of the sorted ops, which TensorFlow runs
// only through XLA, also drop those whose id is too high.
template <FoldRows kFold, Empty kEmpty>
class UnsortedSegmentOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES_VALUE(const SymbolicShape shape, context,
                      UnsortedSegmentShape(context->input(0).shape(), context->input(1).shape(),
                                           context->input(2)));
    Routes routes = {.targets = IntegerValues(context->input(1))};
    for (int64_t& id : routes.targets) {
      if (id < shape[0]) continue;
      OP_REQUIRES(context, type_string().ends_with("V2"),
                  errors::InvalidArgument("segment id ", id, " is not in [0, ", shape[0], ")"));
      id = -1;
    }
    OP_REQUIRES_VALUE(Tensor * output, context, NewSegments(context, shape, kEmpty));
    kFold(context->input(0), routes, output);
  }
};

constexpr FoldRows kSum = Fold<ArithmeticTypes, formula::Sum>;
constexpr FoldRows kProd = Fold<ArithmeticTypes, formula::Prod>;
constexpr FoldRows kMax = Fold<RealTypes, formula::Max>;
constexpr FoldRows kMin = Fold<RealTypes, formula::Min>;

template <Divisor kDivisor>
class SparseSegmentOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    const Tensor& data = context->input(0);
    const Routes routes = {IntegerValues(context->input(1)), IntegerValues(context->input(2))};
    OP_REQUIRES_VALUE(int64_t segments, context, CountSortedSegments(routes.targets));
    if (num_inputs() > 3) {
      OP_REQUIRES_VALUE(segments, context, ScalarSize("num_segments", context->input(3)));
      OP_REQUIRES_OK(context, CheckIndexRange("segment_ids", routes.targets, segments));
    }
    OP_REQUIRES_VALUE(const SymbolicShape shape, context,
                      SparseSegmentShape(data.shape(), context->input(1).shape(),
                                         context->input(2).shape(), segments));
    OP_REQUIRES_OK(context, CheckIndexRange("indices", routes.sources, data.dim_size(0)));
    OP_REQUIRES_VALUE(Tensor * output, context, NewFilledOutput(context, 0, shape));
    kSum(data, routes, output);
    DivideRows(kDivisor, routes.targets, output);
  }
};

// Replaces each of `indices` by its place among the distinct ones, and returns those in order.
Dims CompactIndices(Dims* indices) {
  Dims distinct = *indices;
  std::ranges::sort(distinct);
  distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
  for (int64_t& index : *indices)
    index = std::ranges::lower_bound(distinct, index) - distinct.begin();
  return distinct;
}

// The same routes, backwards. The second versions give just the rows that some route reaches, and
// their indices.
template <Divisor kDivisor>
class SparseSegmentGradOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    Tensor grad = context->input(0);
    OP_REQUIRES_VALUE(const int64_t rows, context, ScalarSize("output_dim0", context->input(3)));
    OP_REQUIRES_VALUE(SymbolicShape shape, context,
                      SparseSegmentShape(grad.shape(), context->input(1).shape(),
                                         context->input(2).shape(), rows));
    Routes routes;
    if (rows > 0) routes = {IntegerValues(context->input(2)), IntegerValues(context->input(1))};
    OP_REQUIRES_OK(context, CheckIndexRange("segment_ids", routes.sources, grad.dim_size(0)));
    OP_REQUIRES_OK(context, CheckIndexRange("indices", routes.targets, rows));
    if (num_outputs() > 1) {
      const Dims reached = CompactIndices(&routes.targets);
      OP_REQUIRES_OK(context, SetIndexOutput(context, 1, reached));
      shape = JoinShapes(Dims{std::ssize(reached)}, WithoutFirst(shape, 1));
    }
    OP_REQUIRES_VALUE(Tensor * output, context, NewFilledOutput(context, 0, shape));
    if (kDivisor != Divisor::kNone) {
      OP_REQUIRES_VALUE(grad, context, grad.DeepCopy());
      DivideRows(kDivisor, routes.sources, &grad);
    }
    kSum(grad, routes, output);
  }
};

// UnsortedSegmentMax and Min for half and bfloat16. Float's extremes, which stand for an empty
// segment, would narrow to infinities, so they become the extremes of the narrow type.
template <Empty kEmpty>
class Float16ExtremeSegmentOp final : public OpKernel {
 public:
  explicit Float16ExtremeSegmentOp(OpKernelConstruction* context)
      : OpKernel(context), via_float_(context) {}

  void Compute(OpKernelContext* context) override {
    via_float_.Compute(context);
    if (!context->status().ok()) return;
    const uint16 infinity = output_type(0) == DT_HALF ? 0x7c00 : 0x7f80;
    const uint16 overflowed = kEmpty == Empty::kLowest ? infinity | 0x8000 : infinity;
    const Tensor& output = *context->mutable_output(0);
    auto* const bits = static_cast<uint16*>(output.data());
    std::replace(bits, bits + output.NumElements(), overflowed,
                 static_cast<uint16>(overflowed - 1));
  }

 private:
  ViaFloatOp via_float_;
};

REGISTER_CPU_KERNEL_WITH_FLOAT16("SegmentSum", ArithmeticTypes, SortedSegmentOp<kSum>);
REGISTER_CPU_KERNEL_WITH_FLOAT16("SegmentMean", ArithmeticTypes,
                                 SortedSegmentOp<kSum, Empty::kZero, Divisor::kCount>);
REGISTER_CPU_KERNEL_WITH_FLOAT16("SegmentProd", ArithmeticTypes,
                                 SortedSegmentOp<kProd, Empty::kOne>);
REGISTER_CPU_KERNEL_WITH_FLOAT16("SegmentMax", RealTypes, SortedSegmentOp<kMax>);
REGISTER_CPU_KERNEL_WITH_FLOAT16("SegmentMin", RealTypes, SortedSegmentOp<kMin>);

#define REGISTER_COUNTED_SEGMENT_OPS(prefix, suffix)                      \
  REGISTER_CPU_KERNEL_WITH_FLOAT16(prefix "Sum" suffix, ArithmeticTypes,  \
                                   UnsortedSegmentOp<kSum, Empty::kZero>) \
  REGISTER_CPU_KERNEL_WITH_FLOAT16(prefix "Prod" suffix, ArithmeticTypes, \
                                   UnsortedSegmentOp<kProd, Empty::kOne>) \
  REGISTER_EXTREME_SEGMENT_OP(prefix "Max" suffix, kMax, Empty::kLowest)  \
  REGISTER_EXTREME_SEGMENT_OP(prefix "Min" suffix, kMin, Empty::kHighest)

#define REGISTER_EXTREME_SEGMENT_OP(op, fold, empty)                                              \
  REGISTER_KERNEL_BUILDER(Name(op).Device(DEVICE_CPU).TypeConstraint("T", RealTypes::kDataTypes), \
                          UnsortedSegmentOp<fold, empty>)                                         \
  REGISTER_KERNEL_BUILDER(                                                                        \
      Name(op).Device(DEVICE_CPU).TypeConstraint("T", Float16Types::kDataTypes),                  \
      Float16ExtremeSegmentOp<empty>)

REGISTER_COUNTED_SEGMENT_OPS("UnsortedSegment", "");
REGISTER_COUNTED_SEGMENT_OPS("Segment", "V2");

#define REGISTER_SPARSE_SEGMENT_OPS(op, Types, divisor)                                   \
  REGISTER_CPU_KERNEL_WITH_FLOAT16(op, Types, SparseSegmentOp<divisor>)                   \
  REGISTER_CPU_KERNEL_WITH_FLOAT16(op "WithNumSegments", Types, SparseSegmentOp<divisor>) \
  REGISTER_CPU_KERNEL_WITH_FLOAT16(op "Grad", FloatTypes, SparseSegmentGradOp<divisor>)   \
  REGISTER_CPU_KERNEL_WITH_FLOAT16(op "GradV2", FloatTypes, SparseSegmentGradOp<divisor>)

REGISTER_SPARSE_SEGMENT_OPS("SparseSegmentSum", RealTypes, Divisor::kNone);
REGISTER_SPARSE_SEGMENT_OPS("SparseSegmentMean", FloatTypes, Divisor::kCount);
REGISTER_SPARSE_SEGMENT_OPS("SparseSegmentSqrtN", FloatTypes, Divisor::kRootOfCount);

}  // namespace
}  // namespace graphrun
