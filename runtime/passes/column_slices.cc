#include "runtime/passes/column_slices.h"

#include <algorithm>

#include "absl/algorithm/container.h"
#include "runtime/passes/fusion.h"

namespace graphrun {
namespace {

std::optional<Dims> ElementsOfConstant(Output tensor) {
  return ConstantIntegers(tensor, tensor.node->constant()->shape());
}

// None unless all strides are 1, and no axis is added or dropped.
std::optional<int64_t> FirstColumnOfStridedSlice(const Node& node, int rank, int64_t columns) {
  const std::optional<Dims> begins = ElementsOfConstant(node.input(1));
  const std::optional<Dims> strides = ElementsOfConstant(node.input(3));
  const auto mask = [&node](const char* name) { return node.attrs().at(name).i(); };
  constexpr size_t kMaskBits = 32;
  if (!begins || !strides || begins->empty() || begins->size() >= kMaskBits ||
      absl::c_count(*strides, 1) != std::ssize(*strides) || mask("new_axis_mask") != 0 ||
      mask("shrink_axis_mask") != 0) {
    return std::nullopt;
  }
  const int64_t last = int64_t{1} << (begins->size() - 1);
  const bool names_last_axis =
      (mask("ellipsis_mask") & (last - 1)) != 0 || std::ssize(*begins) == rank;
  if (!names_last_axis || ((mask("ellipsis_mask") | mask("begin_mask")) & last) != 0) return 0;
  return std::max<int64_t>(begins->back() < 0 ? begins->back() + columns : begins->back(), 0);
}

std::optional<int64_t> FirstColumnOf(const Node& node, int rank, int64_t columns) {
  if (node.op() == "StridedSlice") return FirstColumnOfStridedSlice(node, rank, columns);
  if (node.op() != "Slice") return 0;
  const std::optional<Dims> begins = ElementsOfConstant(node.input(1));
  if (!begins || begins->empty()) return std::nullopt;
  const bool keeps_rows = absl::c_count(DimsView(*begins).first(begins->size() - 1), 0) == rank - 1;
  return keeps_rows ? std::optional(begins->back()) : std::nullopt;
}

}  // namespace

std::optional<ColumnSlices> ColumnSlicesOf(Rewriter* rewriter, const Node& node) {
  const bool splits = node.op() == "Split" || node.op() == "SplitV";
  if ((!splits && node.op() != "Slice" && node.op() != "StridedSlice") || !node.is_pure() ||
      node.attrs().Find("_kernel") != nullptr) {
    return std::nullopt;
  }
  ColumnSlices slices{node.op() == "Split" ? 1 : 0};
  const Output source = node.input(slices.source_at);
  const auto is_settled = [&](Output input) {
    return input == source || input.node->constant() != nullptr;
  };
  if (source.dtype() != DT_FLOAT || !absl::c_all_of(node.inputs(), is_settled) ||
      !rewriter->IsConsistent(node)) {
    return std::nullopt;
  }
  const ShapeRefiner& shapes = rewriter->InferredUpTo(node);
  const auto whole = shapes.HandleOf(source).dims();
  if (whole.empty() || whole.back().value() < 0) return std::nullopt;
  const int64_t columns = whole.back().value();
  const std::optional<int64_t> first = FirstColumnOf(node, static_cast<int>(whole.size()), columns);
  if (!first) return std::nullopt;

  int64_t next = *first;
  for (const Output output : OutputsOf(node)) {
    const auto part = shapes.HandleOf(output).dims();
    if (part.size() != whole.size() || part.back().value() < 2 ||
        !std::equal(part.begin(), part.end() - 1, whole.begin(), AreSameSize)) {
      return std::nullopt;
    }
    slices.outputs.push_back({next, part.back().value()});
    next += part.back().value();
  }
  if (*first < 0 || next > columns || (splits && next != columns)) return std::nullopt;
  return slices;
}

}  // namespace graphrun
