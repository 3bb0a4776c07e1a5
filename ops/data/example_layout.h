// Which outputs of an Example-parsing op hold what. The six ops name their arguments alike, so one
// shape function and one kernel serve them all.
#ifndef GRAPHRUN_OPS_DATA_EXAMPLE_LAYOUT_H_
#define GRAPHRUN_OPS_DATA_EXAMPLE_LAYOUT_H_

#include "ops/shape_algebra.h"
#include "runtime/registry/node_info.h"

namespace graphrun {

// The features of an Example or of a context, or else the feature lists. Each member but the counts
// is the first of as many outputs as there are features of its kind, or -1 if the op has none.
struct FeatureGroupLayout {
  std::string prefix;  // Of the group's argument names: "", "context_" or "feature_list_".

  int num_sparse = 0;
  int sparse_indices = -1;
  int sparse_values = -1;
  int sparse_shapes = -1;

  int num_dense = 0;
  int dense_values = -1;
  int dense_lengths = -1;
  std::vector<Dims> dense_shapes;  // An unknown first size means any number of such rows.

  int num_ragged = 0;
  int ragged_values = -1;
  int ragged_outer_splits = -1;
  int ragged_inner_splits = -1;
};

struct ExampleLayout {
  // Fails if the node's attrs disagree about the number of features.
  static StatusOr<ExampleLayout> Of(const NodeInfo& node);

  // The shape of the input `serialized`, refined by the ranks that the op takes.
  StatusOr<SymbolicShape> BatchShape(const SymbolicShape& serialized) const;

  int batch_rank = kUnknownRank;  // Unknown where both 0 and 1 will do.
  FeatureGroupLayout features;
  std::optional<FeatureGroupLayout> lists;  // For a SequenceExample.
};

}  // namespace graphrun

#endif  // GRAPHRUN_OPS_DATA_EXAMPLE_LAYOUT_H_
