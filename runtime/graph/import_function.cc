#include "runtime/graph/import_function.h"

#include <climits>
#include <map>
#include <optional>

#include "graphrun/proto/graph.pb.h"
#include "runtime/graph/frames.h"
#include "runtime/graph/names.h"
#include "runtime/graph/node_linker.h"
#include "runtime/io/encoded_nodes.h"
#include "runtime/registry/arg_ranges.h"

namespace graphrun {
namespace {

using Source = NodeLinker::Source;

// Consecutive outputs of one node or, for an argument, the outputs of consecutive feeds.
struct Tensors {
  Source At(int index) const {
    return is_argument ? Source{first.node + index, 0} : Source{first.node, first.output + index};
  }

  Source first;
  int count;
  bool is_argument = false;
};

class FunctionImporter {
 public:
  // `call` is a node that calls the function, which gives each argument its types.
  FunctionImporter(const proto::FunctionDef& def, const NodeInfo& call,
                   const FunctionLibrary& library)
      : def_(def),
        nodes_(library.file().encoded_nodes().Of(def)),
        call_(call),
        body_{Graph(library.file().outline().versions().producer(), UnownedPointer(&library))},
        linker_(&body_.graph, library, &call.attrs) {}

  StatusOr<CallGraph> Import(const std::vector<std::string>& kept_nodes) && {
    TF_RETURN_IF_ERROR(AddArguments());
    linker_.Reserve(nodes_.size());
    for (const EncodedNode node : nodes_) TF_RETURN_IF_ERROR(linker_.Declare(node));
    TF_RETURN_IF_ERROR(linker_.Link([this](std::string_view text, std::vector<Source>* sources) {
      return Resolve(text, sources);
    }));
    TF_ASSIGN_OR_RETURN(std::vector<Output> results, Results());
    TF_ASSIGN_OR_RETURN(std::vector<const Node*> targets, Targets());
    for (const std::string& name : kept_nodes) {
      if (const int node = linker_.Find(name); node >= 0) targets.push_back(linker_.Linked(node));
    }
    body_.SetResults(std::move(results), std::move(targets));
    return std::move(body_);
  }

 private:
  Status AddArguments() {
    for (const ArgDef& arg : call_.registration->def.inputs) {
      // The feeds are the linker's first nodes, so their numbers are their positions.
      const int first = static_cast<int>(body_.feed_types.size());
      const int count = static_cast<int>(*ArgLength(arg, call_.attrs));
      const Tensors tensors{{first, 0}, count, /*is_argument=*/true};
      if (!arguments_.try_emplace(arg.name, tensors).second) {
        return errors::InvalidArgument("two arguments are named '", arg.name, "'");
      }
      for (int i = 0; i < tensors.count; ++i) {
        linker_.Adopt(body_.AddFeed(i == 0 ? arg.name : StrCat(arg.name, ":", i),
                                    BaseType(call_.input_types[first + i])));
      }
    }
    return OkStatus();
  }

  // "argument" and "node:output" stand for whole lists, of which a further ":k" picks one tensor.
  Status Resolve(std::string_view text, std::vector<Source>* sources) {
    const TensorName name = ParseTensorName(text);
    const bool picks_one = name.node.size() < text.size();
    const std::optional<Tensors> list = ListNamed(name);
    if (!list || (picks_one && name.index >= list->count)) {
      return errors::InvalidArgument("'", text, "' names no argument and no output of a node");
    }
    const int end = picks_one ? name.index + 1 : list->count;
    for (int i = name.index; i < end; ++i) sources->push_back(list->At(i));
    return OkStatus();
  }

  std::optional<Tensors> ListNamed(TensorName name) {
    if (const auto found = arguments_.find(name.node); found != arguments_.end()) {
      return found->second;
    }
    const size_t colon = name.node.find(':');
    const int node = linker_.Find(name.node.substr(0, colon));
    if (colon == std::string_view::npos || node < 0) return std::nullopt;
    const std::string_view output = name.node.substr(colon + 1);
    const NodeInfo& signature = linker_.Signature(node);
    if (signature.registration == nullptr) {
      auto& numbers = unknown_outputs_[node];
      const int number = numbers.try_emplace({output, name.index}, numbers.size()).first->second;
      if (name.index == INT_MAX) return std::nullopt;
      return Tensors{{node, number - name.index}, name.index + 1};
    }
    const auto [ranges, is_new] = output_ranges_.try_emplace(node);
    if (is_new) ranges->second = OutputRanges(signature);
    const auto found = ranges->second.find(output);
    if (found == ranges->second.end()) return std::nullopt;
    const ArgRange range = found->second;
    return Tensors{{node, range.begin}, range.end - range.begin};
  }

  Status AppendResult(ArgRange range, const std::string& text, std::vector<Output>* results) {
    std::vector<Source> sources;
    TF_RETURN_IF_ERROR(Resolve(text, &sources));
    if (std::ssize(sources) != range.end - range.begin) {
      return errors::InvalidArgument("expected ", range.end - range.begin, " tensors, found ",
                                     sources.size());
    }
    for (int i = 0; i < std::ssize(sources); ++i) {
      TF_RETURN_IF_ERROR(linker_.CheckSource(sources[i], call_.output_types[range.begin + i]));
      results->push_back({linker_.Linked(sources[i].node), sources[i].output});
    }
    return OkStatus();
  }

  StatusOr<std::vector<Output>> Results() {
    absl::flat_hash_map<std::string_view, const std::string*> returned;
    for (const auto& entry : def_.ret()) returned[entry.key()] = &entry.value();
    const ArgRanges ranges = OutputRanges(call_);
    std::vector<Output> results;
    for (const ArgDef& arg : call_.registration->def.outputs) {
      const auto found = returned.find(arg.name);
      if (found == returned.end()) {
        return errors::InvalidArgument("it returns nothing for its result '", arg.name, "'");
      }
      const Status status = AppendResult(ranges.at(arg.name), *found->second, &results);
      TF_RETURN_IF_ERROR(errors::WithContext(status, "result '", arg.name, "'"));
    }
    return results;
  }

  StatusOr<std::vector<const Node*>> Targets() const {
    std::vector<const Node*> targets;
    for (const auto& entry : def_.control_ret()) {
      const int node = linker_.Find(entry.value());
      if (node < 0) {
        return errors::InvalidArgument("its control output '", entry.value(), "' names no node");
      }
      targets.push_back(linker_.Linked(node));
    }
    if (!targets.empty()) return targets;
    // A node within a loop cannot be waited for from outside it.
    TF_ASSIGN_OR_RETURN(const std::vector<int> loop_depths, LoopDepths(body_.graph));
    for (const Node* node : body_.graph.nodes()) {
      if (!node->is_known() || FeedIndex(*node) >= 0 || loop_depths[node->id()] > 0) continue;
      if (node->info()->registration->def.is_stateful) targets.push_back(node);
    }
    return targets;
  }

  const proto::FunctionDef& def_;
  absl::Span<const EncodedNode> nodes_;
  const NodeInfo& call_;
  CallGraph body_;
  NodeLinker linker_;
  NameMap<Tensors> arguments_;
  absl::flat_hash_map<int, ArgRanges> output_ranges_;  // By node.

  // By node. The outputs of an unknown op are numbered as they are first used.
  std::map<int, std::map<std::pair<std::string_view, int>, int>> unknown_outputs_;
};

}  // namespace

StatusOr<CallGraph> ImportFunction(const proto::FunctionDef& def, const RegisteredOp& signature,
                                   const AttrMap& attrs, const FunctionLibrary& library,
                                   const std::vector<std::string>& kept_nodes) {
  TF_ASSIGN_OR_RETURN(const NodeInfoPtr call, MakeNodeInfo(signature.def.name, signature, attrs));
  return FunctionImporter(def, *call, library).Import(kept_nodes);
}

}  // namespace graphrun
