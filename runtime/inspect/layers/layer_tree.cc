#include "runtime/inspect/layers/layer_tree.h"

#include <algorithm>
#include <map>

#include "absl/algorithm/container.h"
#include "runtime/inspect/layers/grouping.h"

namespace graphrun {
namespace {

constexpr int kDeepestScope = 48;  // What is left of a name below it is one label.

int ProductsIn(const ModelPart& part) {
  if (part.kind == ModelPart::Kind::kOp) return part.flops != 0 ? 1 : 0;
  int count = 0;
  for (const ModelPart& inner : part.parts) count += ProductsIn(inner);
  return count;
}

bool IsLayerScope(const ModelPart& scope, const DataFlow& flow) {
  const auto is_group_with_work = [&flow](const ModelPart& part) {
    return part.has_work() &&
           (part.kind != ModelPart::Kind::kOp || part.path != flow.ops[part.last_op].name);
  };
  const auto groups = absl::c_count_if(scope.parts, is_group_with_work);
  const auto is_larger = [](const ModelPart& part) { return part.has_work() && !part.is_layer; };
  return groups <= 1 && ProductsIn(scope) <= 1 && absl::c_none_of(scope.parts, is_larger);
}

// "generate" for "__inference_generate_1234".
std::string AuthorsName(std::string_view function) {
  constexpr std::string_view kPrefix = "__inference_";
  if (!function.starts_with(kPrefix)) return std::string(function);
  function.remove_prefix(kPrefix.size());
  return std::string(function.substr(0, function.rfind('_')));
}

class ScopeSorter {
 public:
  explicit ScopeSorter(const DataFlow& flow) : flow_(flow) {
    for (const FlowFunction& call : flow.functions) functions_[call.name] = call.function;
  }

  // `ops` have the first `length` characters of their names in common: none, or a scope and a
  // slash.
  std::vector<ModelPart> PartsOf(const std::vector<int>& ops, size_t length, int depth) const {
    std::map<std::string_view, std::vector<int>> by_label;
    for (const int op : ops) {
      const std::string_view rest = NameOf(op).substr(std::min(length, NameOf(op).size()));
      by_label[depth < kDeepestScope ? rest.substr(0, rest.find('/')) : rest].push_back(op);
    }
    std::vector<ModelPart> parts;
    for (const auto& [label, members] : by_label) {
      const size_t end = length + label.size();
      if (absl::c_any_of(members, [&](int op) { return NameOf(op).size() > end; })) {
        parts.push_back(ScopeOf(label, members, end, depth));
        continue;
      }
      // An op that is named like a scope lies within it.
      for (const int op : members) {
        parts.push_back(PartOf(op, label.empty() ? flow_.ops[op].op : std::string(label)));
      }
    }
    std::ranges::sort(parts, {}, &ModelPart::last_op);
    return FindGroups(std::move(parts), flow_);
  }

  ModelPart PartOf(int index, std::string label) const {
    const FlowOp& op = flow_.ops[index];
    ModelPart part{.label = std::move(label),
                   .path = op.name,
                   .last_op = index,
                   .main_op = index,
                   .flops = op.flops};
    for (const FlowWeight& weight : op.weights) {
      part.parameters += std::min(weight.parameters, INT64_MAX - part.parameters);
    }
    part.is_layer = part.has_work();
    return part;
  }

 private:
  std::string_view NameOf(int op) const { return flow_.ops[op].name; }

  ModelPart ScopeOf(std::string_view label, const std::vector<int>& ops, size_t end,
                    int depth) const {
    const std::string path(NameOf(ops.front()).substr(0, end));
    const auto found = functions_.find(path);
    const std::string function = found != functions_.end() ? found->second : "";
    // TensorFlow's names for calls say nothing.
    const bool is_call = !function.empty() && label.find("PartitionedCall") != label.npos;
    std::vector<ModelPart> parts = PartsOf(ops, end + 1, depth + 1);
    if (parts.size() > 1 || parts.front().kind > ModelPart::Kind::kScope) {
      ModelPart scope =
          GroupOf(ModelPart::Kind::kScope, is_call ? AuthorsName(function) : std::string(label),
                  std::move(parts), flow_);
      scope.path = path;
      scope.function = function;
      scope.is_layer = function.empty() && IsLayerScope(scope, flow_);
      return scope;
    }
    ModelPart only = std::move(parts.front());
    if (only.function.empty()) only.function = function;
    if (is_call) return only;
    // These inner names are TensorFlow's: an op's, "batchnorm", or a loop's own scope once more.
    const bool is_bare_op = only.kind == ModelPart::Kind::kOp && only.path == NameOf(only.last_op);
    if (is_bare_op || only.label == "batchnorm" || !function.empty()) {
      only.label = label;
      only.path = path;
      only.is_layer |= is_bare_op;
    } else {
      only.label = StrCat(label, "/", only.label);
    }
    return only;
  }

  const DataFlow& flow_;
  absl::flat_hash_map<std::string, std::string> functions_;  // By scope.
};

}  // namespace

LayerTree GroupIntoLayers(DataFlow flow) {
  const ScopeSorter sorter(flow);
  std::vector<int> steps;
  std::vector<ModelPart> parts;
  for (int i = 0; i < std::ssize(flow.ops); ++i) {
    if (flow.ops[i].role == FlowOp::Role::kStep) {
      steps.push_back(i);
    } else {
      parts.push_back(sorter.PartOf(i, flow.ops[i].name));
    }
  }
  absl::c_move(sorter.PartsOf(steps, 0, 0), std::back_inserter(parts));
  ModelPart root{.kind = ModelPart::Kind::kScope, .op_count = 0};
  if (!parts.empty()) root = GroupOf(ModelPart::Kind::kScope, "", std::move(parts), flow);
  return {std::move(flow), std::move(root)};
}

std::vector<const ModelPart*> LayersOf(const ModelPart& part) {
  if (part.is_layer) return {&part};
  std::vector<const ModelPart*> layers;
  for (const ModelPart& inner : part.parts) {
    absl::c_copy(LayersOf(inner), std::back_inserter(layers));
  }
  return layers;
}

std::string DescribePart(const ModelPart& part, const DataFlow& flow) {
  if (part.kind == ModelPart::Kind::kRepeat) return StrCat(part.turns, " alike");
  if (part.op_count == 1 || (part.is_layer && part.flops != 0)) return flow.ops[part.main_op].op;
  const size_t layers = LayersOf(part).size();
  return layers > 1 ? StrCat(layers, " layers") : StrCat(part.op_count, " ops");
}

const FlowType& ResultOf(const ModelPart& part, const DataFlow& flow) {
  // A loop ends in counters and lists, which say nothing.
  for (const int op : {part.last_op, part.main_op}) {
    for (const FlowType& type : flow.ops[op].outputs) {
      if (type.shape.dims() != 0) return type;
    }
  }
  return flow.ops[part.last_op].outputs.front();
}

}  // namespace graphrun
