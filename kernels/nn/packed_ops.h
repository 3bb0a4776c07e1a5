// The kernels of the packed ops, less the arithmetic, which is the device's.
//
// An `Engine` is constructed from the op's attrs and the KernelEnvironment. It sets output 0, and
// several threads may call it at once. `addend` is null or is input 1, and has the output's shape.
//
//   Status Run(OpKernelContext*, const WindowShape&, const Tensor& source, const Tensor* addend,
//              const TensorShape& output_shape);
#ifndef GRAPHRUN_KERNELS_NN_PACKED_OPS_H_
#define GRAPHRUN_KERNELS_NN_PACKED_OPS_H_

#include "kernels/cpu/pad.h"
#include "kernels/cpu/strided_copy.h"
#include "kernels/fused_kernel.h"
#include "kernels/plain_weights.h"
#include "ops/nn/packed_shapes.h"

namespace graphrun {

// An engine may skip the taps that lie in the padding. That is the same as multiplying zeros for
// finite weights only.
class PaddingRule {
 public:
  PaddingRule(const AttrMap& attrs, WeightCache* cache)
      : are_finite_(attrs.at("pads_with_zeros").b() ? PlainWeights(attrs).AreFinite(cache)
                                                    : nullptr) {}

  bool MaySkip() const { return are_finite_ == nullptr || *are_finite_->data<bool>(); }

 private:
  SharedTensor are_finite_;
};

template <typename Engine>
class PackedKernel : public FusedKernel {
 protected:
  explicit PackedKernel(OpKernelConstruction* context)
      : FusedKernel(context),
        has_addend_(context->attrs().at("num_addends").i() > 0),
        engine_(context->attrs(), EnvironmentOf(context)) {}

  bool TakesAddend(OpKernelContext* context, const TensorShape& output_shape) const {
    return !has_addend_ || context->input(1).shape() == output_shape;
  }

  StatusOr<bool> RunEngine(OpKernelContext* context, const WindowShape& shape, const Tensor& source,
                           const TensorShape& output_shape) {
    const Tensor* const addend = has_addend_ ? &context->input(1) : nullptr;
    TF_RETURN_IF_ERROR(engine_.Run(context, shape, source, addend, output_shape));
    return true;
  }

 private:
  bool has_addend_;
  Engine engine_;
};

// The engine gets the product as a convolution with one tap.
template <typename Engine>
class PackedContractionOp final : public PackedKernel<Engine> {
 public:
  explicit PackedContractionOp(OpKernelConstruction* context)
      : PackedKernel<Engine>(context), product_(context->attrs()) {}

 private:
  StatusOr<bool> TryCompute(OpKernelContext* context) override {
    const Tensor& input = context->input(0);
    const std::optional<Dims> sizes = product_.OutputSizes(input.shape().dim_sizes());
    if (!sizes) return false;
    const TensorShape output_shape(*sizes);
    TF_RETURN_IF_ERROR(output_shape.Validate());
    if (!this->TakesAddend(context, output_shape)) return false;
    const WindowShape shape = ProductAsConvolution(input.NumElements() / product_.depth(),
                                                   product_.depth(), product_.columns());
    if (product_.input_order().empty()) return this->RunEngine(context, shape, input, output_shape);

    Tensor rows;
    TF_RETURN_IF_ERROR(context->allocate_temp(DT_FLOAT, {input.NumElements()}, &rows));
    CopyFromView(input, StridedView(input.shape()).Permute(product_.input_order()), &rows);
    return this->RunEngine(context, shape, rows, output_shape);
  }

  PackedProductShape product_;
};

template <typename Engine>
class PackedConvolutionOp final : public PackedKernel<Engine> {
 public:
  explicit PackedConvolutionOp(OpKernelConstruction* context)
      : PackedConvolutionOp(context,
                            PaddingRule(context->attrs(), EnvironmentOf(context).weights)) {}

 private:
  // The rule comes first, since an engine may discard the weights as soon as it exists.
  PackedConvolutionOp(OpKernelConstruction* context, PaddingRule padding)
      : PackedKernel<Engine>(context),
        window_(context->attrs()),
        padding_(std::move(padding)),
        has_margins_(context->attrs().at("num_margins").i() > 0) {}

  StatusOr<bool> TryCompute(OpKernelContext* context) override {
    const Tensor& input = context->input(0);
    const int last = context->num_inputs() - 1;
    std::optional<WindowShape> shape =
        has_margins_ ? window_.Slide(input.shape().dim_sizes(), context->input(last - 1),
                                     context->input(last))
                     : window_.Slide(input.shape().dim_sizes());
    if (!shape) return false;
    const TensorShape output_shape(window_.OutputSizes(*shape));
    TF_RETURN_IF_ERROR(output_shape.Validate());
    if (!this->TakesAddend(context, output_shape)) return false;
    if (padding_.MaySkip() && !window_.is_sequence()) {
      return this->RunEngine(context, *shape, input, output_shape);
    }
    Tensor image = input.Reshaped(TensorShape(shape->InputDims()));
    if (!padding_.MaySkip()) TF_RETURN_IF_ERROR(SpellOutPadding(context, &*shape, &image));
    return this->RunEngine(context, *shape, image, output_shape);
  }

  static Status SpellOutPadding(OpKernelContext* context, WindowShape* shape, Tensor* image) {
    Dims before = {0};
    for (WindowAxis* axis :
         {shape->planes ? &*shape->planes : nullptr, &shape->axes[0], &shape->axes[1]}) {
      if (axis == nullptr) continue;
      before.push_back(axis->pad_before);
      axis->input += std::exchange(axis->pad_before, 0) + std::exchange(axis->pad_after, 0);
    }
    before.push_back(0);
    Tensor padded;
    TF_RETURN_IF_ERROR(context->allocate_temp(DT_FLOAT, TensorShape(shape->InputDims()), &padded));
    PadTensor(*image, before, nullptr, &padded);
    *image = std::move(padded);
    return OkStatus();
  }

  PackedWindow window_;
  PaddingRule padding_;
  bool has_margins_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_NN_PACKED_OPS_H_
