// SelfAdjointEig and SelfAdjointEigV2.
#include "kernels/cpu/eigen_pairs.h"

namespace graphrun {
namespace {

struct StackedEig {
  static constexpr MatrixShapeRule kShapes = StackedEigenShapes;

  template <typename T>
  Status operator()(const MatrixOperands<T>& operands) const {
    TF_ASSIGN_OR_RETURN(const EigenPairs<T> pairs,
                        FindEigenPairs(operands.Input(0), /*with_vectors=*/true));
    DenseMatrix<T> stacked(pairs.values.size() + 1, pairs.values.size());
    stacked << pairs.values.transpose(), pairs.vectors;
    operands.SetOutput(0, stacked);
    return OkStatus();
  }
};

struct Eig {
  static constexpr MatrixShapeRule kShapes = EigenShapes;

  explicit Eig(const NodeInfo& node) : with_vectors(node.attrs.at("compute_v").b()) {}

  template <typename T>
  Status operator()(const MatrixOperands<T>& operands) const {
    TF_ASSIGN_OR_RETURN(const EigenPairs<T> pairs, FindEigenPairs(operands.Input(0), with_vectors));
    operands.SetOutput(0, pairs.values);
    if (with_vectors) operands.SetOutput(1, pairs.vectors);
    return OkStatus();
  }

  bool with_vectors;
};

REGISTER_CPU_MATRIX_OP("SelfAdjointEig", StackedEig);
REGISTER_CPU_MATRIX_OP("SelfAdjointEigV2", Eig);

}  // namespace
}  // namespace graphrun
