#include "kernels/cpu/elementwise.h"

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "kernels/cpu/float16_arrays.h"
#include "runtime/core/parallel.h"
#include "runtime/registry/common_shape_fns.h"

namespace graphrun {
namespace {

// A short row would not repay a call of the inner loop. Several are then joined into one stretch,
// for which the inputs that are broadcast are written out in buffers of this size.
constexpr int64_t kStagingBytes = 4096;

// The longest rows worth joining: where an input repeats a whole row, which is staged once, and
// where one repeats an element along each row, which is staged every time.
constexpr int64_t kLongestTiledRow = 128;
constexpr int64_t kLongestSpreadRow = 7;
constexpr int64_t kSpreadCopies = kLongestSpreadRow + 1;

// One dimension of the output, and the bytes between its indices in each input: 0 if broadcast.
struct Axis {
  int64_t size = 1;
  std::array<int64_t, kMaxElementwiseInputs> strides = {};
};

// The innermost comes first.
using Axes = absl::InlinedVector<Axis, 6>;

// Drops the dimensions of size 1 and merges neighbours that each input broadcasts alike.
Axes Collapse(absl::Span<const ElementwiseInput> inputs, DimsView output) {
  std::array<int64_t, kMaxElementwiseInputs> dense_strides;
  for (size_t i = 0; i < inputs.size(); ++i) {
    dense_strides[i] = DataTypeSize(inputs[i].tensor->dtype());
  }
  Axes axes;
  for (size_t from_end = 1; from_end <= output.size(); ++from_end) {
    Axis axis{output[output.size() - from_end]};
    if (axis.size == 1) continue;
    bool merges = !axes.empty();
    for (size_t i = 0; i < inputs.size(); ++i) {
      const DimsView dims = inputs[i].dims;
      const bool is_broadcast = from_end > dims.size() || dims[dims.size() - from_end] == 1;
      if (!is_broadcast) {
        axis.strides[i] = dense_strides[i];
        dense_strides[i] *= axis.size;
      }
      merges = merges && is_broadcast == (axes.back().strides[i] == 0);
    }
    if (merges) {
      axes.back().size *= axis.size;
    } else {
      axes.push_back(axis);
    }
  }
  return axes;
}

// How many rows one stretch may span.
int64_t RowsPerStretch(absl::Span<const ElementwiseInput> inputs, const Axis& columns) {
  int64_t widest = 1;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const DataType dtype = inputs[i].tensor->dtype();
    const int64_t longest = columns.strides[i] == 0 ? kLongestSpreadRow : kLongestTiledRow;
    if (columns.size > longest || !DataTypeCanUseMemcpy(dtype)) return 1;
    widest = std::max<int64_t>(widest, DataTypeSize(dtype));
  }
  return kStagingBytes / (widest * columns.size);
}

// Writes `copies` copies of a row.
void RepeatRow(const std::byte* row, int64_t row_bytes, int64_t copies, std::byte* out) {
  std::memcpy(out, row, row_bytes);
  const int64_t total = row_bytes * copies;
  for (int64_t done = row_bytes; done < total; done *= 2) {
    std::memcpy(out + done, out, std::min(done, total - done));
  }
}

// Writes `copies` copies of each of `count` elements. It always writes kSpreadCopies, which takes a
// few vector stores and no branch, and lets the next element overwrite the surplus.
template <size_t kBytes>
void SpreadElements(const std::byte* in, int64_t count, int64_t copies, std::byte* out) {
  for (int64_t i = 0; i < count; ++i, out += copies * kBytes) {
    std::byte element[kBytes];
    std::memcpy(element, in + i * kBytes, kBytes);
#pragma GCC unroll 8
    for (int64_t j = 0; j < kSpreadCopies; ++j) std::memcpy(out + j * kBytes, element, kBytes);
  }
}

void Spread(const std::byte* in, int64_t element_bytes, int64_t count, int64_t copies,
            std::byte* out) {
  if (element_bytes == 1) return SpreadElements<1>(in, count, copies, out);
  if (element_bytes == 2) return SpreadElements<2>(in, count, copies, out);
  if (element_bytes == 4) return SpreadElements<4>(in, count, copies, out);
  if (element_bytes == 8) return SpreadElements<8>(in, count, copies, out);
  SpreadElements<sizeof(complex128)>(in, count, copies, out);
}

// Makes the elements that one input has for several rows consecutive.
class Stage {
 public:
  // The elements start at `first`. One stride may be 0, but not both.
  const void* Rows(const std::byte* first, int64_t column_stride, int64_t row_stride,
                   int64_t columns, int64_t rows) {
    if (column_stride != 0 && row_stride != 0) return first;
    if (first == source_ && rows <= rows_) return buffer_;
    if (row_stride == 0) {
      RepeatRow(first, columns * column_stride, rows, buffer_);
    } else {
      Spread(first, row_stride, rows, columns, buffer_);
    }
    source_ = first;
    rows_ = rows;
    return buffer_;
  }

 private:
  const std::byte* source_ = nullptr;
  int64_t rows_ = 0;
  alignas(64) std::byte buffer_[kStagingBytes + kSpreadCopies * sizeof(complex128)];
};

// Covers the output's elements [begin, end), where there are at least two axes.
void WalkRows(absl::Span<const ElementwiseInput> inputs, const Axes& axes, Tensor* output,
              int64_t begin, int64_t end, StretchLoop loop) {
  const int64_t columns = axes[0].size;
  const int64_t rows_per_stretch = RowsPerStretch(inputs, axes[0]);
  const int64_t output_bytes = DataTypeSize(output->dtype());
  std::array<Stage, kMaxElementwiseInputs> stages;

  Dims index(axes.size());
  int64_t rest = begin;
  for (size_t axis = 0; axis < axes.size(); ++axis) {
    index[axis] = rest % axes[axis].size;
    rest /= axes[axis].size;
  }

  Stretch stretch;
  for (int64_t position = begin; position < end; position += stretch.size) {
    int64_t rows = 1;
    if (rows_per_stretch > 1 && index[0] == 0 && end - position >= columns) {
      rows = std::min({rows_per_stretch, axes[1].size - index[1], (end - position) / columns});
    }
    stretch.size = std::min(rows * columns - index[0], end - position);
    stretch.destination = static_cast<std::byte*>(output->data()) + position * output_bytes;
    for (size_t i = 0; i < inputs.size(); ++i) {
      const auto* first = static_cast<const std::byte*>(inputs[i].tensor->data());
      for (size_t axis = 0; axis < axes.size(); ++axis)
        first += index[axis] * axes[axis].strides[i];
      const int64_t column_stride = axes[0].strides[i];
      const int64_t row_stride = axes[1].strides[i];
      stretch.repeats[i] = column_stride == 0 && (rows == 1 || row_stride == 0);
      stretch.inputs[i] = rows == 1 || stretch.repeats[i]
                              ? first
                              : stages[i].Rows(first, column_stride, row_stride, columns, rows);
    }
    loop(stretch);

    index[0] = 0;
    index[1] += rows;
    for (size_t axis = 1; axis + 1 < axes.size() && index[axis] == axes[axis].size; ++axis) {
      index[axis] = 0;
      ++index[axis + 1];
    }
  }
}

// Covers the output's elements [begin, end), where each input has all elements or one.
void WalkFlat(absl::Span<const ElementwiseInput> inputs, Tensor* output, int64_t begin, int64_t end,
              StretchLoop loop) {
  const auto at_begin = [begin](const Tensor& tensor) {
    if (begin == 0) return tensor.data();
    return static_cast<void*>(static_cast<std::byte*>(tensor.data()) +
                              begin * DataTypeSize(tensor.dtype()));
  };
  Stretch stretch;
  stretch.size = end - begin;
  stretch.destination = at_begin(*output);
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Tensor& input = *inputs[i].tensor;
    stretch.repeats[i] = input.NumElements() != output->NumElements();
    stretch.inputs[i] = stretch.repeats[i] ? input.data() : at_begin(input);
  }
  loop(stretch);
}

}  // namespace

void ForEachStretch(absl::Span<const ElementwiseInput> inputs, Tensor* output,
                    double cycles_per_element, StretchLoop loop) {
  if (inputs.size() > kMaxElementwiseInputs) ThrowLogicError("too many element-wise inputs");
  const int64_t count = output->NumElements();
  if (count == 0) return;  // The strides of an empty tensor may overflow, in bytes.
  const bool is_flat = std::all_of(inputs.begin(), inputs.end(), [count](const auto& input) {
    return input.tensor->NumElements() == count || input.tensor->NumElements() == 1;
  });
  if (is_flat) {
    ParallelFor(count, cycles_per_element,
                [&](int64_t begin, int64_t end) { WalkFlat(inputs, output, begin, end, loop); });
  } else {
    const Axes axes = Collapse(inputs, output->shape().dim_sizes());
    ParallelFor(count, cycles_per_element, [&](int64_t begin, int64_t end) {
      WalkRows(inputs, axes, output, begin, end, loop);
    });
  }
}

Status ComputeElementwise(OpKernelContext* context, double cycles_per_element, StretchLoop loop) {
  absl::InlinedVector<ElementwiseInput, kMaxElementwiseInputs> inputs;
  absl::InlinedVector<int, kMaxElementwiseInputs> indices;
  const TensorShape* shape = &context->input(0).shape();
  TensorShape broadcast;
  for (int i = 0; i < context->num_inputs(); ++i) {
    const Tensor& input = context->input(i);
    inputs.emplace_back(input);
    indices.push_back(i);
    if (shape->dims() == 0) {
      shape = &input.shape();
    } else if (i > 0 && input.dims() > 0 && input.shape() != *shape) {
      TF_ASSIGN_OR_RETURN(const Dims dims,
                          BroadcastDims(shape->dim_sizes(), input.shape().dim_sizes()));
      broadcast = TensorShape(dims);
      shape = &broadcast;
    }
  }
  Tensor* output = nullptr;
  TF_RETURN_IF_ERROR(context->forward_input_or_allocate_output(indices, 0, *shape, &output));
  ForEachStretch(inputs, output, cycles_per_element, loop);
  return OkStatus();
}

void RunStretchViaFloat(DataType dtype, int inputs, bool is_predicate, const Stretch& stretch,
                        StretchLoop loop) {
  constexpr int64_t kBlock = 1024;
  alignas(64) float values[kMaxElementwiseInputs][kBlock];
  Stretch wide = stretch;
  float* results = nullptr;  // In the place of an input that does not repeat.
  for (int i = 0; i < inputs; ++i) {
    wide.inputs[i] = values[i];
    if (stretch.repeats[i]) {
      WidenArray(dtype, stretch.inputs[i], values[i], 1);
    } else {
      results = values[i];
    }
  }
  for (int64_t start = 0; start < stretch.size; start += kBlock) {
    wide.size = std::min(kBlock, stretch.size - start);
    for (int i = 0; i < inputs; ++i) {
      if (stretch.repeats[i]) continue;
      WidenArray(dtype, stretch.input<uint16>(i).data + start, values[i], wide.size);
    }
    wide.destination = is_predicate ? static_cast<void*>(stretch.output<bool>() + start) : results;
    loop(wide);
    if (!is_predicate) NarrowArray(dtype, results, stretch.output<uint16>() + start, wide.size);
  }
}

Dims DimsAlongAxis(const TensorShape& shape, int axis) {
  Dims dims(shape.dims() - axis, 1);
  dims[0] = shape.dim_size(axis);
  return dims;
}

}  // namespace graphrun
