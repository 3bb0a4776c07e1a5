// Einsum as a batch of matrix products. Each operand loses its repeated labels to a diagonal and
// its private ones to a sum, and is then arranged as [batch, free, contracted].
#include "kernels/linalg/einsum_op.h"

#include "absl/algorithm/container.h"
#include "kernels/cpu/matrix_product.h"
#include "kernels/cpu/strided_copy.h"
#include "kernels/elements.h"
#include "kernels/outputs.h"
#include "kernels/via_float.h"
#include "runtime/core/parallel.h"

namespace graphrun {
namespace {

EinsumLabels Chain(std::initializer_list<EinsumLabels> lists) {
  EinsumLabels all;
  for (const EinsumLabels& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

// The view with one axis for each of `order`, on an array whose axes have `labels`.
StridedView Arrange(const EinsumAxes& axes, EinsumLabels labels, const EinsumLabels& order) {
  StridedView view(axes.ShapeOf(labels).ToTensorShape());
  const auto first_axis = [&](EinsumLabel label) {
    return static_cast<int>(absl::c_find(labels, label) - labels.begin());
  };
  for (int axis = view.rank() - 1; axis > 0; --axis) {
    if (const int first = first_axis(labels[axis]); first < axis) {
      view.Diagonal(first, axis);
      labels.erase(labels.begin() + axis);
    }
  }
  Dims permutation;
  for (const EinsumLabel label : order) permutation.push_back(first_axis(label));
  return view.Permute(permutation);
}

// One run of an equation on inputs that are not empty.
class Contraction {
 public:
  Contraction(OpKernelContext* context, const EinsumEngine& engine, EinsumAxes axes)
      : context_(context), engine_(engine), axes_(std::move(axes)) {
    DropBroadcastAxes();
    for (const EinsumLabel label :
         Chain({axes_.output, axes_.inputs.front(), axes_.inputs.back()})) {
      EinsumLabels& group = GroupOf(label);
      if (!absl::c_linear_search(group, label)) group.push_back(label);
    }
  }

  Status Run() const {
    const EinsumLabels order = Chain({batch_, free_[0], free_[1]});
    TF_ASSIGN_OR_RETURN(const Tensor result,
                        axes_.inputs.size() == 1 ? Operand(0, order) : Product());
    const TensorShape shape = axes_.ShapeOf(axes_.output).ToTensorShape();
    TF_RETURN_IF_ERROR(shape.Validate());
    if (order.size() == axes_.output.size()) {
      return SetOutputToView(context_, 0, shape, result, Arrange(axes_, order, axes_.output));
    }
    TF_ASSIGN_OR_RETURN(Tensor * output, NewFilledOutput(context_, 0, shape));
    CopyToView(result, output, Arrange(axes_, axes_.output, order));
    return OkStatus();
  }

 private:
  // An axis that would be broadcast is left to the other operand alone.
  void DropBroadcastAxes() {
    for (int i = 0; i < std::ssize(axes_.inputs); ++i) {
      const Tensor& input = context_->input(i);
      EinsumLabels& labels = axes_.inputs[i];
      for (int axis = input.dims() - 1; axis >= 0; --axis) {
        if (input.dim_size(axis) != axes_.sizes.at(labels[axis]))
          labels.erase(labels.begin() + axis);
      }
    }
  }

  EinsumLabels& GroupOf(EinsumLabel label) {
    const bool in_first = absl::c_linear_search(axes_.inputs[0], label);
    const bool in_second = axes_.inputs.size() > 1 && absl::c_linear_search(axes_.inputs[1], label);
    const bool in_output = absl::c_linear_search(axes_.output, label);
    if (in_first && in_second) return in_output ? batch_ : contracted_;
    return (in_output ? free_ : summed_)[in_first ? 0 : 1];
  }

  int64_t Count(const EinsumLabels& labels) const {
    return axes_.ShapeOf(labels).ToTensorShape().num_elements();
  }

  StridedView View(int input, const EinsumLabels& order) const {
    return Arrange(axes_, axes_.inputs[input], Chain({order, summed_[input]}));
  }

  StatusOr<Tensor> Operand(int input, const EinsumLabels& order) const {
    return engine_.sum_rows(context_, context_->input(input), View(input, order),
                            Count(summed_[input]), {Count(order)});
  }

  // Each operand is taken transposed if that saves copying it.
  StatusOr<Tensor> Product() const {
    const auto depth_first = [&](int i) { return Chain({batch_, contracted_, free_[i]}); };
    const auto depth_last = [&](int i) { return Chain({batch_, free_[i], contracted_}); };
    const MatMulAttrs attrs = {.transpose_a = View(0, depth_first(0)).IsContiguous(),
                               .transpose_b = View(1, depth_last(1)).IsContiguous()};
    TF_ASSIGN_OR_RETURN(const Tensor a,
                        Operand(0, attrs.transpose_a ? depth_first(0) : depth_last(0)));
    TF_ASSIGN_OR_RETURN(const Tensor b,
                        Operand(1, attrs.transpose_b ? depth_last(1) : depth_first(1)));
    const MatMulShape shape = {
        .rows = Count(free_[0]), .depth = Count(contracted_), .columns = Count(free_[1])};
    const int64_t products = Count(batch_);
    Tensor c;
    TF_RETURN_IF_ERROR(
        context_->allocate_temp(a.dtype(), {products, shape.rows, shape.columns}, &c));
    TF_RETURN_IF_ERROR(engine_.multiply(context_, attrs, shape, a, b, &c));
    return c;
  }

  OpKernelContext* context_;
  const EinsumEngine& engine_;
  EinsumAxes axes_;
  EinsumLabels batch_;       // In both inputs and the output.
  EinsumLabels contracted_;  // In both inputs only.
  EinsumLabels free_[2];     // In one input and the output.
  EinsumLabels summed_[2];   // In one input only.
};

Status MultiplyEachPair(OpKernelContext* /*context*/, const MatMulAttrs& attrs,
                        const MatMulShape& shape, const Tensor& a, const Tensor& b, Tensor* c) {
  const int64_t products = c->dim_size(0);
  const auto multiply = [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      MultiplyMatrices(c->dtype(), attrs, shape, ElementAt(a, i * shape.rows * shape.depth),
                       ElementAt(b, i * shape.depth * shape.columns),
                       ElementAt(*c, i * shape.rows * shape.columns));
    }
  };
  // Too few products to go round are each shared among the threads instead.
  if (products < ThreadCount()) {
    multiply(0, products);
  } else {
    ParallelFor(products, ProductCycles(shape), multiply);
  }
  return OkStatus();
}

class EinsumOp : public EinsumKernel {
 public:
  explicit EinsumOp(OpKernelConstruction* context)
      : EinsumKernel(context, {SumRowsOfView, MultiplyEachPair}) {}
};

REGISTER_CPU_KERNEL_WITH_FLOAT16("Einsum", RowSumTypes, EinsumOp);

}  // namespace

EinsumKernel::EinsumKernel(OpKernelConstruction* context, EinsumEngine engine)
    : OpKernel(context), engine_(engine) {
  OP_REQUIRES_VALUE(equation_, context,
                    EinsumEquation::Parse(node().attrs.at("equation").s(), num_inputs()));
}

void EinsumKernel::Compute(OpKernelContext* context) {
  SymbolicShapes shapes;
  bool is_empty = false;
  for (int i = 0; i < num_inputs(); ++i) {
    shapes.emplace_back(context->input(i).shape());
    is_empty |= context->input(i).NumElements() == 0;
  }
  OP_REQUIRES_VALUE(EinsumAxes axes, context, equation_.Resolve(shapes));
  if (is_empty) {
    OP_REQUIRES_OK(context, NewFilledOutput(context, 0, axes.ShapeOf(axes.output)).status());
  } else {
    OP_REQUIRES_OK(context, Contraction(context, engine_, std::move(axes)).Run());
  }
}

}  // namespace graphrun
