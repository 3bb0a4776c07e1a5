#include "modules/forest/tree_builder.h"

#include <algorithm>
#include <limits>

#include "runtime/core/limits.h"

namespace graphrun::forest {
namespace {

using Column = stored::DataSpec::Column;
using Test = stored::Node::Test;

constexpr float kNever = std::numeric_limits<float>::quiet_NaN();

std::optional<Features::Bank> BankOf(const Column& column) {
  switch (column.type()) {
    case Column::NUMERICAL:
    case Column::DISCRETIZED:
      return Features::kNumbers;
    case Column::BOOLEAN:
      return Features::kBooleans;
    case Column::CATEGORICAL:
      return Features::kCategories;
    case Column::CATEGORICAL_SET:
      return Features::kSets;
    default:
      return std::nullopt;
  }
}

// Sorted.
std::vector<int32_t> CategoriesIn(const Test& test) {
  std::vector<int32_t> categories(test.in_list().categories().begin(),
                                  test.in_list().categories().end());
  std::erase_if(categories, [](int32_t category) { return category < 0; });
  std::ranges::sort(categories);
  const std::string& bits = test.in_bitmap().bits();
  for (size_t i = 0; i < std::min<size_t>(bits.size() * 8, INT32_MAX); ++i) {
    if ((bits[i / 8] >> (i % 8) & 1) != 0) categories.push_back(static_cast<int32_t>(i));
  }
  return categories;
}

}  // namespace

StatusOr<TreeBuilder> TreeBuilder::For(const stored::ModelHeader& header,
                                       const stored::DataSpec& spec) {
  TreeBuilder builder(spec);
  for (const int index : header.input_columns()) {
    if (index < 0 || index >= spec.columns_size())
      return errors::InvalidArgument("its input ", index, " is none of its ", spec.columns_size(),
                                     " columns");
    const Column& column = spec.columns(index);
    const std::optional<Features::Bank> bank = BankOf(column);
    if (!bank)
      return errors::Unimplemented("its feature '", column.name(),
                                   "' is of a type that the ops cannot pass");
    builder.sources_[index] = {*bank, static_cast<int>(builder.widths_[*bank]++),
                               column.categories().count()};
  }
  return builder;
}

StatusOr<TreeBuilder::Place> TreeBuilder::Add(const stored::Node& node) {
  constexpr size_t kBytesOfANode = 64;  // With what its test and its leaf may take.
  std::vector<FlatTrees::Node>& nodes = forest_.nodes;
  const size_t bytes = nodes.size() * kBytesOfANode + forest_.bitmaps.size() * sizeof(uint32_t);
  if (nodes.size() >= INT32_MAX || forest_.bitmaps.size() >= INT32_MAX ||
      bytes > static_cast<size_t>(GetLimit(Limit::kMemory))) {
    return errors::ResourceExhausted("it has too many nodes; ", DescribeLimit(Limit::kMemory));
  }
  if (unfilled_.empty()) {
    unfilled_.push_back({static_cast<uint32_t>(nodes.size()), 0});
    forest_.trees.push_back({unfilled_.back().node, 0, 0});
    nodes.emplace_back();
  }
  const Place place = unfilled_.back();
  unfilled_.pop_back();
  ++forest_.trees.back().size;
  forest_.trees.back().depth = std::max(forest_.trees.back().depth, place.depth);
  if (!node.has_condition()) {
    nodes[place.node] = {kNever, 0, place.node, 0};
    return place;
  }
  TF_ASSIGN_OR_RETURN(nodes[place.node], Convert(node.condition()));
  const auto if_false = static_cast<uint32_t>(nodes.size());
  nodes[place.node].if_false = if_false;
  nodes.resize(if_false + 2);
  unfilled_.insert(unfilled_.end(), {{if_false + 1, place.depth + 1}, {if_false, place.depth + 1}});
  return place;
}

StatusOr<FlatTrees> TreeBuilder::Finish() {
  if (!unfilled_.empty()) return errors::DataLoss("its nodes end within a tree");
  return std::move(forest_);
}

StatusOr<Source> TreeBuilder::SourceOf(int column,
                                       std::initializer_list<Features::Bank> banks) const {
  if (column >= 0 && column < std::ssize(sources_) &&
      std::ranges::count(banks, sources_[column].bank) > 0) {
    return sources_[column];
  }
  return errors::InvalidArgument("a node tests column ", column,
                                 ", which is no input of that type");
}

uint32_t TreeBuilder::ProbeOf(const Source& source, Probe::Kind kind) {
  const auto [entry, is_new] =
      probes_.try_emplace({source.bank, source.index, kind}, forest_.probes.size());
  if (is_new) forest_.probes.push_back({source, kind});
  return entry->second;
}

StatusOr<FlatTrees::Node> TreeBuilder::Convert(const stored::Node::Condition& condition) {
  const Test& test = condition.test();
  switch (test.kind_case()) {
    case Test::kAtLeast:
      return Comparison(condition, Features::kNumbers, test.at_least().threshold());
    case Test::kIsTrue:
      return Comparison(condition, Features::kBooleans, 0.5F);
    case Test::kAtLeastBin:
      return BinComparison(condition);
    case Test::kInList:
    case Test::kInBitmap:
      return Membership(condition);
    case Test::kOblique:
      return Oblique(test.oblique());
    case Test::kIsMissing: {
      TF_ASSIGN_OR_RETURN(const Source source,
                          SourceOf(condition.column(), {Features::kNumbers, Features::kBooleans,
                                                        Features::kCategories, Features::kSets}));
      return FlatTrees::Node{0.5F, ProbeOf(source, Probe::kIsMissing)};
    }
    default:
      return errors::Unimplemented("a node has a condition of an unknown kind");
  }
}

StatusOr<FlatTrees::Node> TreeBuilder::Comparison(const stored::Node::Condition& condition,
                                                  Features::Bank bank, float threshold) {
  TF_ASSIGN_OR_RETURN(const Source source, SourceOf(condition.column(), {bank}));
  const Probe::Kind kind = condition.holds_if_missing() ? Probe::kValueOrHigh : Probe::kValue;
  return FlatTrees::Node{threshold, ProbeOf(source, kind)};
}

// Bin n begins at boundary n - 1.
StatusOr<FlatTrees::Node> TreeBuilder::BinComparison(const stored::Node::Condition& condition) {
  TF_RETURN_IF_ERROR(SourceOf(condition.column(), {Features::kNumbers}).status());
  const auto& boundaries = spec_->columns(condition.column()).bins().boundaries();
  const int bin = condition.test().at_least_bin().bin();
  if (bin < 1 || bin > boundaries.size())
    return errors::InvalidArgument("a node tests bin ", bin, " of ", boundaries.size() + 1);
  return Comparison(condition, Features::kNumbers, boundaries[bin - 1]);
}

StatusOr<FlatTrees::Node> TreeBuilder::Membership(const stored::Node::Condition& condition) {
  constexpr int32_t kMaxBitmapCategory = 4096;
  TF_ASSIGN_OR_RETURN(const Source source,
                      SourceOf(condition.column(), {Features::kCategories, Features::kSets}));
  std::vector<int32_t> categories = CategoriesIn(condition.test());
  const int32_t highest = categories.empty() ? 0 : categories.back();
  if (source.bank == Features::kSets || highest > kMaxBitmapCategory) {
    return NodeFor({.source = source,
                    .categories = std::move(categories),
                    .holds_if_missing = condition.holds_if_missing()});
  }
  std::vector<uint32_t>& bitmaps = forest_.bitmaps;
  const auto place = static_cast<uint32_t>(bitmaps.size());
  const uint32_t last_bit = highest + 2;
  bitmaps.push_back(last_bit);
  bitmaps.resize(bitmaps.size() + last_bit / 32 + 1);
  if (condition.holds_if_missing()) categories.push_back(-1);
  for (const int32_t category : categories)
    bitmaps[place + 1 + (category + 1) / 32] |= 1U << (category + 1) % 32;
  return FlatTrees::Node{kNever, ProbeOf(source, Probe::kCategory), 0, place};
}

StatusOr<FlatTrees::Node> TreeBuilder::Oblique(const Test::Oblique& oblique) {
  const int count = oblique.columns_size();
  if (count == 0 || oblique.weights_size() != count ||
      (!oblique.stand_ins().empty() && oblique.stand_ins_size() != count)) {
    return errors::InvalidArgument(
        "the lists of an oblique condition differ in length, or are empty");
  }
  LongTest test{.threshold = oblique.threshold()};
  for (int i = 0; i < count; ++i) {
    TF_ASSIGN_OR_RETURN(const Source source, SourceOf(oblique.columns(i), {Features::kNumbers}));
    const auto mean = static_cast<float>(spec_->columns(oblique.columns(i)).numbers().mean());
    test.terms.push_back({ProbeOf(source, Probe::kValue), oblique.weights(i),
                          oblique.stand_ins().empty() ? mean : oblique.stand_ins(i)});
  }
  return NodeFor(std::move(test));
}

FlatTrees::Node TreeBuilder::NodeFor(LongTest test) {
  const auto place = static_cast<uint32_t>(forest_.long_tests.size());
  forest_.long_tests.push_back(std::move(test));
  return {kNever, 0, 0, FlatTrees::kIsLongTest | place};
}

}  // namespace graphrun::forest
