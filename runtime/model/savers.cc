#include "runtime/model/savers.h"

#include <algorithm>
#include <set>

#include "absl/strings/numbers.h"
#include "graphrun/proto/checkpoint.pb.h"
#include "runtime/graph/dependencies.h"
#include "runtime/graph/op_patterns.h"
#include "runtime/model/meta_graph.h"
#include "runtime/registry/variable.h"

namespace graphrun {
namespace {

// "dense/kernel/part_2/Adam" is part 2 of "dense/kernel/Adam".
struct PartName {
  std::string full_name;
  int number = 0;
};

std::optional<PartName> ParsePartName(const std::string& name) {
  constexpr std::string_view kMark = "/part_";
  const size_t mark = name.rfind(kMark);
  if (mark == std::string::npos) return std::nullopt;
  const size_t start = mark + kMark.size();
  const size_t end = std::min(name.find('/', start), name.size());
  PartName part{name.substr(0, mark) + name.substr(end)};
  const bool is_part = absl::SimpleAtoi(name.substr(start, end - start), &part.number);
  return is_part && part.number >= 0 ? std::optional(part) : std::nullopt;
}

// Joins the parts along the axis on which their sizes differ, or else the first, where TensorFlow's
// partitioners cut by default. Gives none if they do not fit together.
std::vector<TensorSlice> JoinParts(const std::vector<TensorShape>& shapes) {
  const int rank = shapes.front().dims();
  int axis = 0;
  for (const TensorShape& shape : shapes) {
    if (shape.dims() != rank || rank == 0) return {};
    for (int i = 0; i < rank; ++i) {
      if (shape.dim_size(i) != shapes.front().dim_size(i)) axis = i;
    }
  }
  TensorShape full_shape = shapes.front();
  full_shape.set_dim(axis, 0);
  for (const TensorShape& shape : shapes) {
    if (shape.dim_size(axis) > INT64_MAX - full_shape.dim_size(axis)) return {};
    full_shape.set_dim(axis, full_shape.dim_size(axis) + shape.dim_size(axis));
  }
  std::vector<TensorSlice> slices;
  Dims starts(rank, 0);
  for (const TensorShape& shape : shapes) {
    const DimsView sizes = shape.dim_sizes();
    const auto slice = TensorSlice::Make(full_shape, starts, Dims(sizes.begin(), sizes.end()));
    if (!slice.ok()) return {};
    slices.push_back(*slice);
    starts[axis] += shape.dim_size(axis);
  }
  return slices;
}

// By the name of their node. Where the file declares none, they follow from names and shapes, and
// from the parts that `checkpoint` has.
StatusOr<std::map<std::string, Partition>> Partitions(const Model& model,
                                                      const Checkpoint& checkpoint) {
  TF_ASSIGN_OR_RETURN(auto partitions, DeclaredPartitions(model.file));
  std::map<std::string, std::map<int, const Node*>> groups;
  for (const Node* node : VariableNodes(*model.graph)) {
    const std::optional<PartName> part = ParsePartName(node->name());
    if (part && !checkpoint.entries.contains(node->name())) {
      groups[part->full_name][part->number] = node;
    }
  }
  for (const auto& [full_name, nodes] : groups) {
    std::vector<TensorShape> shapes;
    for (const auto& [number, node] : nodes) {
      node->attrs().at("shape").shape().AsTensorShape(&shapes.emplace_back());
    }
    std::vector<TensorSlice> slices = JoinParts(shapes);
    const auto stored = checkpoint.entries.find(full_name);
    if (stored != checkpoint.entries.end() && stored->second.parts.size() == nodes.size()) {
      slices.clear();
      for (const Checkpoint::Part& part : stored->second.parts) slices.push_back(part.slice);
      std::ranges::sort(slices, [](const TensorSlice& a, const TensorSlice& b) {
        return a.starts() < b.starts();
      });
    }
    if (nodes.rbegin()->first != std::ssize(slices) - 1) continue;
    for (const auto& [number, node] : nodes) {
      partitions.try_emplace(node->name(), Partition{full_name, slices[number]});
    }
  }
  return partitions;
}

// The key of each variable's name: the name itself, or what TensorFlow 2's object graph says.
StatusOr<std::map<std::string, std::string>> KeysByName(const Checkpoint& checkpoint) {
  std::map<std::string, std::string> keys;
  for (const auto& [key, entry] : checkpoint.entries) keys[key] = key;
  if (!keys.contains(kObjectGraphKey)) return keys;
  TF_ASSIGN_OR_RETURN(const Tensor encoded, checkpoint.Read(kObjectGraphKey));
  proto::TrackableObjectGraph objects;
  if (encoded.dtype() != DT_STRING || encoded.NumElements() != 1 ||
      !objects.ParseFromString(*encoded.data<tstring>())) {
    return errors::DataLoss("the object graph of '", checkpoint.prefix, "' is malformed");
  }
  std::set<std::string> ambiguous;
  for (const auto& object : objects.nodes()) {
    for (const auto& tensor : object.attributes()) {
      const auto [found, is_new] = keys.try_emplace(tensor.full_name(), tensor.checkpoint_key());
      if (found->second != tensor.checkpoint_key()) ambiguous.insert(tensor.full_name());
    }
  }
  for (const std::string& name : ambiguous) keys.erase(name);
  return keys;
}

}  // namespace

std::optional<Saver> FindSaver(const Graph& graph) {
  constexpr std::string_view kRestoreAll = "restore_all";
  std::optional<Saver> best;
  int most_tensors = 0;
  for (const Node* group : graph.nodes()) {
    if (group->op() != "NoOp" || !group->name().ends_with(kRestoreAll)) continue;
    int tensors = 0;
    Output filename;
    for (const Node* node : NeededNodes(graph, {.targets = {group}})) {
      if (!RestoresCheckpoint(*node)) continue;
      tensors += node->num_outputs();
      filename = node->input(0);
    }
    if (tensors <= most_tensors) continue;
    most_tensors = tensors;
    best = {filename.name(), group->name()};
    // The first is that of a sharded saver, which has the second too.
    const std::string scope = group->name().substr(0, group->name().size() - kRestoreAll.size());
    for (const char* name : {"Identity", "ShardedFilespec", "control_dependency"}) {
      const Node* node = graph.NodeNamed(scope + name);
      if (node == nullptr || node->control_inputs().empty()) continue;
      best->save_target = node->name();
      break;
    }
  }
  return best;
}

std::vector<const Node*> VariableNodes(const Graph& graph) {
  std::vector<const Node*> nodes;
  std::set<std::string_view> names;
  for (const Node* node : graph.nodes()) {
    if (DeclaresVariable(*node->info()) && names.insert(VariableName(*node->info())).second) {
      nodes.push_back(node);
    }
  }
  return nodes;
}

Status RestoreByName(const Model& model, const Checkpoint& checkpoint, Session& session,
                     const WarningHandler& warn) {
  TF_ASSIGN_OR_RETURN(const auto partitions, Partitions(model, checkpoint));
  TF_ASSIGN_OR_RETURN(const auto keys, KeysByName(checkpoint));
  const std::vector<const Node*> variables = VariableNodes(*model.graph);
  std::vector<std::string> absent;
  for (const Node* node : variables) {
    const auto part = partitions.find(node->name());
    std::optional<TensorSlice> slice;
    if (part != partitions.end()) slice = part->second.slice;
    auto key = keys.find(slice ? part->second.full_name : node->name());
    if (key == keys.end() && !slice) key = keys.find(VariableName(*node->info()));
    if (key == keys.end()) {
      absent.push_back(node->name());
      continue;
    }
    TF_ASSIGN_OR_RETURN(const Tensor value, checkpoint.Read(key->second, slice));
    TF_RETURN_IF_ERROR(session.AssignVariable(*node, value));
  }
  if (variables.empty()) return errors::InvalidArgument("the graph has no variables");
  if (absent.empty()) return OkStatus();

  constexpr size_t kMaxListed = 3;
  const std::string listing = StrCat(
      "'", StrJoin(absl::MakeSpan(absent).subspan(0, kMaxListed), "', '"), "'",
      absent.size() > kMaxListed ? StrCat(" and ", absent.size() - kMaxListed, " more") : "");
  if (absent.size() == variables.size()) {
    return errors::NotFound("it has none of the graph's variables, ", listing);
  }
  if (warn) warn(StrCat("the checkpoint '", checkpoint.prefix, "' has no value for ", listing));
  return OkStatus();
}

StatusOr<std::vector<SavedSlice>> VariablesByName(const Model& model, Session& session) {
  // The checkpoint that was restored knows how the variables are cut.
  Checkpoint restored;
  if (!model.checkpoint.empty()) {
    restored = Checkpoint::Open(model.checkpoint).value_or(restored);
  }
  TF_ASSIGN_OR_RETURN(const auto partitions, Partitions(model, restored));
  std::vector<SavedSlice> slices;
  for (const Node* node : VariableNodes(*model.graph)) {
    const StatusOr<Tensor> value = session.ReadVariable(*node);
    if (errors::IsFailedPrecondition(value.status())) continue;
    TF_RETURN_IF_ERROR(value.status());
    const auto part = partitions.find(node->name());
    slices.push_back(part == partitions.end()
                         ? SavedSlice{node->name(), TensorSlice(value->shape()), *value}
                         : SavedSlice{part->second.full_name, part->second.slice, *value});
  }
  return slices;
}

}  // namespace graphrun
