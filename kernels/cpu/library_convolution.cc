#include "kernels/cpu/library_convolution.h"

#include <algorithm>

#include "kernels/ceil_divide.h"
#include "kernels/cpu/sliding_window.h"
#include "kernels/cpu/vector_math.h"
#include "runtime/core/parallel.h"

namespace graphrun {
namespace {

int64_t AlignedBytes(int64_t bytes) {
  constexpr auto kAlignment = static_cast<int64_t>(Allocator::kAlignment);
  return CeilDivide(bytes, kAlignment) * kAlignment;
}

int WorkersForConvolution(const WindowShape& shape) {
  constexpr double kProductsPerCycle = 8;
  return WorkersFor(MultiplyAddsOf(shape) / kProductsPerCycle);
}

// Each part writes a whole filter, which only enough pixels repay, and which takes memory.
int WorkersForFilterGradient(const WindowShape& shape) {
  constexpr int64_t kMinPixels = 32;
  constexpr double kMaxWeightsOfAllWorkers = 1 << 25;
  const int64_t most =
      std::min(OutputPixels(shape) / kMinPixels,
               static_cast<int64_t>(kMaxWeightsOfAllWorkers / WorkPerPixel(shape)));
  return static_cast<int>(std::clamp<int64_t>(most, 1, WorkersForConvolution(shape)));
}

}  // namespace

PreparedParts::PreparedParts(const WindowShape& shape, onednn::Result result, int worker_count)
    : workers(worker_count),
      parts(DivideConvolution(
          shape, result == onednn::Result::kInputGradient ? Divided::kInput : Divided::kOutput,
          workers)) {
  for (const ConvolutionPart& part : parts) {
    const auto found = std::ranges::find(primitives, part.shape, &onednn::Convolution::shape);
    primitive_of_part.push_back(found - primitives.begin());
    if (found == primitives.end()) primitives.emplace_back(part.shape, result);
  }
  workers = static_cast<int>(std::min<int64_t>(workers, std::ssize(parts)));
}

Status PreparedParts::Run(int64_t extra_bytes, BufferPool* scratch,
                          absl::FunctionRef<void(size_t, char*, void*)> work) const {
  int64_t scratchpad_bytes = 0;
  for (const onednn::Convolution& primitive : primitives) {
    scratchpad_bytes = std::max(scratchpad_bytes, primitive.ScratchpadBytes());
  }
  const int64_t bytes = AlignedBytes(extra_bytes) + AlignedBytes(scratchpad_bytes);
  Tensor memory;
  TF_RETURN_IF_ERROR(scratch->AllocateTemporary(DT_UINT8, {workers, bytes}, &memory));
  RunTasks(std::ssize(parts), workers, [&](int64_t part, int worker) {
    char* const extra = static_cast<char*>(memory.data()) + worker * bytes;
    work(part, extra, extra + AlignedBytes(extra_bytes));
  });
  return OkStatus();
}

LibraryConvolution::LibraryConvolution(const WindowShape& shape, Direction direction)
    : direction_(direction),
      prepared_(shape,
                direction == Direction::kForward ? onednn::Result::kOutput
                                                 : onednn::Result::kInputGradient,
                WorkersForConvolution(shape)) {
  const std::vector<onednn::Convolution>& primitives = prepared_.primitives;
  for (const onednn::Convolution& primitive : primitives) {
    const Fingerprint layout = primitive.FilterLayout();
    const auto first = std::ranges::find(primitives, layout, &onednn::Convolution::FilterLayout);
    if (&*first != &primitive) {
      filter_offsets_.push_back(filter_offsets_[first - primitives.begin()]);
      continue;
    }
    filter_offsets_.push_back(packed_bytes_);
    packed_bytes_ += AlignedBytes(primitive.FilterBytes());
    layout_ = layout_.With(layout);
  }
}

void LibraryConvolution::Pack(const float* filter, void* packed) const {
  int64_t last_written = -1;
  for (size_t i = 0; i < filter_offsets_.size(); ++i) {
    if (filter_offsets_[i] <= last_written) continue;
    last_written = filter_offsets_[i];
    const onednn::Convolution& primitive = prepared_.primitives[i];
    const int workers = WorkersFor(static_cast<double>(primitive.FilterBytes()) / 2);
    RunTasks(workers, workers, [&](int64_t piece, int /*worker*/) {
      primitive.PackFilter(filter, static_cast<char*>(packed) + last_written, workers, piece);
    });
  }
}

Status LibraryConvolution::Run(const float* source, const void* packed_filter, float* result,
                               BufferPool* scratch) const {
  const bool is_forward = direction_ == Direction::kForward;
  return prepared_.Run(0, scratch, [&](size_t index, char* /*extra*/, void* scratchpad) {
    const ConvolutionPart& part = prepared_.parts[index];
    const size_t primitive = prepared_.primitive_of_part[index];
    prepared_.primitives[primitive].Run(
        source + (is_forward ? part.input_offset : part.output_offset),
        static_cast<const char*>(packed_filter) + filter_offsets_[primitive],
        result + (is_forward ? part.output_offset : part.input_offset), scratchpad);
  });
}

LibraryFilterGradient::LibraryFilterGradient(const WindowShape& shape)
    : weights_(static_cast<int64_t>(WorkPerPixel(shape))),
      prepared_(shape, onednn::Result::kFilterGradient, WorkersForFilterGradient(shape)) {}

Status LibraryFilterGradient::Run(const float* input, const float* output_gradient, float* result,
                                  BufferPool* scratch) const {
  // The first part's term goes straight to the result.
  const int64_t other_terms = std::ssize(prepared_.parts) - 1;
  Tensor terms;
  TF_RETURN_IF_ERROR(scratch->AllocateTemporary(DT_FLOAT, {other_terms, weights_}, &terms));
  int64_t packed_bytes = 0;
  for (const onednn::Convolution& primitive : prepared_.primitives) {
    packed_bytes = std::max(packed_bytes, primitive.FilterBytes());
  }
  const auto correlate = [&](size_t index, char* packed, void* scratchpad) {
    const ConvolutionPart& part = prepared_.parts[index];
    const onednn::Convolution& primitive = prepared_.primitives[prepared_.primitive_of_part[index]];
    primitive.Run(input + part.input_offset, output_gradient + part.output_offset, packed,
                  scratchpad);
    primitive.UnpackFilter(packed,
                           index == 0 ? result : terms.data<float>() + (index - 1) * weights_);
  };
  TF_RETURN_IF_ERROR(prepared_.Run(packed_bytes, scratch, correlate));
  ParallelFor(weights_, static_cast<double>(other_terms) / 2, [&](int64_t begin, int64_t end) {
    for (int64_t term = 0; term < other_terms; ++term) {
      vector_math::Add({result + begin}, {terms.data<float>() + term * weights_ + begin},
                       result + begin, end - begin);
    }
  });
  return OkStatus();
}

}  // namespace graphrun
