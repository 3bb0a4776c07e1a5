#include "ops/data/example_layout.h"

namespace graphrun {

namespace {

// Finds the output lists that must be equally long, and returns that length.
StatusOr<int> FindOutputs(const NodeInfo& node, const std::string& prefix,
                          std::initializer_list<std::pair<const char*, int*>> lists) {
  std::optional<int> length;
  for (const auto& [name, first] : lists) {
    const StatusOr<ArgRange> range = node.OutputRange(prefix + name);
    if (!range.ok()) continue;
    const int own_length = range->end - range->begin;
    if (length.value_or(own_length) != own_length) {
      return errors::InvalidArgument("the attrs give ", prefix, name, " ", own_length,
                                     " tensors for ", *length, " features");
    }
    length = own_length;
    *first = range->begin;
  }
  return length.value_or(0);
}

// Only the ops for an Example allow a variable first size.
StatusOr<std::vector<Dims>> DenseShapes(const NodeInfo& node, const std::string& prefix,
                                        int count) {
  const std::string name = prefix + "dense_shapes";
  std::vector<Dims> all;
  for (const PartialTensorShape& shape : node.attrs.at(name).shapes()) {
    const DimsView sizes = shape.dim_sizes();
    const bool is_variable = prefix.empty() && !sizes.empty() && sizes[0] == kUnknownDim;
    if (shape.unknown_rank() || !TensorShape(sizes.subspan(is_variable ? 1 : 0)).IsValid()) {
      return errors::InvalidArgument(name, " cannot hold ", shape);
    }
    all.emplace_back(sizes.begin(), sizes.end());
  }
  if (std::ssize(all) != count)
    return errors::InvalidArgument(name, " has ", all.size(), " shapes for ", count, " features");
  return all;
}

StatusOr<FeatureGroupLayout> GroupLayout(const NodeInfo& node, const std::string& prefix) {
  FeatureGroupLayout group = {prefix};
  TF_ASSIGN_OR_RETURN(group.num_sparse, FindOutputs(node, prefix,
                                                    {{"sparse_indices", &group.sparse_indices},
                                                     {"sparse_values", &group.sparse_values},
                                                     {"sparse_shapes", &group.sparse_shapes}}));
  TF_ASSIGN_OR_RETURN(group.num_dense, FindOutputs(node, prefix,
                                                   {{"dense_values", &group.dense_values},
                                                    {"dense_lengths", &group.dense_lengths}}));
  TF_ASSIGN_OR_RETURN(group.num_ragged,
                      FindOutputs(node, prefix,
                                  {{"ragged_values", &group.ragged_values},
                                   {"ragged_row_splits", &group.ragged_outer_splits},
                                   {"ragged_outer_splits", &group.ragged_outer_splits},
                                   {"ragged_inner_splits", &group.ragged_inner_splits}}));
  TF_ASSIGN_OR_RETURN(group.dense_shapes, DenseShapes(node, prefix, group.num_dense));
  return group;
}

}  // namespace

StatusOr<ExampleLayout> ExampleLayout::Of(const NodeInfo& node) {
  ExampleLayout layout;
  if (!node.op.ends_with("V2")) layout.batch_rank = node.op.starts_with("ParseSingle") ? 0 : 1;
  const bool is_sequence = node.op.find("Sequence") != std::string::npos;
  TF_ASSIGN_OR_RETURN(layout.features, GroupLayout(node, is_sequence ? "context_" : ""));
  if (is_sequence) {
    TF_ASSIGN_OR_RETURN(layout.lists, GroupLayout(node, "feature_list_"));
  }
  return layout;
}

StatusOr<SymbolicShape> ExampleLayout::BatchShape(const SymbolicShape& serialized) const {
  if (serialized.rank() > 1)
    return errors::InvalidArgument("serialized must have rank 1 or less, found shape ", serialized);
  return serialized.WithRank("serialized", batch_rank);
}

}  // namespace graphrun
