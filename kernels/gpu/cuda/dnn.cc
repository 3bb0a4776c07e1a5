#include "kernels/gpu/cuda/dnn.h"

#include <cudnn.h>

#include <algorithm>
#include <initializer_list>

#include "kernels/gpu/cuda/shared_library.h"
#include "runtime/core/memory_space.h"

#define CUDNN_FUNCTION(function) GRAPHRUN_FUNCTION_IN(StrCat("libcudnn.so.", CUDNN_MAJOR), function)
#define CALL_CUDNN(function, ...) CheckDnn(CUDNN_FUNCTION(function)(__VA_ARGS__), #function)

// A std::shared_ptr to a new object that cudnnCreate<Kind> makes.
#define NEW_CUDNN(Kind) \
  Create(CUDNN_FUNCTION(cudnnCreate##Kind), CUDNN_FUNCTION(cudnnDestroy##Kind), "cudnnCreate" #Kind)

namespace graphrun::gpu {
namespace {

constexpr size_t kMaxWorkspaceBytes = size_t{1} << 30;
constexpr size_t kMaxPrepared = 4096;

void CheckDnn(cudnnStatus_t status, const char* function) {
  if (status == CUDNN_STATUS_SUCCESS) return;
  const bool lacks_memory = status == CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED ||
                            status == CUDNN_STATUS_INTERNAL_ERROR_HOST_ALLOCATION_FAILED;
  throw StatusError(
      errors::Make(lacks_memory ? StatusCode::kResourceExhausted : StatusCode::kInternal,
                   {function, ": ", CUDNN_FUNCTION(cudnnGetErrorString)(status)}));
}

template <typename T>
std::shared_ptr<T> Create(cudnnStatus_t (*create)(T**), cudnnStatus_t (*destroy)(T*),
                          const char* name) {
  T* object = nullptr;
  CheckDnn(create(&object), name);
  return {object, destroy};
}

}  // namespace

// The descriptors of one convolution, and the algorithm for it.
class Dnn::Prepared {
 public:
  Prepared(cudnnHandle_t handle, const Convolution& c) : result_(c.result) {
    const auto& [rows, columns] = c.axes;
    CALL_CUDNN(cudnnSetTensor4dDescriptor, x_.get(), CUDNN_TENSOR_NHWC, CUDNN_DATA_FLOAT, c.batch,
               c.in_channels, rows.input, columns.input);
    CALL_CUDNN(cudnnSetTensor4dDescriptor, y_.get(), CUDNN_TENSOR_NHWC, CUDNN_DATA_FLOAT, c.batch,
               c.out_channels, rows.output, columns.output);
    CALL_CUDNN(cudnnSetFilter4dDescriptor, w_.get(), CUDNN_DATA_FLOAT, CUDNN_TENSOR_NHWC,
               c.out_channels, c.in_channels / c.groups, rows.taps, columns.taps);
    CALL_CUDNN(cudnnSetConvolution2dDescriptor, window_.get(), rows.padding, columns.padding,
               rows.stride, columns.stride, rows.dilation, columns.dilation,
               CUDNN_CROSS_CORRELATION, CUDNN_DATA_FLOAT);
    CALL_CUDNN(cudnnSetConvolutionGroupCount, window_.get(), c.groups);
    // Unlike cuBLAS, cuDNN uses TF32 by default.
    CALL_CUDNN(cudnnSetConvolutionMathType, window_.get(),
               c.may_use_tf32 ? CUDNN_DEFAULT_MATH : CUDNN_FMA_MATH);
    ChooseAlgorithm(handle);
  }

  size_t workspace_bytes() const { return workspace_bytes_; }

  void Run(cudnnHandle_t handle, float* x, float* w, float* y, void* workspace) const {
    const float one = 1;
    const float zero = 0;  // With that, the result need not hold numbers.
    switch (result_) {
      case Convolution::Result::kOutput:
        return CALL_CUDNN(cudnnConvolutionForward, handle, &one, x_.get(), x, w_.get(), w,
                          window_.get(), static_cast<cudnnConvolutionFwdAlgo_t>(algorithm_),
                          workspace, workspace_bytes_, &zero, y_.get(), y);
      case Convolution::Result::kInputGradient:
        return CALL_CUDNN(cudnnConvolutionBackwardData, handle, &one, w_.get(), w, y_.get(), y,
                          window_.get(), static_cast<cudnnConvolutionBwdDataAlgo_t>(algorithm_),
                          workspace, workspace_bytes_, &zero, x_.get(), x);
      case Convolution::Result::kFilterGradient:
        return CALL_CUDNN(cudnnConvolutionBackwardFilter, handle, &one, x_.get(), x, y_.get(), y,
                          window_.get(), static_cast<cudnnConvolutionBwdFilterAlgo_t>(algorithm_),
                          workspace, workspace_bytes_, &zero, w_.get(), w);
    }
  }

 private:
  // The FFT and Winograd algorithms are left out: they lose digits, and spread a NaN over a tile.
  void ChooseAlgorithm(cudnnHandle_t handle) {
    switch (result_) {
      case Convolution::Result::kOutput:
        return Choose<cudnnConvolutionFwdAlgoPerf_t>(
            CUDNN_FUNCTION(cudnnGetConvolutionForwardAlgorithm_v7),
            CUDNN_FUNCTION(cudnnGetConvolutionForwardWorkspaceSize),
            {CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM,
             CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM, CUDNN_CONVOLUTION_FWD_ALGO_GEMM},
            handle, x_.get(), w_.get(), window_.get(), y_.get());
      case Convolution::Result::kInputGradient:
        return Choose<cudnnConvolutionBwdDataAlgoPerf_t>(
            CUDNN_FUNCTION(cudnnGetConvolutionBackwardDataAlgorithm_v7),
            CUDNN_FUNCTION(cudnnGetConvolutionBackwardDataWorkspaceSize),
            {CUDNN_CONVOLUTION_BWD_DATA_ALGO_0, CUDNN_CONVOLUTION_BWD_DATA_ALGO_1}, handle,
            w_.get(), y_.get(), window_.get(), x_.get());
      case Convolution::Result::kFilterGradient:
        return Choose<cudnnConvolutionBwdFilterAlgoPerf_t>(
            CUDNN_FUNCTION(cudnnGetConvolutionBackwardFilterAlgorithm_v7),
            CUDNN_FUNCTION(cudnnGetConvolutionBackwardFilterWorkspaceSize),
            {CUDNN_CONVOLUTION_BWD_FILTER_ALGO_0, CUDNN_CONVOLUTION_BWD_FILTER_ALGO_1,
             CUDNN_CONVOLUTION_BWD_FILTER_ALGO_3},
            handle, x_.get(), y_.get(), window_.get(), w_.get());
    }
  }

  // Takes the allowed algorithm that cuDNN's heuristics rank first. `rank` and `measure` both begin
  // with `arguments`.
  template <typename Ranked, typename Rank, typename Measure, typename... Arguments>
  void Choose(Rank rank, Measure measure, std::initializer_list<int> allowed,
              Arguments... arguments) {
    constexpr int kMaxCandidates = 16;
    Ranked candidates[kMaxCandidates];
    int count = 0;
    CheckDnn(rank(arguments..., kMaxCandidates, &count, candidates), "cuDNN's heuristics");
    for (const Ranked& candidate : absl::MakeConstSpan(candidates, count)) {
      algorithm_ = candidate.algo;
      if (candidate.status == CUDNN_STATUS_SUCCESS && std::ranges::count(allowed, algorithm_) > 0 &&
          measure(arguments..., candidate.algo, &workspace_bytes_) == CUDNN_STATUS_SUCCESS &&
          workspace_bytes_ <= kMaxWorkspaceBytes) {
        return;
      }
    }
    throw StatusError(errors::Unimplemented("cuDNN has no algorithm for this convolution"));
  }

  Convolution::Result result_;
  std::shared_ptr<cudnnTensorStruct> x_ = NEW_CUDNN(TensorDescriptor);
  std::shared_ptr<cudnnTensorStruct> y_ = NEW_CUDNN(TensorDescriptor);
  std::shared_ptr<cudnnFilterStruct> w_ = NEW_CUDNN(FilterDescriptor);
  std::shared_ptr<cudnnConvolutionStruct> window_ = NEW_CUDNN(ConvolutionDescriptor);
  int algorithm_ = 0;
  size_t workspace_bytes_ = 0;
};

Dnn::Dnn(Gpu* gpu) : gpu_(gpu), handle_(NEW_CUDNN()) {}

void Dnn::Convolve(const Convolution& convolution, float* input, float* filter, float* output) {
  if (prepared_.size() > kMaxPrepared) prepared_.clear();  // Shapes that keep changing.
  std::shared_ptr<const Prepared>& prepared = prepared_[convolution];
  if (prepared == nullptr) {
    prepared = std::make_shared<Prepared>(handle_.get(), convolution);
  }
  const Tensor workspace =
      OrThrow(AllocateIn(gpu_, DT_UINT8, {static_cast<int64_t>(prepared->workspace_bytes())}));
  CALL_CUDNN(cudnnSetStream, handle_.get(), static_cast<cudaStream_t>(gpu_->stream()));
  prepared->Run(handle_.get(), input, filter, output, workspace.data());
}

}  // namespace graphrun::gpu
