// The CPU kernel of _ReducedGather. Its table's rows are encoded as those of a reduced product.
#include <atomic>

#include "absl/algorithm/container.h"
#include "kernels/cpu/reduced_product.h"
#include "kernels/fused_kernel.h"
#include "kernels/lazy_weights.h"
#include "runtime/core/parallel.h"

namespace graphrun {
namespace {

class ReducedGatherOp final : public FusedKernel {
 public:
  explicit ReducedGatherOp(OpKernelConstruction* context)
      : FusedKernel(context),
        weights_(context->attrs().at("weights").tensor()),
        width_(weights_.shape().dim_size(1)),
        format_{
            .is_int8 = context->attrs().at("precision").i() == static_cast<int>(Precision::kInt8),
            .is_native = true},
        table_(EnvironmentOf(context).weights,
               weights_.id().With("rows").With(context->attrs().at("precision").i())) {}

 private:
  // Words, or the floats themselves if int8 cannot hold them. A table of masks has infinities.
  StatusOr<Tensor> MakeTable() const {
    const int64_t words = format_.RowWords(width_);
    TF_ASSIGN_OR_RETURN(Tensor table,
                        Tensor::Allocate(DT_INT32, {weights_.shape().dim_size(0), words}));
    std::atomic<bool> fits = true;
    TF_RETURN_IF_ERROR(weights_.ForEachPiece(width_, [&](int64_t first, const Tensor& piece) {
      float* const encoded = static_cast<float*>(table.data()) + first / width_ * words;
      const auto encode = [&](int64_t begin, int64_t end) {
        for (int64_t row = begin; row < end; ++row) {
          const float* const values = piece.data<float>() + row * width_;
          if (!reduced::EncodeRow(format_, values, width_, encoded + row * words)) fits = false;
        }
      };
      ParallelFor(piece.NumElements() / width_, static_cast<double>(width_), encode);
    }));
    if (!fits) return weights_.Load();
    weights_.Discard();
    return table;
  }

  StatusOr<bool> TryCompute(OpKernelContext* context) override {
    const Dims indices = IntegerValues(context->input(0));
    const int64_t rows = weights_.shape().dim_size(0);
    if (absl::c_any_of(indices, [rows](int64_t index) { return index < 0 || index >= rows; })) {
      return false;
    }
    TF_ASSIGN_OR_RETURN(const Tensor* const table, table_.Get([this] { return MakeTable(); }));
    TensorShape shape = context->input(0).shape();
    shape.AddDim(width_);
    Tensor* output = nullptr;
    TF_RETURN_IF_ERROR(context->allocate_output(0, shape, &output));
    ParallelFor(std::ssize(indices), static_cast<double>(width_), [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        const float* const row =
            static_cast<float*>(table->data()) + indices[i] * table->dim_size(1);
        float* const to = output->data<float>() + i * width_;
        if (table->dtype() == DT_FLOAT) {
          std::copy_n(row, width_, to);
        } else {
          reduced::DecodeRow(format_, row, width_, to);
        }
      }
    });
    return true;
  }

  Constant weights_;
  int64_t width_;
  reduced::Format format_;  // Encoding and decoding need no dot products.
  LazyWeights table_;
};

REGISTER_KERNEL_BUILDER(Name("_ReducedGather").Device(DEVICE_CPU), ReducedGatherOp);

}  // namespace
}  // namespace graphrun
