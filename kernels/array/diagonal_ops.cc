// Kernels that copy diagonals between matrices and their packed form, or keep a band of them.
#include "kernels/cpu/strided_copy.h"
#include "kernels/elements.h"
#include "kernels/function_kernel.h"
#include "kernels/outputs.h"
#include "ops/array/diagonal_shapes.h"

namespace graphrun {
namespace {

class DiagonalKernel : public OpKernel {
 public:
  explicit DiagonalKernel(OpKernelConstruction* context) : OpKernel(context) {
    if (!type_string().ends_with("V3")) return;
    const std::string& align = node().attrs.at("align").s();
    right_aligns_upper_ = align.starts_with("RIGHT");
    right_aligns_lower_ = align.ends_with("RIGHT");
  }

 protected:
  enum class Direction { kPack, kUnpack };

  // The first versions lack these inputs, and mean the main diagonal and zero.

  StatusOr<DiagonalBand> Band(OpKernelContext* context, int input) const {
    if (num_inputs() <= input) return DiagonalBand();
    TF_ASSIGN_OR_RETURN(const auto band, DiagonalBand::Read(context->input(input)));
    return *band;
  }

  StatusOr<const void*> Padding(OpKernelContext* context, int input) const {
    if (num_inputs() <= input) return nullptr;
    TF_RETURN_IF_ERROR(SymbolicShape(context->input(input).shape()).Expect("padding_value", {}));
    return context->input(input).data();
  }

  void CopyBand(const DiagonalBand& band, Direction direction, const Tensor& from,
                Tensor* to) const {
    const Tensor& matrices = direction == Direction::kPack ? from : *to;
    if (from.NumElements() == 0 || to->NumElements() == 0) return;
    const int64_t batch = CountElements(matrices, 0, matrices.dims() - 2);
    const int64_t rows = SizeFromEnd(matrices.shape(), 2);
    const int64_t columns = SizeFromEnd(matrices.shape(), 1);
    const int64_t longest = band.Length(rows, columns);
    for (int64_t d = std::max(band.lower, 1 - rows); d <= std::min(band.upper, columns - 1); ++d) {
      const int64_t length = DiagonalBand{d, d}.Length(rows, columns);
      const bool is_right_aligned = d > 0 ? right_aligns_upper_ : right_aligns_lower_;
      StridedView packed({batch, band.count() * longest});
      packed.Slice(1, (band.upper - d) * longest + (is_right_aligned ? longest - length : 0),
                   length);
      StridedView diagonal({batch, rows, columns});
      diagonal.Slice(1, std::max<int64_t>(-d, 0), length)
          .Slice(2, std::max<int64_t>(d, 0), length)
          .Diagonal(1, 2);
      if (direction == Direction::kPack) {
        StridedCopy(from, diagonal, to, packed);
      } else {
        StridedCopy(from, packed, to, diagonal);
      }
    }
  }

 private:
  bool right_aligns_upper_ = false;
  bool right_aligns_lower_ = false;
};

class MatrixDiagOp final : public DiagonalKernel {
 public:
  using DiagonalKernel::DiagonalKernel;

  void Compute(OpKernelContext* context) override {
    const Tensor& diagonal = context->input(0);
    OP_REQUIRES_VALUE(const DiagonalBand band, context, Band(context, 1));
    OP_REQUIRES_VALUE(const void* padding, context, Padding(context, 4));
    OP_REQUIRES_VALUE(const SymbolicShape shape, context,
                      num_inputs() == 1 ? MatrixDiagShape(diagonal.shape())
                                        : MatrixDiagShape(diagonal.shape(), band, context->input(2),
                                                          context->input(3)));
    OP_REQUIRES_VALUE(Tensor * output, context, NewFilledOutput(context, 0, shape, padding));
    CopyBand(band, Direction::kUnpack, diagonal, output);
  }
};

class MatrixDiagPartOp final : public DiagonalKernel {
 public:
  using DiagonalKernel::DiagonalKernel;

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES_VALUE(const DiagonalBand band, context, Band(context, 1));
    OP_REQUIRES_VALUE(const void* padding, context, Padding(context, 2));
    OP_REQUIRES_VALUE(const SymbolicShape shape, context,
                      MatrixDiagPartShape(context->input(0).shape(), band));
    OP_REQUIRES_VALUE(Tensor * output, context, NewFilledOutput(context, 0, shape, padding));
    CopyBand(band, Direction::kPack, context->input(0), output);
  }
};

class MatrixSetDiagOp final : public DiagonalKernel {
 public:
  using DiagonalKernel::DiagonalKernel;

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES_VALUE(const DiagonalBand band, context, Band(context, 2));
    OP_REQUIRES_OK(
        context,
        MatrixSetDiagShape(context->input(0).shape(), context->input(1).shape(), band).status());
    OP_REQUIRES_VALUE(Tensor * output, context, NewOutputFromInput(context, 0, 0));
    CopyBand(band, Direction::kUnpack, context->input(1), output);
  }
};

// How many diagonals to keep on one side of the main one, where a negative number means all.
StatusOr<int64_t> BandWidth(std::string_view name, const IndexOperand& width, int64_t limit) {
  TF_RETURN_IF_ERROR(width.ExpectScalar(name));
  if (width[0] > limit)
    return errors::InvalidArgument(name, " must be at most ", limit, ", found ", width[0]);
  return width[0] < 0 ? limit : width[0];
}

class MatrixBandPartOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    const Tensor& input = context->input(0);
    OP_REQUIRES_OK(context, ExpectMinRank("input", input.shape(), 2));
    const int64_t rows = SizeFromEnd(input.shape(), 2);
    const int64_t columns = SizeFromEnd(input.shape(), 1);
    OP_REQUIRES_VALUE(const int64_t lower, context,
                      BandWidth("num_lower", context->input(1), rows));
    OP_REQUIRES_VALUE(const int64_t upper, context,
                      BandWidth("num_upper", context->input(2), columns));
    OP_REQUIRES_VALUE(Tensor * output, context, NewFilledOutput(context, 0, input.shape()));
    for (int64_t start = 0; start < input.NumElements(); start += columns) {
      const int64_t row = start / columns % rows;
      const int64_t first = std::clamp<int64_t>(row - lower, 0, columns);
      CopyRun(input, start + first, output, start + first,
              std::min(row + upper + 1, columns) - first);
    }
  }
};

StridedView MainDiagonal(int64_t length) { return StridedView({length, length}).Diagonal(0, 1); }

Status Diag(OpKernelContext* context) {
  const Tensor& diagonal = context->input(0);
  TF_ASSIGN_OR_RETURN(const SymbolicShape shape, DiagShape(diagonal.shape()));
  TF_ASSIGN_OR_RETURN(Tensor * output, NewFilledOutput(context, 0, shape));
  CopyToView(diagonal, output, MainDiagonal(diagonal.NumElements()));
  return OkStatus();
}

Status DiagPart(OpKernelContext* context) {
  const Tensor& input = context->input(0);
  TF_ASSIGN_OR_RETURN(const SymbolicShape shape, DiagPartShape(input.shape()));
  return SetOutputToView(context, 0, shape, input,
                         MainDiagonal(shape.ToTensorShape().num_elements()));
}

REGISTER_CPU_FUNCTION(Diag, "Diag");
REGISTER_CPU_FUNCTION(DiagPart, "DiagPart");
REGISTER_KERNEL_BUILDER(Name("BatchMatrixDiag").Device(DEVICE_CPU), MatrixDiagOp);
REGISTER_KERNEL_BUILDER(Name("MatrixDiag").Device(DEVICE_CPU), MatrixDiagOp);
REGISTER_KERNEL_BUILDER(Name("MatrixDiagV2").Device(DEVICE_CPU), MatrixDiagOp);
REGISTER_KERNEL_BUILDER(Name("MatrixDiagV3").Device(DEVICE_CPU), MatrixDiagOp);
REGISTER_KERNEL_BUILDER(Name("BatchMatrixDiagPart").Device(DEVICE_CPU), MatrixDiagPartOp);
REGISTER_KERNEL_BUILDER(Name("MatrixDiagPart").Device(DEVICE_CPU), MatrixDiagPartOp);
REGISTER_KERNEL_BUILDER(Name("MatrixDiagPartV2").Device(DEVICE_CPU), MatrixDiagPartOp);
REGISTER_KERNEL_BUILDER(Name("MatrixDiagPartV3").Device(DEVICE_CPU), MatrixDiagPartOp);
REGISTER_KERNEL_BUILDER(Name("BatchMatrixSetDiag").Device(DEVICE_CPU), MatrixSetDiagOp);
REGISTER_KERNEL_BUILDER(Name("MatrixSetDiag").Device(DEVICE_CPU), MatrixSetDiagOp);
REGISTER_KERNEL_BUILDER(Name("MatrixSetDiagV2").Device(DEVICE_CPU), MatrixSetDiagOp);
REGISTER_KERNEL_BUILDER(Name("MatrixSetDiagV3").Device(DEVICE_CPU), MatrixSetDiagOp);
REGISTER_KERNEL_BUILDER(Name("BatchMatrixBandPart").Device(DEVICE_CPU), MatrixBandPartOp);
REGISTER_KERNEL_BUILDER(Name("MatrixBandPart").Device(DEVICE_CPU), MatrixBandPartOp);

}  // namespace
}  // namespace graphrun
