#include "cli/layer_table.h"

#include <cmath>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_format.h"
#include "cli/console.h"
#include "runtime/io/escape.h"

namespace graphrun::cli {
namespace {

constexpr size_t kMostLayerRows = 40;
constexpr size_t kFewLayerRows = 3;  // A table that is cut off says more than these.

using OpenParts = absl::flat_hash_set<const ModelPart*>;
using LayerRows = std::vector<std::vector<std::string>>;

// "7.71 G"
std::string FlopsText(double flops) {
  if (std::isnan(flops)) return "?";
  if (flops < 1000) return absl::StrFormat("%.0f", flops);
  const char* prefix = "kMGTPE";
  for (flops /= 1000; flops >= 999.5 && prefix[1] != '\0'; flops /= 1000) ++prefix;
  return absl::StrFormat("%.3g %c", flops, *prefix);
}

std::vector<const ModelPart*> ListedPartsOf(const ModelPart& group) {
  std::vector<const ModelPart*> listed;
  for (const ModelPart& part : group.parts) {
    if (!group.is_layer && !LayersOf(part).empty()) listed.push_back(&part);
  }
  return listed;
}

// Level by level. Of a repeat, only the first turn is opened, unless there is no limit.
OpenParts OpenAsFarAsFits(const ModelPart& root, size_t most_rows) {
  OpenParts open;
  size_t rows = 0;
  for (std::vector<const ModelPart*> level = {&root}; !level.empty();) {
    const size_t rows_before = rows;
    std::vector<const ModelPart*> next;
    for (const ModelPart* group : level) {
      std::vector<const ModelPart*> parts = ListedPartsOf(*group);
      rows += parts.size();
      if (group->kind == ModelPart::Kind::kRepeat && most_rows != SIZE_MAX) parts.resize(1);
      next.insert(next.end(), parts.begin(), parts.end());
    }
    if (rows > most_rows && rows_before > kFewLayerRows) break;
    open.insert(level.begin(), level.end());
    level = std::move(next);
  }
  return open;
}

// Returns whether all layers have a row.
bool AddLayerRows(const ModelPart& group, const std::string& indent, const OpenParts& open,
                  const DataFlow& flow, LayerRows* rows) {
  if (!open.contains(&group)) return group.is_layer;
  bool is_complete = true;
  for (const ModelPart* part : ListedPartsOf(group)) {
    rows->push_back({indent + Escaped(part->label), Escaped(DescribePart(*part, flow)),
                     ResultOf(*part, flow).shape.DebugString(),
                     part->parameters > 0 ? Grouped(part->parameters) : "",
                     part->flops != 0 ? FlopsText(part->flops) : ""});
    is_complete &= AddLayerRows(*part, indent + "  ", open, flow, rows);
  }
  return is_complete;
}

void AlignRight(size_t column, LayerRows* rows) {
  size_t width = 0;
  for (const auto& row : *rows) width = std::max(width, row[column].size());
  for (auto& row : *rows) {
    if (!row[column].empty()) row[column].insert(0, width - row[column].size(), ' ');
  }
}

std::string LayersHeading(const LayerTree& tree) {
  constexpr size_t kMostInputs = 3;
  std::vector<std::string> inputs;
  bool has_open_sizes = false;
  for (const FlowOp& op : tree.flow.ops) {
    if (op.role != FlowOp::Role::kInput) continue;
    inputs.push_back(StrCat(Escaped(op.name), " ", op.outputs[0].shape));
    has_open_sizes |= !op.outputs[0].shape.IsFullyDefined();
  }
  if (std::isnan(tree.root.flops)) {
    return has_open_sizes ? "Layers; the FLOPs need sizes that --shape can give\n"
                          : "Layers; the FLOPs depend on sizes that only a run gives\n";
  }
  if (inputs.size() > kMostInputs) {
    inputs[kMostInputs - 1] = StrCat("and ", inputs.size() - kMostInputs + 1, " more");
    inputs.resize(kMostInputs);
  }
  return StrCat("Layers: ", FlopsText(tree.root.flops), tree.root.flops < 1000 ? " " : "", "FLOPs",
                inputs.empty() ? "" : " for ", StrJoin(inputs, ", "),
                tree.flow.has_open_loop ? ", with one iteration of a loop of unknown length" : "",
                "\n");
}

}  // namespace

std::string Grouped(int64_t count) {
  std::string text = StrCat(count);
  for (auto i = std::ssize(text) - 3; i > 0; i -= 3) text.insert(i, ",");
  return text;
}

std::string LayerTable(const LayerTree& tree, bool complete) {
  if (!tree.root.has_work()) return "";
  const size_t most_rows = complete ? SIZE_MAX : kMostLayerRows;
  LayerRows rows;
  const bool is_complete =
      AddLayerRows(tree.root, "", OpenAsFarAsFits(tree.root, most_rows), tree.flow, &rows) &&
      rows.size() <= most_rows;
  rows.resize(std::min(rows.size(), most_rows));
  rows.insert(rows.begin(), {"name", "kind", "result", "parameters", "FLOPs"});
  AlignRight(3, &rows);
  AlignRight(4, &rows);
  return StrCat("\n", LayersHeading(tree), FormatTable(rows, "  "),
                is_complete ? "" : "  --layers lists them all.\n");
}

}  // namespace graphrun::cli
