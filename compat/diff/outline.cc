#include "compat/diff/outline.h"

#include "absl/algorithm/container.h"
#include "runtime/core/limit_errors.h"
#include "runtime/graph/function_library.h"
#include "runtime/registry/op_roles.h"
#include "runtime/registry/resource_handle.h"
#include "runtime/registry/variable.h"

namespace graphrun::compat {
namespace {

using Item = Outline::Item;
using Port = Outline::Port;
using Ports = std::vector<Port>;

// Each export makes up its own names for state.
bool MattersToResults(const AttrDef& attr) {
  return attr.kind != AttrKind::kFunc && attr.name != "container" &&
         attr.name != "use_node_name_sharing" && !attr.name.ends_with("shared_name") &&
         attr.name != "tensor_array_name";
}

std::string FormOf(const Node& node) {
  const auto* elementwise = node.trait<trait::Elementwise>();
  if (elementwise != nullptr && !elementwise->formula.empty()) {
    return std::string(elementwise->formula);
  }
  const auto* reader = node.trait<trait::ReadsVariable>();
  std::string form(reader != nullptr && !reader->plain_op.empty() ? reader->plain_op : node.op());
  const size_t size = form.size();
  if (size > 2 && form[size - 2] == 'V' && std::isdigit(form.back())) form.resize(size - 2);
  return form;
}

bool OnlyHandsOn(const Node& node) {
  return node.trait<trait::ForwardsInputs>() != nullptr || node.is_loop_boundary() ||
         (node.op() == "Cast" && node.output(0).dtype() == BaseType(node.input(0).dtype()));
}

class Outliner {
 public:
  Outliner(Session& session, Spool* spool) : session_(session), spool_(spool) {}

  StatusOr<Outline> Run(const Graph& graph, const Endpoints& endpoints,
                        const std::vector<int>& feed_numbers) && {
    Ports feeds;
    for (const Output feed : endpoints.feeds) {
      feeds.push_back(Add({.name = feed.node->name(),
                           .op = feed.node->op(),
                           .form = StrCat("feed ", feed_numbers[feeds.size()]),
                           .first_output = feed.index,
                           .follows_feeds = true}));
    }
    const std::vector<PartialTensorShape> shapes(feeds.size());
    const CallGraph call = ExtractCall(graph, endpoints, shapes);
    TF_RETURN_IF_ERROR(FetchHandles(call.graph));
    TF_ASSIGN_OR_RETURN(outline_.fetches, AddBody(call, "", feeds));
    KeepWhatIsNeeded();
    return std::move(outline_);
  }

 private:
  static constexpr size_t kMaxDepth = 64;

  Port Add(Item item) {
    outline_.items.push_back(std::move(item));
    return {static_cast<int>(outline_.items.size()) - 1};
  }

  Status FetchHandles(const Graph& graph) {
    std::vector<std::string> names;
    for (const Node* node : graph.nodes()) {
      if (node->op() == "VarHandleOp" && node->num_sources() == 0) names.push_back(node->name());
    }
    TF_ASSIGN_OR_RETURN(const std::vector<Tensor> handles, session_.Run({}, names));
    for (size_t i = 0; i < names.size(); ++i) handles_[names[i]] = handles[i];
    return OkStatus();
  }

  // Session::ReadVariable makes a copy, which for an embedding may be most of the model.
  StatusOr<Tensor> ValueOf(const Node& variable, const std::string& name) {
    const auto handle = handles_.find(name);
    if (handle == handles_.end()) return session_.ReadVariable(variable);
    TF_ASSIGN_OR_RETURN(Variable* const resource, ResourceOf<Variable>(handle->second));
    const std::lock_guard lock(resource->cell.mutex);
    TF_ASSIGN_OR_RETURN(const Tensor* value, resource->cell.Value());
    return *value;
  }

  // Returns the results.
  StatusOr<Ports> AddBody(const CallGraph& body, const std::string& scope, const Ports& arguments) {
    visited_nodes_ += body.graph.num_nodes();
    if (visited_nodes_ > GetLimit(Limit::kNodes)) {
      return LimitExceeded(Limit::kNodes, "the model's calls take too many nodes to compare");
    }
    open_bodies_.push_back(&body);
    std::vector<Ports> outputs(body.graph.num_nodes());
    const auto port_of = [&outputs](Output tensor) {
      return outputs[tensor.node->id()].at(tensor.index);
    };
    for (const Node* node : body.graph.nodes()) {
      if (FeedIndex(*node) >= 0) {
        outputs[node->id()] = {arguments.at(FeedIndex(*node))};
        continue;
      }
      Ports inputs;
      for (const Output input : node->inputs()) {
        if (!IsBackEdge(*input.node, *node)) inputs.push_back(port_of(input));
      }
      TF_ASSIGN_OR_RETURN(outputs[node->id()], AddNode(*node, scope, std::move(inputs)));
    }
    for (const Node* node : body.graph.nodes()) {
      for (const Output input : node->inputs()) {
        if (!IsBackEdge(*input.node, *node)) continue;
        outline_.items[port_of(node->output(0)).item].inputs.push_back(port_of(input));
      }
    }
    open_bodies_.pop_back();
    return outputs[body.results->id()];
  }

  // Returns the outputs.
  StatusOr<Ports> AddNode(const Node& node, const std::string& scope, Ports inputs) {
    const std::string name = scope + node.name();
    if (OnlyHandsOn(node)) return inputs;
    if (node.control_flow() == ControlFlow::kSwitch && outline_.items[inputs[0].item].is_weight()) {
      return Ports(node.num_outputs(), inputs[0]);
    }
    TF_ASSIGN_OR_RETURN(const std::optional<Port> weight, AddWeight(node, name));
    if (weight) return Ports{*weight};
    if (const auto bodies = BodiesToFollow(node); !bodies.empty()) {
      return AddFunctions(node, scope, bodies, std::move(inputs));
    }

    // Whoever uses a variable or a table also depends on the latest node that may have changed it.
    const Ports handles = HandlesAmong(node, inputs);
    for (const Port handle : handles) {
      const auto writer = writers_.find(handle);
      if (writer != writers_.end()) inputs.push_back(writer->second);
    }
    const auto* reader = node.trait<trait::ReadsVariable>();
    if (reader != nullptr && reader->plain_op == "Identity" && inputs.size() == 1) return inputs;
    const Port first = Add(ItemFor(node, name, std::move(inputs)));
    if (reader == nullptr && node.trait<trait::ReadsTable>() == nullptr) {
      for (const Port handle : handles) writers_[handle] = first;
    }
    Ports outputs;
    for (int i = 0; i < node.num_outputs(); ++i) outputs.push_back({first.item, i});
    return outputs;
  }

  static Ports HandlesAmong(const Node& node, const Ports& inputs) {
    Ports handles;
    for (size_t i = 0; node.is_known() && !node.forwards_refs() && i < inputs.size(); ++i) {
      const DataType dtype = node.info()->input_types[i];
      if (dtype == DT_RESOURCE || IsRefType(dtype)) handles.push_back(inputs[i]);
    }
    return handles;
  }

  static Item ItemFor(const Node& node, const std::string& name, Ports inputs) {
    Item item{.name = name, .op = node.op(), .form = FormOf(node), .inputs = std::move(inputs)};
    if (!node.is_known()) return item;
    const OpDef& def = node.info()->registration->def;
    item.is_elementwise = node.trait<trait::Elementwise>() != nullptr;
    item.commutes = def.is_commutative && item.inputs.size() == 2;
    for (const AttrDef& attr : def.attrs) {
      if (!MattersToResults(attr)) continue;
      const AttrValue& value = node.attrs().at(attr.name);
      const std::string text = value.DebugString();
      // A tensor's own fingerprint says where it is stored.
      const bool is_tensor = attr.kind == AttrKind::kTensor;
      item.attrs[attr.name] = {is_tensor ? Fingerprint().With(text) : value.fingerprint(), text,
                               attr.kind == AttrKind::kType};
    }
    return item;
  }

  StatusOr<std::optional<Port>> AddWeight(const Node& node, const std::string& name) {
    Item item{.name = name, .op = node.op()};
    if (const Constant* constant = node.constant()) {
      if (!HasDistances(constant->dtype())) return std::nullopt;
      const auto [known, is_new] = constants_.try_emplace(constant->id());
      if (is_new) {
        TF_ASSIGN_OR_RETURN(const Tensor value, constant->LoadOnce());
        TF_ASSIGN_OR_RETURN(known->second, spool_->Put(value));
      }
      item.weight = known->second;
      return Add(std::move(item));
    }
    if (!DeclaresVariable(*node.info())) return std::nullopt;
    const StatusOr<Tensor> value = ValueOf(node, name);
    if (!value.ok() || !HasDistances(value->dtype())) return std::nullopt;
    TF_ASSIGN_OR_RETURN(item.weight, spool_->Put(*value));
    return Add(std::move(item));
  }

  // None for a node that is to stay whole, as a recursive call does.
  std::vector<std::shared_ptr<const CallGraph>> BodiesToFollow(const Node& node) const {
    const FunctionUse use = FunctionUseOf(*node.info());
    if (use == FunctionUse::kNone || open_bodies_.size() > kMaxDepth) return {};
    const DataTypeSlice types = DataTypeSlice(node.info()->input_types).subspan(FirstArgument(use));
    std::vector<std::shared_ptr<const CallGraph>> bodies;
    for (const NameAttrList* function : FunctionsOf(*node.info())) {
      const auto body = BodyOf(*function, node.functions()).value_or(nullptr);
      if (body == nullptr || absl::c_linear_search(open_bodies_, body.get())) return {};
      const bool is_condition = use == FunctionUse::kWhile && bodies.empty();
      const DataTypeVector& results =
          is_condition ? body->result_types() : node.info()->output_types;
      if (!CheckSignature("", *body, types, results).ok()) return {};
      bodies.push_back(body);
    }
    return bodies;
  }

  StatusOr<Ports> AddFunctions(const Node& node, const std::string& scope,
                               const std::vector<std::shared_ptr<const CallGraph>>& bodies,
                               Ports inputs) {
    const FunctionUse use = FunctionUseOf(*node.info());
    const auto add_body = [&](int index, const Ports& arguments) {
      return AddBody(*bodies[index], StrCat(scope, ScopeOfFunction(*node.info(), index), "/"),
                     arguments);
    };
    const auto add_output = [&](int index, std::string form, Ports sources) {
      return Add({.name = scope + node.name(),
                  .op = node.op(),
                  .form = std::move(form),
                  .inputs = std::move(sources),
                  .first_output = index,
                  .is_junction = true});
    };
    if (use == FunctionUse::kCall) return add_body(0, inputs);
    if (use == FunctionUse::kWhile) {
      std::vector<int> changing;
      for (int i = 0; i < node.num_outputs(); ++i) {
        if (PassesOnArgument(*bodies[1], i)) continue;
        changing.push_back(i);
        inputs[i] = add_output(i, "loop variable", {inputs[i]});
      }
      TF_ASSIGN_OR_RETURN(const Ports condition, add_body(0, inputs));
      TF_ASSIGN_OR_RETURN(const Ports next, add_body(1, inputs));
      for (const int i : changing) {
        Ports& sources = outline_.items[inputs[i].item].inputs;
        sources.push_back(next[i]);
        absl::c_copy(condition, std::back_inserter(sources));
      }
      return inputs;
    }
    std::vector<Ports> sources(node.num_outputs(), {inputs.front()});
    for (int branch = 0; branch < std::ssize(bodies); ++branch) {
      TF_ASSIGN_OR_RETURN(const Ports results,
                          add_body(branch, {inputs.begin() + 1, inputs.end()}));
      for (size_t i = 0; i < results.size(); ++i) sources[i].push_back(results[i]);
    }
    Ports outputs;
    for (int i = 0; i < node.num_outputs(); ++i) {
      outputs.push_back(add_output(i, "choice", std::move(sources[i])));
    }
    return outputs;
  }

  // Assertions go, whose messages hold the names of nodes.
  void KeepWhatIsNeeded() {
    std::vector<Item>& items = outline_.items;
    std::vector<bool> is_needed(items.size());
    for (Ports pending = outline_.fetches; !pending.empty();) {
      const int item = pending.back().item;
      pending.pop_back();
      if (!is_needed[item]) absl::c_copy(items[item].inputs, std::back_inserter(pending));
      is_needed[item] = true;
    }
    std::vector<int> places(items.size());
    std::vector<Item> kept;
    for (size_t i = 0; i < items.size(); ++i) {
      places[i] = static_cast<int>(kept.size());
      if (is_needed[i]) kept.push_back(std::move(items[i]));
    }
    items = std::move(kept);
    for (Port& fetch : outline_.fetches) fetch.item = places[fetch.item];
    for (Item& item : items) {
      for (Port& input : item.inputs) input.item = places[input.item];
    }
    // A second round carries it around the loops.
    for (int round = 0; round < 2; ++round) {
      for (Item& item : items) {
        for (const Port input : item.inputs) item.follows_feeds |= items[input.item].follows_feeds;
      }
    }
  }

  Session& session_;
  Spool* spool_;
  Outline outline_;
  std::vector<const CallGraph*> open_bodies_;
  int64_t visited_nodes_ = 0;
  absl::flat_hash_map<std::string, Tensor> handles_;     // Of the variables outside functions.
  absl::flat_hash_map<Fingerprint, Spooled> constants_;  // By their id.
  absl::flat_hash_map<Port, Port> writers_;              // By what they write.
};

}  // namespace

StatusOr<Outline> Outline::Of(const Graph& graph, const Endpoints& endpoints,
                              const std::vector<int>& feed_numbers, Session& session,
                              Spool* spool) {
  return Outliner(session, spool).Run(graph, endpoints, feed_numbers);
}

std::string Outline::NameOf(Port port) const {
  return StrCat(items[port.item].name, ":", items[port.item].first_output + port.index);
}

}  // namespace graphrun::compat
