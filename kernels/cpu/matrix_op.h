// Turns a method that works on one Eigen matrix into a CPU kernel for batches of any inexact dtype.
//
//   struct Trace {
//     static constexpr MatrixShapeRule kShapes = DeterminantShapes;
//     template <typename T>
//     Status operator()(const MatrixOperands<T>& operands) const { ... }
//   };
//   REGISTER_CPU_MATRIX_OP("Trace", Trace);
#ifndef GRAPHRUN_KERNELS_CPU_MATRIX_OP_H_
#define GRAPHRUN_KERNELS_CPU_MATRIX_OP_H_

#define EIGEN_DONT_PARALLELIZE  // ParallelFor shares out the matrices, within the session's limit.
#include <Eigen/Core>

#include "kernels/cpu/block_product.h"
#include "kernels/cpu/matrix_batch.h"

namespace graphrun {

// The only matrix type that methods use, so that each algorithm is compiled once for each T.
template <typename T>
using DenseMatrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;

// Unlike Eigen's allFinite, it is vectorised.
template <typename T>
bool IsFinite(const DenseMatrix<T>& a) {
  return (a.array() * 0.0).sum() == T(0);
}

// a * b. Read by rows, each matrix is its transpose.
template <typename T>
DenseMatrix<T> MatrixProduct(const DenseMatrix<T>& a, const DenseMatrix<T>& b) {
  if (a.size() == 0 || b.size() == 0) return DenseMatrix<T>::Zero(a.rows(), b.cols());
  DenseMatrix<T> c(a.rows(), b.cols());
  BlockProduct<T>{b.cols(), a.cols(), a.rows(), {b.data(), b.rows()}, {a.data(), a.rows()},
                  c.data(), c.rows()}
      .Run();
  return c;
}

template <typename T>
class MatrixOperands {
 public:
  explicit MatrixOperands(const MatrixSlot& slot) : slot_(slot) {}

  DenseMatrix<T> Input(int index, bool adjoint = false) const {
    const Tensor& input = slot_.inputs[index];
    const int64_t rows = input.dim_size(input.dims() - 2);
    const int64_t columns = input.dim_size(input.dims() - 1);
    const Eigen::Map<const DenseMatrix<T>> transposed(
        input.data<T>() + slot_.index * rows * columns, columns, rows);
    if (adjoint) return transposed.conjugate();
    return transposed.transpose();
  }

  double Scalar(int index) const { return *slot_.inputs[index].data<double>(); }

  // `value` has the elements that the shape rule promised.
  void SetOutput(int index, const DenseMatrix<T>& value) const {
    T* const data = static_cast<T*>(slot_.outputs[index].data()) + slot_.index * value.size();
    Eigen::Map<DenseMatrix<T>>(data, value.cols(), value.rows()) = value.transpose();
  }

 private:
  const MatrixSlot& slot_;
};

// A method that has attrs is constructed from the node.
template <typename Method>
class MatrixOp final : public OpKernel {
 public:
  explicit MatrixOp(OpKernelConstruction* context) : OpKernel(context), method_(MakeMethod()) {}

  void Compute(OpKernelContext* context) override {
    const auto compute = [this](const MatrixSlot& slot) {
      return slot.inputs[0].dtype() == DT_DOUBLE ? method_(MatrixOperands<double>(slot))
                                                 : method_(MatrixOperands<complex128>(slot));
    };
    OP_REQUIRES_OK(context, ForEachMatrix(context, Method::kShapes, compute));
  }

 private:
  Method MakeMethod() const {
    if constexpr (std::is_empty_v<Method>) {
      return {};
    } else {
      return Method(node());
    }
  }

  Method method_;
};

// Registers the op and its deprecated twin.
#define REGISTER_CPU_MATRIX_OP(op, Method)                               \
  REGISTER_KERNEL_BUILDER(Name(op).Device(DEVICE_CPU), MatrixOp<Method>) \
  REGISTER_KERNEL_BUILDER(Name("Batch" op).Device(DEVICE_CPU), MatrixOp<Method>)

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_MATRIX_OP_H_
