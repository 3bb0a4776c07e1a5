#include "kernels/cpu/onednn.h"

#include <dlfcn.h>

#include <array>
#include <dnnl.hpp>
#include <limits>

#include "runtime/core/free_list.h"

namespace graphrun::onednn {

namespace {

using Desc = dnnl::memory::desc;
using Sizes = dnnl::memory::dims;
using Tag = dnnl::memory::format_tag;
constexpr auto kFloat = dnnl::memory::data_type::f32;

// Keeps oneDNN to the calling thread while it lives, and must surround each call that plans or runs
// anything. Where oneDNN is built on OpenMP, it cuts its work up for the team that it asks for, and
// leaves some undone, or hangs, if it gets a smaller one.
class ScopedNoTeam {
 public:
  ScopedNoTeam() : previous_(Functions().get_count != nullptr ? Functions().get_count() : 1) {
    if (previous_ != 1) Functions().set_count(1);
  }
  ScopedNoTeam(const ScopedNoTeam&) = delete;
  ScopedNoTeam& operator=(const ScopedNoTeam&) = delete;
  ~ScopedNoTeam() {
    if (previous_ != 1) Functions().set_count(previous_);
  }

 private:
  // Those of the OpenMP library that oneDNN has brought. The count is the calling thread's own.
  struct TeamFunctions {
    int (*get_count)() = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "omp_get_max_threads"));
    void (*set_count)(int) = reinterpret_cast<void (*)(int)>(dlsym(RTLD_DEFAULT,
                                                                   "omp_set_num_threads"));
  };

  static const TeamFunctions& Functions() {
    static const TeamFunctions functions;
    return functions;
  }

  int previous_;
};

const dnnl::engine& Engine() {
  static const auto* const engine = new dnnl::engine(dnnl::engine::kind::cpu, 0);
  return *engine;
}

// Work on a CPU stream is finished when the call returns.
dnnl::stream& Stream() {
  static thread_local dnnl::stream stream(Engine());
  return stream;
}

// oneDNN always names dimensions in the order NCHW, whatever their order in memory.
Desc ImageDesc(DimsView sizes) {
  const Dims named = ToChannelsFirst(sizes);
  return {Sizes(named.begin(), named.end()), kFloat, sizes.size() == 4 ? Tag::nhwc : Tag::ndhwc};
}

Sizes PerAxis(const WindowShape& shape, int64_t WindowAxis::*field, int64_t offset = 0) {
  Sizes sizes;
  for (const WindowAxis& axis : shape.AllAxes()) sizes.push_back(axis.*field + offset);
  return sizes;
}

// [groups, outputs, inputs, taps...], less the groups where there is only one.
Sizes FilterSizes(const WindowShape& shape) {
  Sizes sizes = PerAxis(shape, &WindowAxis::taps);
  sizes.insert(sizes.begin(),
               {shape.out_channels / shape.groups, shape.in_channels / shape.groups});
  if (shape.groups > 1) sizes.insert(sizes.begin(), shape.groups);
  return sizes;
}

Desc UnpackedFilterDesc(const WindowShape& shape) {
  Tag tag = shape.groups > 1 ? Tag::hwigo : Tag::hwio;
  if (shape.planes) tag = shape.groups > 1 ? Tag::dhwigo : Tag::dhwio;
  return {FilterSizes(shape), kFloat, tag};
}

void Reorder(const Desc& from_desc, const void* from_data, const Desc& to_desc, void* to_data) {
  const ScopedNoTeam no_team;
  dnnl::memory from(from_desc, Engine(), const_cast<void*>(from_data));
  dnnl::memory to(to_desc, Engine(), to_data);
  dnnl::reorder(from, to).execute(Stream(), from, to);
}

// Concurrent runs cannot share a scratchpad, so each brings its own.
dnnl::primitive_attr AttrWithUserScratchpad() {
  dnnl::primitive_attr attr;
  attr.set_scratchpad_mode(dnnl::scratchpad_mode::user);
  return attr;
}

// Version 3 dropped the descriptors that version 2 makes primitive descriptors from.
template <typename Kind, typename... Args>
typename Kind::primitive_desc Describe(const dnnl::primitive_attr& attr, const Args&... args) {
#if DNNL_VERSION_MAJOR >= 3
  return typename Kind::primitive_desc(Engine(), args..., attr);
#else
  return typename Kind::primitive_desc(typename Kind::desc(args...), attr, Engine());
#endif
}

// Version 3 also moved the attributes of a backward primitive to the end.
template <typename Kind, typename... Args>
typename Kind::primitive_desc DescribeBackward(
    const dnnl::convolution_forward::primitive_desc& forward, const Args&... args) {
#if DNNL_VERSION_MAJOR >= 3
  return typename Kind::primitive_desc(Engine(), args..., forward, AttrWithUserScratchpad());
#else
  return typename Kind::primitive_desc(typename Kind::desc(args...), AttrWithUserScratchpad(),
                                       Engine(), forward);
#endif
}

dnnl::primitive_desc DescribeConvolution(const WindowShape& shape, Result result) {
  const Desc input = ImageDesc(shape.InputDims());
  const Desc output = ImageDesc(shape.OutputDims());
  const Desc filter(FilterSizes(shape), kFloat, Tag::any);
  const Sizes strides = PerAxis(shape, &WindowAxis::stride);
  const Sizes gaps = PerAxis(shape, &WindowAxis::dilation, -1);
  const Sizes before = PerAxis(shape, &WindowAxis::pad_before);
  const Sizes after = PerAxis(shape, &WindowAxis::pad_after);
  constexpr auto kDirect = dnnl::algorithm::convolution_direct;

  const bool is_forward = result == Result::kOutput;
  const auto forward = Describe<dnnl::convolution_forward>(
      AttrWithUserScratchpad(),
      is_forward ? dnnl::prop_kind::forward_inference : dnnl::prop_kind::forward_training, kDirect,
      input, filter, output, strides, gaps, before, after);
  if (is_forward) return forward;
  if (result == Result::kInputGradient) {
    return DescribeBackward<dnnl::convolution_backward_data>(forward, kDirect, input, filter,
                                                             output, strides, gaps, before, after);
  }
  return DescribeBackward<dnnl::convolution_backward_weights>(forward, kDirect, input, filter,
                                                              output, strides, gaps, before, after);
}

// oneDNN's numbers for the arguments of Convolution::Run, in their order.
using ArgumentNumbers = std::array<int, 4>;

ArgumentNumbers ArgumentsFor(Result result) {
  if (result == Result::kOutput) {
    return {DNNL_ARG_SRC, DNNL_ARG_WEIGHTS, DNNL_ARG_DST, DNNL_ARG_SCRATCHPAD};
  }
  if (result == Result::kInputGradient) {
    return {DNNL_ARG_DIFF_DST, DNNL_ARG_WEIGHTS, DNNL_ARG_DIFF_SRC, DNNL_ARG_SCRATCHPAD};
  }
  return {DNNL_ARG_SRC, DNNL_ARG_DIFF_DST, DNNL_ARG_DIFF_WEIGHTS, DNNL_ARG_SCRATCHPAD};
}

}  // namespace

class Convolution::Primitive {
 public:
  Primitive(const WindowShape& shape, Result result)
      : desc_(DescribeConvolution(shape, result)),
        primitive_(desc_),
        arguments_(ArgumentsFor(result)),
        filter_(result == Result::kFilterGradient ? desc_.diff_weights_desc()
                                                  : desc_.weights_desc()),
        scratchpad_bytes_(static_cast<int64_t>(desc_.scratchpad_desc().get_size())) {}

  const Desc& filter() const { return filter_; }
  int64_t scratchpad_bytes() const { return scratchpad_bytes_; }

  void Execute(const std::array<const void*, 4>& data) const {
    const size_t count = scratchpad_bytes_ > 0 ? data.size() : data.size() - 1;
    std::unique_ptr<Bindings> bindings = idle_bindings_.Take();
    for (size_t i = 0; i < count; ++i) {
      if (i == bindings->memories.size()) {
        bindings->memories.emplace_back(DescOf(arguments_[i]), Engine(), nullptr);
        bindings->arguments.push_back({arguments_[i], bindings->memories.back().get()});
      }
      bindings->memories[i].set_data_handle(const_cast<void*>(data[i]));
    }
    dnnl::error::wrap_c_api(
        dnnl_primitive_execute(primitive_.get(), Stream().get(), static_cast<int>(count),
                               bindings->arguments.data()),
        "oneDNN could not run a primitive");
    idle_bindings_.GiveBack(std::move(bindings));
  }

 private:
  // Creating these takes longer than a small primitive runs, so they are kept and pointed anew.
  struct Bindings {
    std::vector<dnnl::memory> memories;
    std::vector<dnnl_exec_arg_t> arguments;
  };

  Desc DescOf(int argument) const { return desc_.query_md(dnnl::query::exec_arg_md, argument); }

  dnnl::primitive_desc desc_;
  dnnl::primitive primitive_;
  ArgumentNumbers arguments_;
  Desc filter_;
  int64_t scratchpad_bytes_;
  mutable FreeList<Bindings> idle_bindings_;
};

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

Convolution::Convolution(const WindowShape& shape, Result result) : shape_(shape) {
  const ScopedNoTeam no_team;
  primitive_ = std::make_shared<Primitive>(shape, result);
}

Fingerprint Convolution::FilterLayout() const {
  Fingerprint layout;
  const auto add = [&layout](DimsView values) {
    layout = layout.With(std::ssize(values));
    for (const int64_t value : values) layout = layout.With(value);
  };
  const Desc& filter = primitive_->filter();
  add(FilterSizes(shape_));
#if DNNL_VERSION_MAJOR >= 3
  add(filter.get_strides());
  add(filter.get_inner_blks());
  add(filter.get_inner_idxs());
#else
  const dnnl_blocking_desc_t& blocking = filter.data.format_desc.blocking;
  add(DimsView(blocking.strides, filter.data.ndims));
  add(DimsView(blocking.inner_blks, blocking.inner_nblks));
  add(DimsView(blocking.inner_idxs, blocking.inner_nblks));
#endif
  return layout.With(FilterBytes());
}

int64_t Convolution::FilterBytes() const {
  return static_cast<int64_t>(primitive_->filter().get_size());
}

void Convolution::PackFilter(const float* filter, void* packed) const {
  Reorder(UnpackedFilterDesc(shape_), filter, primitive_->filter(), packed);
}

void Convolution::UnpackFilter(const void* packed, float* filter) const {
  Reorder(primitive_->filter(), packed, UnpackedFilterDesc(shape_), filter);
}

int64_t Convolution::ScratchpadBytes() const { return primitive_->scratchpad_bytes(); }

void Convolution::Run(const void* first, const void* second, void* result, void* scratchpad) const {
  const ScopedNoTeam no_team;
  primitive_->Execute({first, second, result, scratchpad});
}

void Gemm(int64_t rows, int64_t depth, int64_t columns, GemmOperand a, GemmOperand b, float* c,
          int64_t c_row_stride) {
  const ScopedNoTeam no_team;
  dnnl::error::wrap_c_api(
      dnnl_sgemm(a.is_transposed ? 'T' : 'N', b.is_transposed ? 'T' : 'N', rows, columns, depth, 1,
                 a.data, a.row_stride, b.data, b.row_stride, 0, c, c_row_stride),
      "oneDNN could not multiply two matrices");
}

}  // namespace graphrun::onednn
