#include "runtime/interactive/import_part.h"

#include <google/protobuf/util/message_differencer.h>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "graphrun/proto/graph.pb.h"
#include "runtime/graph/function_library.h"
#include "runtime/graph/import.h"
#include "runtime/graph/names.h"
#include "runtime/interactive/client_nodes.h"

namespace graphrun {
namespace {

// Maps are lists of entries to us, and their writers put those in any order.
proto::FunctionDef ComparableForm(proto::FunctionDef function) {
  const auto sort = [](auto* entries) {
    absl::c_stable_sort(*entries, [](const auto& a, const auto& b) { return a.key() < b.key(); });
  };
  sort(function.mutable_attr());
  sort(function.mutable_ret());
  sort(function.mutable_control_ret());
  for (proto::NodeDef& node : *function.mutable_node_def()) {
    RemoveClientMark(&node);
    sort(node.mutable_attr());
  }
  for (auto& [index, attrs] : *function.mutable_arg_attr()) sort(attrs.mutable_attr());
  return function;
}

// Puts into `novel` what `offered` has and `present` lacks.
Status FindNovelties(const proto::FunctionDefLibrary& present,
                     const proto::FunctionDefLibrary& offered, proto::FunctionDefLibrary* novel) {
  absl::flat_hash_map<std::string_view, const proto::FunctionDef*> by_name;
  for (const proto::FunctionDef& function : present.function()) {
    by_name.emplace(function.signature().name(), &function);
  }
  for (const proto::FunctionDef& function : offered.function()) {
    const auto [entry, is_new] = by_name.emplace(function.signature().name(), &function);
    if (is_new) {
      *novel->add_function() = function;
    } else if (!google::protobuf::util::MessageDifferencer::Equals(ComparableForm(*entry->second),
                                                                   ComparableForm(function))) {
      return errors::InvalidArgument("the graph already has a different function '", entry->first,
                                     "'");
    }
  }
  absl::flat_hash_map<std::string_view, std::string_view> gradients;
  for (const proto::GradientDef& gradient : present.gradient()) {
    gradients.emplace(gradient.function_name(), gradient.gradient_func());
  }
  for (const proto::GradientDef& gradient : offered.gradient()) {
    const auto found = gradients.find(gradient.function_name());
    if (found == gradients.end()) {
      *novel->add_gradient() = gradient;
    } else if (found->second != gradient.gradient_func()) {
      return errors::InvalidArgument("function '", gradient.function_name(),
                                     "' already has the gradient '", found->second, "'");
    }
  }
  absl::flat_hash_set<std::string> saved;
  for (const auto& gradient : present.registered_gradients()) {
    saved.insert(gradient.SerializeAsString());
  }
  for (const auto& gradient : offered.registered_gradients()) {
    if (!saved.contains(gradient.SerializeAsString())) {
      *novel->add_registered_gradients() = gradient;
    }
  }
  return OkStatus();
}

void AddStandIns(const proto::GraphDef& def, const MergeOptions& options, proto::GraphDef* out) {
  if (options.substitutes.empty()) return;
  absl::flat_hash_set<std::string_view> absent;
  for (const auto& [port, substitute] : options.substitutes) absent.insert(port.first);
  for (const proto::NodeDef& node : def.node()) absent.erase(node.name());
  for (const proto::NodeDef& node : def.node()) {
    for (const std::string_view input : node.input()) {
      const std::string_view name =
          input.starts_with('^') ? input.substr(1) : ParseTensorName(input).node;
      if (absent.erase(name) == 0) continue;
      proto::NodeDef* stand_in = out->add_node();
      stand_in->set_name(std::string(name));
      stand_in->set_op(std::string(kStandInOp));
    }
  }
}

bool HasOpAmong(const proto::GraphDef& def, const FunctionLibrary& functions) {
  return absl::c_any_of(def.node(), [&functions](const proto::NodeDef& node) {
    return functions.Signature(node.op()).value_or(nullptr) != nullptr;
  });
}

}  // namespace

StatusOr<Graph> ImportPart(std::string_view graph_def, const MergeOptions& options,
                           const FunctionLibrary* functions) {
  TF_ASSIGN_OR_RETURN(GraphFile file, GraphFile::ParseBinary(std::string(graph_def)));
  proto::GraphDef supplement;
  AddStandIns(file.def(), options, &supplement);
  if (functions != nullptr && HasOpAmong(file.def(), *functions)) {
    proto::FunctionDefLibrary known;
    TF_RETURN_IF_ERROR(functions->CopyDefinitions(&known));
    TF_RETURN_IF_ERROR(FindNovelties(file.def().library(), known, supplement.mutable_library()));
  }
  if (supplement.node_size() > 0 || supplement.library().function_size() > 0) {
    // One message after another reads as their union.
    TF_ASSIGN_OR_RETURN(file,
                        GraphFile::ParseBinary(StrCat(graph_def, supplement.SerializeAsString())));
  }
  return ImportGraph(file);
}

StatusOr<std::shared_ptr<const FunctionLibrary>> CombineLibraries(const FunctionLibrary* first,
                                                                  const FunctionLibrary* second) {
  if (second == nullptr || second == first) return first ? first->shared_from_this() : nullptr;
  if (first == nullptr) return second->shared_from_this();
  proto::FunctionDefLibrary present;
  proto::FunctionDefLibrary offered;
  TF_RETURN_IF_ERROR(first->CopyDefinitions(&present));
  TF_RETURN_IF_ERROR(second->CopyDefinitions(&offered));
  proto::GraphDef both;
  *both.mutable_library() = present;
  TF_RETURN_IF_ERROR(FindNovelties(present, offered, both.mutable_library()));
  both.mutable_versions()->set_producer(std::min(first->file().def().versions().producer(),
                                                 second->file().def().versions().producer()));
  TF_ASSIGN_OR_RETURN(GraphFile file, GraphFile::ParseBinary(both.SerializeAsString()));
  return std::make_shared<const FunctionLibrary>(std::move(file));
}

}  // namespace graphrun
