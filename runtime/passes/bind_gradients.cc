#include "runtime/passes/bind_gradients.h"

#include <optional>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "runtime/core/exceptions.h"
#include "runtime/graph/function_library.h"
#include "runtime/graph/names.h"
#include "runtime/registry/variable.h"

namespace graphrun {
namespace {

// Each function within another takes a level of the stack.
constexpr int kMaxBindingDepth = 64;

// A tensor that a gradient captures, in the terms of SavedGradient::captures.
struct Capture {
  bool operator==(const Capture& other) const {
    return dtype == other.dtype && source.fingerprint() == other.source.fingerprint();
  }

  AttrValue source;
  DataType dtype;
};

// A function with its gradients bound. It takes `captures` after its own arguments.
struct BoundFunction {
  NameAttrList function;
  std::vector<Capture> captures;
  bool is_changed = false;
};

template <typename T>
int64_t FindOrAppend(std::vector<T>* items, const T& item) {
  const int64_t index = absl::c_find(*items, item) - items->begin();
  if (index == std::ssize(*items)) items->push_back(item);
  return index;
}

bool DependsOn(const Node* node, const Node& ancestor) {
  absl::flat_hash_set<const Node*> seen;
  for (std::vector<const Node*> open = {node}; !open.empty();) {
    node = open.back();
    open.pop_back();
    if (node == &ancestor) return true;
    if (!seen.insert(node).second) continue;
    for (const Output input : node->inputs()) open.push_back(input.node);
    absl::c_copy(node->control_inputs(), std::back_inserter(open));
  }
  return false;
}

// Without a description, the results can still be placed if there is one for each floating input
// that can have any. The outputs of a custom_gradient's IdentityN that are read have none.
std::optional<std::vector<int64_t>> EvidentResults(const Graph& graph, const Node& node,
                                                   size_t count) {
  int first = 0;
  for (const Node* consumer : graph.nodes()) {
    for (const Output input : consumer->inputs()) {
      if (input.node == &node && node.op() == "IdentityN") first = std::max(first, input.index + 1);
    }
  }
  std::vector<int64_t> results;
  for (int i = first; i < node.num_inputs(); ++i) {
    const DataType dtype = BaseType(node.input(i).dtype());
    if (DataTypeIsFloating(dtype) || DataTypeIsComplex(dtype)) results.push_back(i);
  }
  return results.size() == count ? std::optional(results) : std::nullopt;
}

// Gives a node further inputs, and new attrs in which its list of input types has yet to grow.
void ExtendNode(Graph* graph, const Node& node, std::vector<Output> inputs, AttrMap attrs) {
  if (std::ssize(inputs) > node.num_inputs()) {
    for (const char* stale : {"T", "Tin", "_output_shapes", "_read_only_resource_inputs"}) {
      attrs.Erase(stale);
    }
  }
  DataTypeVector types;
  for (const Output input : inputs) types.push_back(input.dtype());
  graph->ReplaceNode(
      &node, OrThrow(MakeNodeInfoForInputs(node.name(), node.op(), std::move(attrs), types)),
      std::move(inputs));
}

// The graph, or the body of one function, whose nodes are being bound.
class CaptureScope {
 public:
  // `whole` is null for a function.
  CaptureScope(CallGraph* call, std::string function, const Graph* whole)
      : call_(call), function_(std::move(function)), whole_(whole) {}

  Graph& graph() const { return call_->graph; }

  // Those that have become further arguments.
  const std::vector<Capture>& outer_captures() const { return outer_captures_; }

  // The tensors, for `user` to read. Absent if any is out of its reach.
  std::optional<std::vector<Output>> Find(const std::vector<Capture>& captures, const Node& user) {
    std::vector<Output> tensors;
    for (const Capture& capture : captures) {
      Output tensor = Find(capture);
      if (tensor.node == nullptr || BaseType(tensor.dtype()) != capture.dtype) return std::nullopt;
      if (tensor.node == &user && user.op() == "IdentityN") tensor = user.input(tensor.index);
      if (!absl::c_linear_search(user.inputs(), tensor) && DependsOn(tensor.node, user)) {
        return std::nullopt;
      }
      tensors.push_back(tensor);
    }
    return tensors;
  }

 private:
  Output Find(const Capture& capture) {
    const AttrValue& source = capture.source;
    if (source.Is(AttrKind::kTensor, /*is_list=*/false)) {
      const AttrMap attrs = {{"dtype", source.tensor().dtype()}, {"value", source}};
      const std::string name = graph().UniqueName("captured");
      return graph()
          .AddNode(OrThrow(MakeNodeInfoForInputs(name, "Const", attrs, {})), {})
          ->output(0);
    }
    const bool is_variable = source.Is(AttrKind::kString, /*is_list=*/false);
    const bool is_tensor = source.Is(AttrKind::kString, /*is_list=*/true) && source.size() == 2;
    if (!is_variable && !is_tensor) return {};
    if (whole_ != nullptr) return is_variable ? VariableNamed(source.s()) : Output();
    if (is_tensor && source.strings()[0] == function_) {
      const TensorName name = ParseTensorName(source.strings()[1]);
      return {graph().NodeNamed(name.node), name.index};
    }
    const int64_t index = FindOrAppend(&outer_captures_, capture);
    if (index == std::ssize(outer_feeds_)) {
      outer_feeds_.push_back(call_->AddFeed(graph().UniqueName("captured"), capture.dtype));
    }
    return outer_feeds_[index]->output(0);
  }

  Output VariableNamed(const std::string& name) const {
    const auto found = absl::c_find_if(whole_->nodes(), [&name](const Node* node) {
      return node->op() == "VarHandleOp" && VariableName(*node->info()) == name;
    });
    if (found == whole_->nodes().end()) return {};
    const Node* copy = graph().NodeNamed((*found)->name());
    return (copy != nullptr ? copy : graph().AddNode((*found)->info(), {}))->output(0);
  }

  CallGraph* call_;
  std::string function_;
  const Graph* whole_;
  std::vector<Capture> outer_captures_;
  std::vector<const Node*> outer_feeds_;
};

class GradientBinder {
 public:
  explicit GradientBinder(const FunctionLibrary& library) : library_(library) {
    for (const auto& [type, gradient] : library.saved_gradients()) {
      for (const AttrValue& source : gradient.captures) {
        if (!source.Is(AttrKind::kString, /*is_list=*/true) || source.size() != 2) continue;
        captured_nodes_[source.strings()[0]].emplace_back(
            ParseTensorName(source.strings()[1]).node);
      }
    }
  }

  // Returns whether any node changed.
  bool Bind(const std::vector<const Node*>& nodes, CaptureScope* scope) {
    bool is_changed = false;
    for (const Node* node : nodes) {
      if (!node->is_known()) continue;
      is_changed |= node->runs_functions() ? BindCaller(*node, scope) : BindNode(*node, scope);
    }
    return is_changed;
  }

 private:
  bool BindNode(const Node& node, CaptureScope* scope) {
    const std::string_view type = GradientTypeOf(node);
    const auto found = library_.saved_gradients().find(type);
    if (type.empty() || found == library_.saved_gradients().end()) return false;
    const SavedGradient& saved = found->second;
    if (BoundGradient::Of(node) || !IsFullyKnown({saved.function}, &library_)) return false;
    const auto body = OrThrow(BodyOf({saved.function}, &library_));
    const size_t seeds = node.num_outputs();
    if (body->feed_types.size() != seeds + saved.captures.size()) return false;
    const size_t count = body->result_types().size();
    const auto results =
        saved.results ? saved.results : EvidentResults(scope->graph(), node, count);
    if (!results || results->size() != count) return false;

    // A gradient may have custom gradients in turn.
    const BoundFunction function = BindFunction({saved.function});
    std::vector<Capture> captures;
    for (const AttrValue& source : saved.captures) {
      captures.push_back({source, body->feed_types[seeds + captures.size()]});
    }
    absl::c_copy(function.captures, std::back_inserter(captures));
    if (!captures.empty() && node.op() != "IdentityN") return false;
    const std::optional<std::vector<Output>> tensors = scope->Find(captures, node);
    if (!tensors) return false;

    BoundGradient bound{function.function, *results};
    std::vector<Output> inputs = node.inputs();
    for (const Output tensor : *tensors) bound.captures.push_back(FindOrAppend(&inputs, tensor));
    AttrMap attrs = node.attrs();
    bound.WriteTo(&attrs);
    ExtendNode(&scope->graph(), node, std::move(inputs), std::move(attrs));
    return true;
  }

  bool BindCaller(const Node& node, CaptureScope* scope) {
    const FunctionUse use = FunctionUseOf(*node.info());
    if (use == FunctionUse::kNone || !DeclaredGradientOf(node).empty()) return false;
    std::vector<Capture> captures;
    bool is_changed = false;
    for (const NameAttrList* function : FunctionsOf(*node.info())) {
      const BoundFunction bound = BindFunction(*function);
      is_changed |= bound.is_changed;
      for (const Capture& capture : bound.captures) FindOrAppend(&captures, capture);
    }
    const auto can_grow = [&](const NameAttrList* function) {
      return captures.empty() || Rewritable(*function) != nullptr;
    };
    if (!is_changed || !absl::c_all_of(FunctionsOf(*node.info()), can_grow)) return false;
    const std::optional<std::vector<Output>> tensors = scope->Find(captures, node);
    if (!tensors) return false;

    std::vector<Output> inputs = node.inputs();
    absl::c_copy(*tensors, std::back_inserter(inputs));
    AttrMap attrs = node.attrs();
    for (const AttrDef& attr : node.info()->registration->def.attrs) {
      if (attr.kind != AttrKind::kFunc) continue;
      std::vector<NameAttrList> functions;
      for (const NameAttrList& function : node.attrs().at(attr.name).funcs()) {
        functions.push_back(Taking(captures, BindFunction(function), attr.name == "body"));
      }
      attrs.Set(attr.name, attr.is_list ? AttrValue(functions) : AttrValue(functions.front()));
    }
    const AttrValue* saved = attrs.Find("output_shapes");
    if (use == FunctionUse::kWhile && saved != nullptr && saved->Is(AttrKind::kShape, true) &&
        saved->size() > 0) {
      const auto known = saved->shapes();
      std::vector<PartialTensorShape> shapes(known.begin(), known.end());
      shapes.resize(inputs.size());
      attrs.Set("output_shapes", std::move(shapes));
    }
    ExtendNode(&scope->graph(), node, std::move(inputs), std::move(attrs));
    return true;
  }

  // All functions of a node take the same arguments, and the body of a loop hands them on.
  NameAttrList Taking(const std::vector<Capture>& captures, const BoundFunction& bound,
                      bool is_loop_body) const {
    if (captures.empty() || (captures == bound.captures && !is_loop_body)) return bound.function;
    CallGraph body = CopyCall(*OrThrow(BodyOf(bound.function, &library_)));
    const int own_count = static_cast<int>(body.feed_types.size() - bound.captures.size());
    body.feed_types.resize(own_count);
    std::vector<Output> results = body.results->inputs();
    absl::flat_hash_map<Output, Output> moved;
    const std::vector<const Node*> nodes = body.graph.nodes();
    std::vector<Output> feeds;
    for (const Capture& capture : captures) {
      feeds.push_back(body.AddFeed(body.graph.UniqueName("captured"), capture.dtype)->output(0));
    }
    for (const Node* node : nodes) {
      if (const int index = FeedIndex(*node) - own_count; index >= 0) {
        moved[node->output(0)] =
            feeds[absl::c_find(captures, bound.captures[index]) - captures.begin()];
      }
      for (int i = 0; i < node->num_inputs(); ++i) {
        const auto found = moved.find(node->input(i));
        if (found != moved.end()) body.graph.SetInput(node, i, found->second);
      }
    }
    if (is_loop_body) absl::c_copy(feeds, std::back_inserter(results));
    body.SetResults(std::move(results), body.results->control_inputs());
    return {bound.function.name, {}, std::make_shared<CallGraph>(std::move(body))};
  }

  // Null for a body that could not be written to a file again.
  std::shared_ptr<const CallGraph> Rewritable(const NameAttrList& function) const {
    const auto body = BodyOf(function, &library_).value_or(nullptr);
    const auto is_known = std::mem_fn(&Node::is_known);
    return body != nullptr && absl::c_all_of(body->graph.nodes(), is_known) ? body : nullptr;
  }

  BoundFunction BindFunction(const NameAttrList& function) {
    const std::shared_ptr<const CallGraph> original = Rewritable(function);
    if (original == nullptr) return {function};
    // A recursive call finds it still unchanged.
    const auto [entry, is_new] = bound_.try_emplace(original, BoundFunction{function});
    if (!is_new || depth_ == kMaxBindingDepth) return entry->second;

    // A tensor that only a gradient reads is not in the ordinary body.
    const auto captured = captured_nodes_.find(function.name);
    CallGraph body = function.body != nullptr || captured == captured_nodes_.end()
                         ? CopyCall(*original)
                         : OrThrow(library_.InstantiateKeeping(function, captured->second));
    if (!absl::c_all_of(body.graph.nodes(), std::mem_fn(&Node::is_known)))
      body = CopyCall(*original);
    CaptureScope scope(&body, function.name, nullptr);
    ++depth_;
    const bool is_changed = Bind(std::vector(body.graph.nodes()), &scope);
    --depth_;
    if (!is_changed) return {function};

    std::vector<const Node*> targets;
    for (const Node* target : original->results->control_inputs()) {
      targets.push_back(body.graph.NodeNamed(target->name()));
    }
    body.SetResults(body.results->inputs(), std::move(targets));
    return bound_[original] = {{function.name, {}, std::make_shared<CallGraph>(std::move(body))},
                               scope.outer_captures(),
                               /*is_changed=*/true};
  }

  const FunctionLibrary& library_;
  absl::flat_hash_map<std::string, std::vector<std::string>> captured_nodes_;  // By function.
  absl::flat_hash_map<std::shared_ptr<const CallGraph>, BoundFunction> bound_;
  int depth_ = 0;
};

}  // namespace

Status BindSavedGradients(CallGraph* call, const std::vector<const Node*>& nodes,
                          const Graph& whole) try {
  const FunctionLibrary* library = call->graph.functions();
  if (library == nullptr || library->saved_gradients().empty()) return OkStatus();
  CaptureScope scope(call, "", &whole);
  GradientBinder(*library).Bind(nodes, &scope);
  call->Prune();
  return OkStatus();
} catch (...) {
  return errors::FromCurrentException();
}

}  // namespace graphrun
