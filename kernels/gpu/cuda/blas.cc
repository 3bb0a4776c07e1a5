#include "kernels/gpu/cuda/blas.h"

#include <cublasLt.h>

#include <bit>

#include "kernels/gpu/cuda/shared_library.h"
#include "runtime/core/memory_space.h"

#define CUBLAS_FUNCTION(function) \
  GRAPHRUN_FUNCTION_IN(StrCat("libcublasLt.so.", CUBLAS_VER_MAJOR), function)
#define CALL_CUBLAS(function, ...) CheckBlas(CUBLAS_FUNCTION(function)(__VA_ARGS__), #function)

namespace graphrun::gpu {
namespace {

constexpr uint64_t kMaxProductWorkspaceBytes = uint64_t{32} << 20;
constexpr size_t kMaxPreparedProducts = 4096;

void CheckBlas(cublasStatus_t status, const char* function) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw StatusError(errors::Make(
      status == CUBLAS_STATUS_ALLOC_FAILED ? StatusCode::kResourceExhausted : StatusCode::kInternal,
      {function, ": ", CUBLAS_FUNCTION(cublasLtGetStatusString)(status)}));
}

DataType OperandType(const Gemm& g) { return g.has_bfloat16_operands ? DT_BFLOAT16 : g.dtype; }

cudaDataType LibraryType(DataType dtype) {
  return dtype == DT_DOUBLE ? CUDA_R_64F : dtype == DT_FLOAT ? CUDA_R_32F : CUDA_R_16BF;
}

// In bytes, of every matrix in a batch. The library takes 256 for granted unless it is told less.
uint32_t AlignmentOf(const void* data, int64_t stride, DataType dtype) {
  constexpr uint64_t kMost = 256;
  const auto stride_bytes = static_cast<uint64_t>(stride * DataTypeSize(dtype));
  return 1U << std::countr_zero(reinterpret_cast<uintptr_t>(data) | stride_bytes | kMost);
}

// Of A, B, the addend and the result.
std::array<uint32_t, 4> AlignmentsOf(const Gemm& g) {
  const int64_t steps = g.count > 1 ? 1 : 0;
  return {AlignmentOf(g.a.data, steps * g.a.stride, OperandType(g)),
          AlignmentOf(g.b.data, steps * g.b.stride, OperandType(g)),
          AlignmentOf(g.addend != nullptr ? g.addend : g.c, steps * g.c_stride, g.dtype),
          AlignmentOf(g.c, steps * g.c_stride, g.dtype)};
}

using MatrixLayout = std::shared_ptr<cublasLtMatrixLayoutOpaque_t>;

// `rows` and `columns` are those that the product sees.
MatrixLayout LayoutOf(const Gemm::Operand& matrix, DataType dtype, int rows, int columns,
                      int32_t count) {
  if (matrix.is_transposed) std::swap(rows, columns);
  cublasLtMatrixLayout_t layout = nullptr;
  CALL_CUBLAS(cublasLtMatrixLayoutCreate, &layout, LibraryType(dtype), rows, columns,
              matrix.leading);
  MatrixLayout owner(layout, CUBLAS_FUNCTION(cublasLtMatrixLayoutDestroy));
  if (count == 1) return owner;
  CALL_CUBLAS(cublasLtMatrixLayoutSetAttribute, layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, &count,
              sizeof(count));
  CALL_CUBLAS(cublasLtMatrixLayoutSetAttribute, layout, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET,
              &matrix.stride, sizeof(matrix.stride));
  return owner;
}

}  // namespace

// The descriptors of one product, and the algorithm for it.
class Blas::Prepared {
 public:
  Prepared(cublasLtHandle_t handle, const Gemm& g)
      : a_(LayoutOf(g.a, OperandType(g), g.m, g.k, g.count)),
        b_(LayoutOf(g.b, OperandType(g), g.k, g.n, g.count)),
        c_(LayoutOf({g.c, false, g.c_leading, g.c_stride}, g.dtype, g.m, g.n, g.count)) {
    const bool rounds = g.may_use_tf32 && !g.has_bfloat16_operands;
    const cublasComputeType_t arithmetic = g.dtype == DT_DOUBLE ? CUBLAS_COMPUTE_64F
                                           : rounds             ? CUBLAS_COMPUTE_32F_FAST_TF32
                                                                : CUBLAS_COMPUTE_32F;
    cublasLtMatmulDesc_t product = nullptr;
    CALL_CUBLAS(cublasLtMatmulDescCreate, &product, arithmetic, LibraryType(g.dtype));
    product_.reset(product, CUBLAS_FUNCTION(cublasLtMatmulDescDestroy));
    Set(CUBLASLT_MATMUL_DESC_TRANSA, g.a.is_transposed ? CUBLAS_OP_T : CUBLAS_OP_N);
    Set(CUBLASLT_MATMUL_DESC_TRANSB, g.b.is_transposed ? CUBLAS_OP_T : CUBLAS_OP_N);
    if (g.bias != nullptr) {
      Set(CUBLASLT_MATMUL_DESC_EPILOGUE, CUBLASLT_EPILOGUE_BIAS);
      Set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, g.bias);
    }
    ChooseAlgorithm(handle, AlignmentsOf(g));
  }

  size_t workspace_bytes() const { return choice_.workspaceSize; }

  template <typename T>
  void Run(cublasLtHandle_t handle, const Gemm& g, void* workspace, cudaStream_t stream) {
    if (g.bias != nullptr) Set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, g.bias);
    const T one = 1;
    const T of_addend = g.addend != nullptr ? 1 : 0;  // With 0, what stands for it is not read.
    CALL_CUBLAS(cublasLtMatmul, handle, product_.get(), &one, g.a.data, a_.get(), g.b.data,
                b_.get(), &of_addend, g.addend != nullptr ? g.addend : g.c, c_.get(), g.c, c_.get(),
                &choice_.algo, workspace, workspace_bytes(), stream);
  }

 private:
  template <typename T>
  void Set(cublasLtMatmulDescAttributes_t attribute, T value) {
    CALL_CUBLAS(cublasLtMatmulDescSetAttribute, product_.get(), attribute, &value, sizeof(T));
  }

  void ChooseAlgorithm(cublasLtHandle_t handle, const std::array<uint32_t, 4>& alignments) {
    cublasLtMatmulPreference_t wishes = nullptr;
    CALL_CUBLAS(cublasLtMatmulPreferenceCreate, &wishes);
    const std::shared_ptr<cublasLtMatmulPreferenceOpaque_t> owner(
        wishes, CUBLAS_FUNCTION(cublasLtMatmulPreferenceDestroy));
    const auto wish = [wishes](cublasLtMatmulPreferenceAttributes_t attribute, auto value) {
      CALL_CUBLAS(cublasLtMatmulPreferenceSetAttribute, wishes, attribute, &value, sizeof(value));
    };
    wish(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, kMaxProductWorkspaceBytes);
    wish(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, alignments[0]);
    wish(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, alignments[1]);
    wish(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, alignments[2]);
    wish(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES, alignments[3]);
    int found = 0;
    CALL_CUBLAS(cublasLtMatmulAlgoGetHeuristic, handle, product_.get(), a_.get(), b_.get(),
                c_.get(), c_.get(), wishes, 1, &choice_, &found);
    if (found == 0)
      throw StatusError(errors::Unimplemented("cuBLASLt has no algorithm for this product"));
  }

  MatrixLayout a_;
  MatrixLayout b_;
  MatrixLayout c_;
  std::shared_ptr<cublasLtMatmulDescOpaque_t> product_;
  cublasLtMatmulHeuristicResult_t choice_{};
};

Blas::Blas(Gpu* gpu) : gpu_(gpu) {
  const auto destroy = CUBLAS_FUNCTION(cublasLtDestroy);
  cublasLtHandle_t handle = nullptr;
  CALL_CUBLAS(cublasLtCreate, &handle);
  handle_.reset(handle, destroy);
}

void Blas::Multiply(const Gemm& g) {
  if (prepared_.size() > kMaxPreparedProducts) prepared_.clear();  // Shapes that keep changing.
  const auto [a, b, addend, c] = AlignmentsOf(g);
  const Key key = {g.dtype,
                   OperandType(g),
                   g.m,
                   g.n,
                   g.k,
                   g.count,
                   g.a.is_transposed,
                   g.a.leading,
                   g.a.stride,
                   g.b.is_transposed,
                   g.b.leading,
                   g.b.stride,
                   g.c_leading,
                   g.c_stride,
                   g.bias != nullptr,
                   g.may_use_tf32,
                   a,
                   b,
                   addend,
                   c};
  std::shared_ptr<Prepared>& prepared = prepared_[key];
  if (prepared == nullptr) prepared = std::make_shared<Prepared>(handle_.get(), g);
  Tensor workspace =
      OrThrow(AllocateIn(gpu_, DT_UINT8, {static_cast<int64_t>(prepared->workspace_bytes())}));
  const auto run = g.dtype == DT_FLOAT ? &Prepared::Run<float> : &Prepared::Run<double>;
  std::invoke(run, *prepared, handle_.get(), g, workspace.data(),
              static_cast<cudaStream_t>(gpu_->stream()));
}

}  // namespace graphrun::gpu
