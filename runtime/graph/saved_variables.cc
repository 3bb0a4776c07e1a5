#include "runtime/graph/saved_variables.h"

#include <algorithm>
#include <deque>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_replace.h"
#include "graphrun/proto/meta_graph.pb.h"
#include "runtime/graph/attr_entries.h"
#include "runtime/graph/names.h"

namespace graphrun {
namespace {

using NodeDefsByName = absl::flat_hash_map<std::string_view, const proto::NodeDef*>;

NodeDefsByName IndexByName(const google::protobuf::RepeatedPtrField<proto::NodeDef>& nodes) {
  NodeDefsByName index;
  for (const proto::NodeDef& node : nodes) index[node.name()] = &node;
  return index;
}

// An empty node stands for one that is not there.
const proto::NodeDef& SourceOfInput(const NodeDefsByName& nodes, std::string_view input) {
  const auto found = nodes.find(input.substr(0, input.find(':')));
  return found == nodes.end() ? proto::NodeDef::default_instance() : *found->second;
}

// The key of the checkpoint that a tensor of a function is read from; empty for any other tensor.
std::string RestoredKey(const NodeDefsByName& nodes, std::string_view tensor) {
  const proto::NodeDef& copy = SourceOfInput(nodes, tensor);
  if (copy.op() == "Identity" && copy.input_size() > 0) tensor = copy.input(0);
  const proto::NodeDef& restore = SourceOfInput(nodes, tensor);
  if (restore.op() != "RestoreV2" || restore.input_size() < 2) return "";
  const auto& keys =
      AttrEntryOrEmpty(SourceOfInput(nodes, restore.input(1)), "value").tensor().string_val();
  const int index = ParseTensorName(tensor).index;
  return index < keys.size() ? keys[index] : "";
}

// The saver's restore op calls a function with the handles of all variables.
std::map<std::string, std::string> VariablesByKey(const proto::MetaGraphDef& meta) {
  std::map<std::string, std::string> variables;
  const NodeDefsByName top = IndexByName(meta.graph_def().node());
  const proto::NodeDef& call = SourceOfInput(top, meta.saver_def().restore_op_name());
  for (const proto::FunctionDef& function : meta.graph_def().library().function()) {
    if (function.signature().name() != AttrEntryOrEmpty(call, "f").func().name()) continue;
    NodeDefsByName handles;  // By argument.
    for (int i = 0; i < std::min(call.input_size(), function.signature().input_arg_size()); ++i) {
      handles[function.signature().input_arg(i).name()] = &SourceOfInput(top, call.input(i));
    }
    const NodeDefsByName nodes = IndexByName(function.node_def());
    for (const proto::NodeDef& node : function.node_def()) {
      if (node.op() != "AssignVariableOp" || node.input_size() < 2) continue;
      const proto::NodeDef& handle = SourceOfInput(handles, node.input(0));
      if (handle.op() != "VarHandleOp") continue;
      const std::string& shared_name = AttrEntryOrEmpty(handle, "shared_name").s();
      variables[RestoredKey(nodes, node.input(1))] =
          shared_name.empty() ? handle.name() : shared_name;
    }
  }
  return variables;
}

}  // namespace

std::map<int, std::string> VariablesOfObjects(const GraphFile& file) {
  std::map<int, std::string> variables;
  if (file.meta_graph() == nullptr) return variables;
  const auto& objects = file.meta_graph()->object_graph_def().nodes();
  if (objects.empty()) return variables;
  const std::map<std::string, std::string> by_key = VariablesByKey(*file.meta_graph());
  size_t longest_key = 0;
  for (const auto& [key, name] : by_key) longest_key = std::max(longest_key, key.size());

  // An object's key is the first path that a breadth-first search finds to it.
  std::vector<bool> is_reached(objects.size());
  is_reached[0] = true;
  for (std::deque<std::pair<int, std::string>> queue = {{0, ""}}; !queue.empty();
       queue.pop_front()) {
    const auto& [id, path] = queue.front();
    const auto found = by_key.find(path + ".ATTRIBUTES/VARIABLE_VALUE");
    if (found != by_key.end()) variables[id] = found->second;
    if (path.size() > longest_key) continue;
    for (const proto::SavedObject::Reference& child : objects[id].children()) {
      const int next = child.node_id();
      if (next < 0 || next >= objects.size() || is_reached[next]) continue;
      is_reached[next] = true;
      queue.emplace_back(
          next,
          StrCat(path, absl::StrReplaceAll(child.local_name(), {{".", ".."}, {"/", ".S"}}), "/"));
    }
  }
  return variables;
}

}  // namespace graphrun
