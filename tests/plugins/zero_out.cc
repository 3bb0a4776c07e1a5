// A custom op written as for TensorFlow: it keeps one element of a vector and zeroes the rest.
#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/framework/register_types.h"
#include "tensorflow/core/framework/shape_inference.h"

using namespace tensorflow;  // NOLINT(google-build-using-namespace)

REGISTER_OP("ZeroOut")
    .Attr("T: realnumbertype = DT_INT32")
    .Attr("preserve_index: int = 0")
    .Input("to_zero: T")
    .Output("zeroed: T")
    .SetShapeFn([](::tensorflow::shape_inference::InferenceContext* c) {
      ::tensorflow::shape_inference::ShapeHandle vector;
      TF_RETURN_IF_ERROR(c->WithRank(c->input(0), 1, &vector));
      c->set_output(0, vector);
      return Status::OK();
    })
    .Doc(R"doc(
Zeroes all but one element of a vector.

preserve_index: The element to keep.
)doc");

template <typename T>
class ZeroOutOp : public OpKernel {
 public:
  explicit ZeroOutOp(OpKernelConstruction* context) : OpKernel(context) {
    OP_REQUIRES_OK(context, context->GetAttr("preserve_index", &kept_));
    OP_REQUIRES(context, kept_ >= 0,
                errors::InvalidArgument("preserve_index cannot be negative, found ", kept_));
  }

  void Compute(OpKernelContext* context) override {
    const Tensor& to_zero = context->input(0);
    OP_REQUIRES(
        context, TensorShapeUtils::IsVector(to_zero.shape()),
        errors::InvalidArgument("expected a vector, found ", to_zero.shape().DebugString()));
    auto input = to_zero.flat<T>();
    OP_REQUIRES(context, kept_ < input.dimension(0),
                errors::InvalidArgument("preserve_index ", kept_, " is past the last element"));

    Tensor* zeroed = nullptr;
    OP_REQUIRES_OK(context, context->allocate_output(0, to_zero.shape(), &zeroed));
    auto output = zeroed->template flat<T>();
    for (int i = 0; i < input.size(); ++i) output(i) = i == kept_ ? input(i) : T(0);
  }

 private:
  int kept_ = 0;
};

#define REGISTER_ZERO_OUT(type)                                                         \
  REGISTER_KERNEL_BUILDER(Name("ZeroOut").Device(DEVICE_CPU).TypeConstraint<type>("T"), \
                          ZeroOutOp<type>)
TF_CALL_REAL_NUMBER_TYPES(REGISTER_ZERO_OUT);
#undef REGISTER_ZERO_OUT
