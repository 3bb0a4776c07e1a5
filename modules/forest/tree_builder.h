// Checks stored nodes, and lays them out as FlatTrees.
#ifndef GRAPHRUN_MODULES_FOREST_TREE_BUILDER_H_
#define GRAPHRUN_MODULES_FOREST_TREE_BUILDER_H_

#include <array>
#include <map>
#include <vector>

#include "graphrun/forest/forest_model.pb.h"
#include "modules/forest/flat_trees.h"

namespace graphrun::forest {

class TreeBuilder {
 public:
  struct Place {
    uint32_t node;
    int depth;
  };

  // Both must outlive it.
  static StatusOr<TreeBuilder> For(const stored::ModelHeader& header, const stored::DataSpec& spec);

  // Takes the nodes of all trees in the order of their file.
  StatusOr<Place> Add(const stored::Node& node);

  // Fails if the last tree is not whole.
  StatusOr<FlatTrees> Finish();

  // How many features of each bank a row has.
  const std::array<int64_t, Features::kBankCount>& widths() const { return widths_; }

 private:
  explicit TreeBuilder(const stored::DataSpec& spec)
      : spec_(&spec), sources_(spec.columns_size()) {}

  StatusOr<Source> SourceOf(int column, std::initializer_list<Features::Bank> banks) const;
  uint32_t ProbeOf(const Source& source, Probe::Kind kind);

  StatusOr<FlatTrees::Node> Convert(const stored::Node::Condition& condition);
  StatusOr<FlatTrees::Node> Comparison(const stored::Node::Condition& condition,
                                       Features::Bank bank, float threshold);
  StatusOr<FlatTrees::Node> BinComparison(const stored::Node::Condition& condition);
  StatusOr<FlatTrees::Node> Membership(const stored::Node::Condition& condition);
  StatusOr<FlatTrees::Node> Oblique(const stored::Node::Test::Oblique& oblique);
  FlatTrees::Node NodeFor(LongTest test);

  const stored::DataSpec* spec_;
  std::vector<Source> sources_;  // By column.
  std::array<int64_t, Features::kBankCount> widths_ = {};
  std::map<std::array<int, 3>, uint32_t> probes_;
  std::vector<Place> unfilled_;  // The next is the last.
  FlatTrees forest_;
};

}  // namespace graphrun::forest

#endif  // GRAPHRUN_MODULES_FOREST_TREE_BUILDER_H_
