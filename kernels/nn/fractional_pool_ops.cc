// FractionalAvgPool, FractionalMaxPool and their gradients. They compute in double or int64.
#include <numeric>
#include <random>

#include "absl/functional/function_ref.h"
#include "kernels/cpu/random_fill.h"
#include "kernels/formulas/formula.h"
#include "kernels/function_kernel.h"
#include "kernels/scalars.h"
#include "kernels/type_dispatch.h"
#include "ops/nn/fractional_pool_shapes.h"

namespace graphrun {
namespace {

// These two fill the boundaries of regions that cover `size`, and move the stream on.

// Regions of the two sizes, in any order.
void ShuffleRegions(int64_t size, Philox* stream, absl::Span<int64> boundaries) {
  const absl::Span<int64> lengths = boundaries.subspan(1);
  const int64_t count = std::ssize(lengths);
  for (int64_t i = 0; i < count; ++i) lengths[i] = size / count + (i < size % count ? 1 : 0);
  PhiloxWords words(*stream);
  for (int64_t i = 0; i + 1 < count; ++i) {
    std::swap(lengths[i], lengths[i + words.Next() % (count - i)]);
  }
  *stream = stream->Advanced((count + 3) / 4);
  boundaries[0] = 0;
  std::partial_sum(boundaries.begin(), boundaries.end(), boundaries.begin());
}

// Even steps from a random offset, which is so small that the outer regions have one of the sizes.
void OffsetRegions(int64_t size, Philox* stream, absl::Span<int64> boundaries) {
  const int64_t count = std::ssize(boundaries) - 1;
  const int64_t shorter = size / count;
  const double step = static_cast<double>(size) / static_cast<double>(count);
  const double limit =
      std::min(static_cast<double>(shorter + 2) / step - 1,
               static_cast<double>(size + 1 - shorter) / step - static_cast<double>(count - 1));
  Tensor chance = Tensor::Scalar(0.0);
  FillUniform(*stream, &chance);
  *stream = stream->Advanced(1);
  const double offset = *chance.data<double>() * limit;
  boundaries[0] = 0;
  for (int64_t i = 1; i < count; ++i) {
    boundaries[i] = static_cast<int64>(std::ceil(step * (static_cast<double>(i) + offset))) - 1;
  }
  boundaries[count] = size;
}

// A deterministic node starts its stream anew at each call.
StatusOr<Philox> StreamOfRegions(const OpKernelContext& context) {
  const auto seed = static_cast<uint64_t>(AttrOf(context, "seed").i());
  const auto seed2 = static_cast<uint64_t>(AttrOf(context, "seed2").i());
  if (AttrOf(context, "deterministic").b()) return Philox{seed, 0, seed2};
  if (seed != 0 || seed2 != 0) {
    return errors::InvalidArgument("seed and seed2 must be 0 unless deterministic is true");
  }
  std::random_device entropy;
  return Philox{Philox::Join(entropy(), entropy())};
}

// The regions of one batch of images.
class PoolRegions {
 public:
  // The positions of the elements of one channel of one region, in row-major order.
  using Members = absl::Span<const int64_t>;

  static StatusOr<PoolRegions> Of(const OpKernelContext& context, const TensorShape& images,
                                  const Tensor& rows, const Tensor& columns) {
    PoolRegions regions;
    regions.images_ = images;
    regions.rows_ = rows.values<int64>();
    regions.columns_ = columns.values<int64>();
    regions.overlap_ = AttrOf(context, "overlapping").b() ? 1 : 0;
    TF_RETURN_IF_ERROR(Check("row_pooling_sequence", regions.rows_, images.dim_size(1)));
    TF_RETURN_IF_ERROR(Check("col_pooling_sequence", regions.columns_, images.dim_size(2)));
    return regions;
  }

  // Visits each element of the pooled images, by its position.
  void ForEach(absl::FunctionRef<void(int64_t, Members)> visit) const {
    if (images_.num_elements() == 0) return;
    std::vector<int64_t> members;
    int64_t position = 0;
    for (int64_t image = 0; image < images_.dim_size(0); ++image) {
      for (size_t row = 0; row + 1 < rows_.size(); ++row) {
        for (size_t column = 0; column + 1 < columns_.size(); ++column) {
          FindFirstChannel(image, row, column, &members);
          for (int64_t channel = 0; channel < images_.dim_size(3); ++channel) {
            visit(position++, members);
            for (int64_t& member : members) ++member;
          }
        }
      }
    }
  }

 private:
  static Status Check(std::string_view name, absl::Span<const int64> boundaries, int64_t size) {
    if (boundaries.front() >= 0 && boundaries.back() <= size &&
        std::ranges::adjacent_find(boundaries, std::greater_equal()) == boundaries.end()) {
      return OkStatus();
    }
    return errors::InvalidArgument(name, " must rise within [0, ", size, "]");
  }

  void FindFirstChannel(int64_t image, size_t row, size_t column,
                        std::vector<int64_t>* members) const {
    const DimsView sizes = images_.dim_sizes();
    const int64_t bottom = std::min<int64_t>(rows_[row + 1] + overlap_, sizes[1]);
    const int64_t right = std::min<int64_t>(columns_[column + 1] + overlap_, sizes[2]);
    members->clear();
    for (int64_t y = rows_[row]; y < bottom; ++y) {
      for (int64_t x = columns_[column]; x < right; ++x) {
        members->push_back(((image * sizes[1] + y) * sizes[2] + x) * sizes[3]);
      }
    }
  }

  TensorShape images_;
  absl::Span<const int64> rows_;
  absl::Span<const int64> columns_;
  int64_t overlap_ = 0;
};

using WidePoolTypes = TypeList<double, int64>;

StatusOr<Tensor> WidenedInput(OpKernelContext* context, int index) {
  const Tensor& input = context->input(index);
  return ConvertedTo(context, input, DataTypeIsFloating(input.dtype()) ? DT_DOUBLE : DT_INT64);
}

// The first of equal ones. NaN is largest.
template <typename T>
int64_t LargestMember(const T* images, PoolRegions::Members members) {
  int64_t largest = members.front();
  for (const int64_t member : members) {
    if (images[member] > images[largest] || formula::IsNotANumber(images[member])) largest = member;
  }
  return largest;
}

template <typename T>
T MeanOfMembers(const T* images, PoolRegions::Members members) {
  auto sum = formula::Wrapping(T(0));
  for (const int64_t member : members) sum += formula::Wrapping(images[member]);
  return static_cast<T>(sum) / static_cast<T>(members.size());
}

template <bool kTakesLargest>
Status FractionalPool(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(
      const SymbolicShapes shapes,
      FractionalPoolShapes(context->op_kernel().node().attrs, context->input(0).shape()));
  TF_ASSIGN_OR_RETURN(Philox stream, StreamOfRegions(*context));
  TF_ASSIGN_OR_RETURN(const Tensor images, WidenedInput(context, 0));
  TF_ASSIGN_OR_RETURN(Tensor * rows, NewOutput(context, 1, shapes[1]));
  TF_ASSIGN_OR_RETURN(Tensor * columns, NewOutput(context, 2, shapes[2]));
  const auto draw = AttrOf(*context, "pseudo_random").b() ? OffsetRegions : ShuffleRegions;
  draw(images.dim_size(1), &stream, rows->values<int64>());
  draw(images.dim_size(2), &stream, columns->values<int64>());
  TF_ASSIGN_OR_RETURN(const PoolRegions regions,
                      PoolRegions::Of(*context, images.shape(), *rows, *columns));
  Tensor pooled;
  TF_RETURN_IF_ERROR(context->allocate_temp(images.dtype(), shapes[0].ToTensorShape(), &pooled));
  DispatchType<WidePoolTypes>(images.dtype(), [&]<typename T>() {
    const T* const in = images.data<T>();
    T* const out = pooled.data<T>();
    regions.ForEach([=](int64_t position, PoolRegions::Members members) {
      out[position] = kTakesLargest ? in[LargestMember(in, members)] : MeanOfMembers(in, members);
    });
  });
  return SetConvertedOutput(context, 0, pooled);
}

// The gradient and the boundaries are the last three inputs of both gradient ops.
StatusOr<PoolRegions> RegionsOfGradient(const OpKernelContext& context,
                                        const SymbolicShape& images) {
  const Tensor& gradient = context.input(context.num_inputs() - 3);
  const Tensor& rows = context.input(context.num_inputs() - 2);
  const Tensor& columns = context.input(context.num_inputs() - 1);
  TF_RETURN_IF_ERROR(
      FractionalPoolGradientShape(images, gradient.shape(), rows.shape(), columns.shape())
          .status());
  return PoolRegions::Of(context, images.ToTensorShape(), rows, columns);
}

// Integers are divided in double too, and only the sums are truncated.
Status FractionalAvgPoolGrad(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(const SymbolicShape shape,
                      IndexOperand(context->input(0)).AsShape("orig_input_tensor_shape"));
  Tensor sums;
  TF_RETURN_IF_ERROR(context->allocate_temp(DT_DOUBLE, shape.ToTensorShape(), &sums));
  TF_ASSIGN_OR_RETURN(const PoolRegions regions, RegionsOfGradient(*context, shape));
  TF_ASSIGN_OR_RETURN(const Tensor gradient, ConvertedTo(context, context->input(1), DT_DOUBLE));
  const absl::Span<double> out = sums.values<double>();
  std::ranges::fill(out, 0);
  regions.ForEach([&](int64_t position, PoolRegions::Members members) {
    const double share = gradient.data<double>()[position] / static_cast<double>(members.size());
    for (const int64_t member : members) out[member] += share;
  });
  return SetConvertedOutput(context, 0, sums);
}

Status FractionalMaxPoolGrad(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(const Tensor images, WidenedInput(context, 0));
  TF_ASSIGN_OR_RETURN(const Tensor gradient, WidenedInput(context, 2));
  TF_ASSIGN_OR_RETURN(const PoolRegions regions, RegionsOfGradient(*context, images.shape()));
  TF_RETURN_IF_ERROR(
      SymbolicShape(context->input(1).shape()).Expect("orig_output", gradient.shape().dim_sizes()));
  Tensor sums;
  TF_RETURN_IF_ERROR(context->allocate_temp(images.dtype(), images.shape(), &sums));
  DispatchType<WidePoolTypes>(images.dtype(), [&]<typename T>() {
    const absl::Span<T> out = sums.values<T>();
    std::ranges::fill(out, 0);
    regions.ForEach([&](int64_t position, PoolRegions::Members members) {
      T& sum = out[LargestMember(images.data<T>(), members)];
      sum =
          static_cast<T>(formula::Wrapping(sum) + formula::Wrapping(gradient.data<T>()[position]));
    });
  });
  return SetConvertedOutput(context, 0, sums);
}

REGISTER_CPU_FUNCTION(FractionalPool</*kTakesLargest=*/false>, "FractionalAvgPool");
REGISTER_CPU_FUNCTION(FractionalPool</*kTakesLargest=*/true>, "FractionalMaxPool");
REGISTER_CPU_FUNCTION(FractionalAvgPoolGrad, "FractionalAvgPoolGrad");
REGISTER_CPU_FUNCTION(FractionalMaxPoolGrad, "FractionalMaxPoolGrad");

}  // namespace
}  // namespace graphrun
