#include "kernels/cpu/onednn.h"

#include <dnnl.h>

#include <algorithm>
#include <array>
#include <limits>
#include <new>
#include <vector>

#include "kernels/cpu/onednn_library.h"
#include "runtime/core/free_list.h"
#include "runtime/core/parallel.h"

// Calls a function of oneDNN that returns a status, and throws if that is a failure.
#define GRAPHRUN_CALL_ONEDNN(function, ...) Check(#function, GRAPHRUN_ONEDNN(function)(__VA_ARGS__))

namespace graphrun::onednn {
namespace {

void Check(const char* function, dnnl_status_t status) {
  if (status == dnnl_success) return;
  if (status == dnnl_out_of_memory) throw std::bad_alloc();
  throw StatusError(errors::Internal(function, " failed with status ", static_cast<int>(status)));
}

#if DNNL_VERSION_MAJOR >= 3
using Layout = dnnl_memory_desc;
#else
using Layout = dnnl_memory_desc_t;
#endif
using Description = std::shared_ptr<dnnl_primitive_desc>;

dnnl_engine_t Engine() {
  static dnnl_engine* const engine = [] {
    dnnl_engine_t made = nullptr;
    GRAPHRUN_CALL_ONEDNN(dnnl_engine_create, &made, dnnl_cpu, 0);
    return made;
  }();
  return engine;
}

// Work on a CPU stream is finished when the call returns.
dnnl_stream_t Stream() {
  static thread_local const std::shared_ptr<dnnl_stream> stream = [] {
    dnnl_stream_t made = nullptr;
    GRAPHRUN_CALL_ONEDNN(dnnl_stream_create, &made, Engine(), dnnl_stream_default_flags);
    return std::shared_ptr<dnnl_stream>(made, GRAPHRUN_ONEDNN(dnnl_stream_destroy));
  }();
  return stream.get();
}

// Concurrent runs cannot share a scratchpad, so each brings its own.
const_dnnl_primitive_attr_t AttrWithUserScratchpad() {
  static const dnnl_primitive_attr* const attr = [] {
    dnnl_primitive_attr_t made = nullptr;
    GRAPHRUN_CALL_ONEDNN(dnnl_primitive_attr_create, &made);
    GRAPHRUN_CALL_ONEDNN(dnnl_primitive_attr_set_scratchpad_mode, made, dnnl_scratchpad_mode_user);
    return made;
  }();
  return attr;
}

std::shared_ptr<const Layout> LayoutOf(DimsView sizes, dnnl_format_tag_t tag) {
  const auto rank = static_cast<int>(sizes.size());
  dnnl_dims_t dims = {};
  std::ranges::copy(sizes, dims);
#if DNNL_VERSION_MAJOR >= 3
  Layout* layout = nullptr;
  GRAPHRUN_CALL_ONEDNN(dnnl_memory_desc_create_with_tag, &layout, rank, dims, dnnl_f32, tag);
  return {layout, GRAPHRUN_ONEDNN(dnnl_memory_desc_destroy)};
#else
  auto layout = std::make_shared<Layout>();
  GRAPHRUN_CALL_ONEDNN(dnnl_memory_desc_init_by_tag, layout.get(), rank, dims, dnnl_f32, tag);
  return layout;
#endif
}

// Some positions along the first axis, which start at a block. They stay where they are in memory.
std::shared_ptr<const Layout> SliceOf(const Layout* whole, DimsView sizes, Interval positions) {
  dnnl_dims_t dims = {};
  std::ranges::copy(sizes, dims);
  dims[0] = positions.size();
  const dnnl_dims_t offsets = {positions.begin};
#if DNNL_VERSION_MAJOR >= 3
  Layout* layout = nullptr;
  GRAPHRUN_CALL_ONEDNN(dnnl_memory_desc_create_submemory, &layout, whole, dims, offsets);
  return {layout, GRAPHRUN_ONEDNN(dnnl_memory_desc_destroy)};
#else
  auto layout = std::make_shared<Layout>();
  GRAPHRUN_CALL_ONEDNN(dnnl_memory_desc_init_submemory, layout.get(), whole, dims, offsets);
  return layout;
#endif
}

int64_t BytesOf(const Layout* layout) {
  return static_cast<int64_t>(GRAPHRUN_ONEDNN(dnnl_memory_desc_get_size)(layout));
}

// The strides of a layout, and the sizes and the axes of its inner blocks.
std::array<DimsView, 3> BlockingOf(const Layout* layout, size_t rank) {
#if DNNL_VERSION_MAJOR >= 3
  const auto query = [layout](dnnl_query_t what, size_t count) {
    const dnnl_dims_t* values = nullptr;
    GRAPHRUN_CALL_ONEDNN(dnnl_memory_desc_query, layout, what, &values);
    return DimsView(*values, count);
  };
  int blocks = 0;
  GRAPHRUN_CALL_ONEDNN(dnnl_memory_desc_query, layout, dnnl_query_inner_nblks_s32, &blocks);
  return {query(dnnl_query_strides, rank), query(dnnl_query_inner_blks, blocks),
          query(dnnl_query_inner_idxs, blocks)};
#else
  const dnnl_blocking_desc_t& blocking = layout->format_desc.blocking;
  return {DimsView(blocking.strides, rank), DimsView(blocking.inner_blks, blocking.inner_nblks),
          DimsView(blocking.inner_idxs, blocking.inner_nblks)};
#endif
}

// oneDNN always names dimensions in the order NCHW, whatever their order in memory.
std::shared_ptr<const Layout> ImageLayout(DimsView sizes) {
  return LayoutOf(ToChannelsFirst(sizes), sizes.size() == 4 ? dnnl_nhwc : dnnl_ndhwc);
}

Dims PerAxis(const WindowShape& shape, int64_t WindowAxis::*field, int64_t offset = 0) {
  Dims sizes;
  for (const WindowAxis& axis : shape.AllAxes()) sizes.push_back(axis.*field + offset);
  return sizes;
}

// [groups, outputs, inputs, taps...], less the groups where there is only one.
Dims FilterSizes(const WindowShape& shape) {
  Dims sizes = PerAxis(shape, &WindowAxis::taps);
  sizes.insert(sizes.begin(),
               {shape.out_channels / shape.groups, shape.in_channels / shape.groups});
  if (shape.groups > 1) sizes.insert(sizes.begin(), shape.groups);
  return sizes;
}

std::shared_ptr<const Layout> UnpackedFilterLayout(const WindowShape& shape) {
  dnnl_format_tag_t tag = shape.groups > 1 ? dnnl_hwigo : dnnl_hwio;
  if (shape.planes) tag = shape.groups > 1 ? dnnl_dhwigo : dnnl_dhwio;
  return LayoutOf(FilterSizes(shape), tag);
}

// A gradient is described with the help of the `forward` convolution.
Description Describe(const WindowShape& shape, Result result, const dnnl_primitive_desc* forward,
                     dnnl_prop_kind_t purpose = dnnl_forward_inference) {
  const auto input = ImageLayout(shape.InputDims());
  const auto output = ImageLayout(shape.OutputDims());
  const auto filter = LayoutOf(FilterSizes(shape), dnnl_format_tag_any);
  const Dims strides = PerAxis(shape, &WindowAxis::stride);
  const Dims gaps = PerAxis(shape, &WindowAxis::dilation, -1);
  const Dims before = PerAxis(shape, &WindowAxis::pad_before);
  const Dims after = PerAxis(shape, &WindowAxis::pad_after);
  constexpr auto kDirect = dnnl_convolution_direct;
  dnnl_primitive_desc_t made = nullptr;
#if DNNL_VERSION_MAJOR >= 3
  if (result == Result::kOutput) {
    GRAPHRUN_CALL_ONEDNN(dnnl_convolution_forward_primitive_desc_create, &made, Engine(), purpose,
                         kDirect, input.get(), filter.get(), nullptr, output.get(), strides.data(),
                         gaps.data(), before.data(), after.data(), AttrWithUserScratchpad());
  } else if (result == Result::kInputGradient) {
    GRAPHRUN_CALL_ONEDNN(dnnl_convolution_backward_data_primitive_desc_create, &made, Engine(),
                         kDirect, input.get(), filter.get(), output.get(), strides.data(),
                         gaps.data(), before.data(), after.data(), forward,
                         AttrWithUserScratchpad());
  } else {
    GRAPHRUN_CALL_ONEDNN(dnnl_convolution_backward_weights_primitive_desc_create, &made, Engine(),
                         kDirect, input.get(), filter.get(), nullptr, output.get(), strides.data(),
                         gaps.data(), before.data(), after.data(), forward,
                         AttrWithUserScratchpad());
  }
#else
  dnnl_convolution_desc_t op;
  if (result == Result::kOutput) {
    GRAPHRUN_CALL_ONEDNN(dnnl_dilated_convolution_forward_desc_init, &op, purpose, kDirect,
                         input.get(), filter.get(), nullptr, output.get(), strides.data(),
                         gaps.data(), before.data(), after.data());
  } else if (result == Result::kInputGradient) {
    GRAPHRUN_CALL_ONEDNN(dnnl_dilated_convolution_backward_data_desc_init, &op, kDirect,
                         input.get(), filter.get(), output.get(), strides.data(), gaps.data(),
                         before.data(), after.data());
  } else {
    GRAPHRUN_CALL_ONEDNN(dnnl_dilated_convolution_backward_weights_desc_init, &op, kDirect,
                         input.get(), filter.get(), nullptr, output.get(), strides.data(),
                         gaps.data(), before.data(), after.data());
  }
  GRAPHRUN_CALL_ONEDNN(dnnl_primitive_desc_create, &made, &op, AttrWithUserScratchpad(), Engine(),
                       forward);
#endif
  return {made, GRAPHRUN_ONEDNN(dnnl_primitive_desc_destroy)};
}

}  // namespace

class Primitive {
 public:
  // `arguments` are oneDNN's numbers for those that Execute is given, in its order.
  Primitive(Description description, std::vector<int> arguments)
      : description_(std::move(description)), arguments_(std::move(arguments)) {
    dnnl_primitive_t made = nullptr;
    GRAPHRUN_CALL_ONEDNN(dnnl_primitive_create, &made, description_.get());
    primitive_.reset(made, GRAPHRUN_ONEDNN(dnnl_primitive_destroy));
    std::erase_if(arguments_, [this](int argument) {
      return argument == DNNL_ARG_SCRATCHPAD && BytesOf(layout(argument)) == 0;
    });
  }

  const Layout* layout(int argument) const {
    return GRAPHRUN_ONEDNN(dnnl_primitive_desc_query_md)(description_.get(), dnnl_query_exec_arg_md,
                                                         argument);
  }

  void Execute(std::initializer_list<const void*> data) const {
    std::unique_ptr<Bindings> bindings = idle_bindings_.Take();
    for (size_t i = 0; i < arguments_.size(); ++i) {
      if (i == bindings->memories.size()) {
        dnnl_memory_t made = nullptr;
        GRAPHRUN_CALL_ONEDNN(dnnl_memory_create, &made, layout(arguments_[i]), Engine(),
                             DNNL_MEMORY_NONE);
        bindings->memories.emplace_back(made, GRAPHRUN_ONEDNN(dnnl_memory_destroy));
        bindings->arguments.push_back({arguments_[i], made});
      }
      GRAPHRUN_CALL_ONEDNN(dnnl_memory_set_data_handle, bindings->memories[i].get(),
                           const_cast<void*>(data.begin()[i]));
    }
    GRAPHRUN_CALL_ONEDNN(dnnl_primitive_execute, primitive_.get(), Stream(),
                         static_cast<int>(arguments_.size()), bindings->arguments.data());
    idle_bindings_.GiveBack(std::move(bindings));
  }

 private:
  // Creating these takes longer than a small primitive runs, so they are kept and pointed anew.
  struct Bindings {
    std::vector<std::shared_ptr<dnnl_memory>> memories;
    std::vector<dnnl_exec_arg_t> arguments;
  };

  Description description_;
  std::shared_ptr<dnnl_primitive> primitive_;
  std::vector<int> arguments_;
  mutable FreeList<Bindings> idle_bindings_;
};

namespace {

void Reorder(const Layout* from_layout, const void* from, const Layout* to_layout, void* to) {
  const ScopedNoTeam no_team;
  dnnl_primitive_desc_t made = nullptr;
  GRAPHRUN_CALL_ONEDNN(dnnl_reorder_primitive_desc_create, &made, from_layout, Engine(), to_layout,
                       Engine(), nullptr);
  Primitive({made, GRAPHRUN_ONEDNN(dnnl_primitive_desc_destroy)}, {DNNL_ARG_FROM, DNNL_ARG_TO})
      .Execute({from, to});
}

std::vector<int> ArgumentsFor(Result result) {
  if (result == Result::kOutput) {
    return {DNNL_ARG_SRC, DNNL_ARG_WEIGHTS, DNNL_ARG_DST, DNNL_ARG_SCRATCHPAD};
  }
  if (result == Result::kInputGradient) {
    return {DNNL_ARG_DIFF_DST, DNNL_ARG_WEIGHTS, DNNL_ARG_DIFF_SRC, DNNL_ARG_SCRATCHPAD};
  }
  return {DNNL_ARG_SRC, DNNL_ARG_DIFF_DST, DNNL_ARG_DIFF_WEIGHTS, DNNL_ARG_SCRATCHPAD};
}

}  // namespace

bool Supports(const WindowShape& shape) {
  constexpr int64_t kMaxElements = std::numeric_limits<int32_t>::max() / sizeof(float);
  Dims padded_image = {std::max(shape.in_channels, shape.out_channels)};
  for (const WindowAxis& axis : shape.AllAxes()) {
    if (axis.stride > kMaxElements / 1024 || axis.dilation > kMaxElements / 1024) return false;
    padded_image.push_back(axis.pad_before + axis.input + axis.pad_after);
  }
  const auto fits = [](DimsView sizes) {
    const int64_t count = TensorShape(sizes).num_elements();
    return count > 0 && count <= kMaxElements;
  };
  return fits(shape.InputDims()) && fits(shape.OutputDims()) && fits(padded_image);
}

Convolution::Convolution(const WindowShape& shape, Result result)
    : shape_(shape),
      filter_argument_(result == Result::kFilterGradient ? DNNL_ARG_DIFF_WEIGHTS
                                                         : DNNL_ARG_WEIGHTS) {
  const ScopedNoTeam no_team;
  Description forward;
  if (result != Result::kOutput)
    forward = Describe(shape, Result::kOutput, nullptr, dnnl_forward_training);
  primitive_ =
      std::make_shared<Primitive>(Describe(shape, result, forward.get()), ArgumentsFor(result));
}

Fingerprint Convolution::FilterLayout() const {
  Fingerprint layout;
  const auto add = [&layout](DimsView values) {
    layout = layout.With(std::ssize(values));
    for (const int64_t value : values) layout = layout.With(value);
  };
  const Dims sizes = FilterSizes(shape_);
  add(sizes);
  std::ranges::for_each(BlockingOf(primitive_->layout(filter_argument_), sizes.size()), add);
  return layout.With(FilterBytes());
}

int64_t Convolution::FilterBytes() const { return BytesOf(primitive_->layout(filter_argument_)); }

void Convolution::PackFilter(const float* filter, void* packed, int64_t pieces,
                             int64_t piece) const {
  const Dims sizes = FilterSizes(shape_);
  const Layout* const layout = primitive_->layout(filter_argument_);
  const auto [strides, block_sizes, block_axes] = BlockingOf(layout, sizes.size());
  int64_t block = 1;
  for (size_t i = 0; i < block_axes.size(); ++i) block *= block_axes[i] == 0 ? block_sizes[i] : 1;
  // A layout with padding is written whole, since oneDNN does not promise to fill that of a slice.
  if (BytesOf(layout) != TensorShape(sizes).num_elements() * static_cast<int64_t>(sizeof(float))) {
    if (piece == 0) Reorder(UnpackedFilterLayout(shape_).get(), filter, layout, packed);
    return;
  }
  const Interval positions = PieceOf(sizes[0], pieces, piece, block);
  if (positions.size() <= 0) return;
  Reorder(SliceOf(UnpackedFilterLayout(shape_).get(), sizes, positions).get(), filter,
          SliceOf(layout, sizes, positions).get(), packed);
}

void Convolution::UnpackFilter(const void* packed, float* filter) const {
  Reorder(primitive_->layout(filter_argument_), packed, UnpackedFilterLayout(shape_).get(), filter);
}

int64_t Convolution::ScratchpadBytes() const {
  return BytesOf(primitive_->layout(DNNL_ARG_SCRATCHPAD));
}

void Convolution::Run(const void* first, const void* second, void* result, void* scratchpad) const {
  const ScopedNoTeam no_team;
  primitive_->Execute({first, second, result, scratchpad});
}

void Gemm(int64_t rows, int64_t depth, int64_t columns, GemmOperand a, GemmOperand b, float* c,
          int64_t c_row_stride) {
  const ScopedNoTeam no_team;
  GRAPHRUN_CALL_ONEDNN(dnnl_sgemm, a.is_transposed ? 'T' : 'N', b.is_transposed ? 'T' : 'N', rows,
                       columns, depth, 1, a.data, a.row_stride, b.data, b.row_stride, 0, c,
                       c_row_stride);
}

}  // namespace graphrun::onednn
