#include "runtime/passes/fusion.h"

#include "absl/algorithm/container.h"
#include "runtime/graph/unfused.h"
#include "runtime/registry/op_forms.h"

namespace graphrun {
namespace {

// Appends to `awaited` what the members and their constants wait for. No constant is loaded.
std::shared_ptr<const CallGraph> CopyOfMembers(const Graph& graph, const FusedNodes& nodes,
                                               std::vector<const Node*>* awaited) {
  auto body = std::make_shared<CallGraph>(CallGraph{graph.EmptyLike()});
  absl::flat_hash_map<Output, Output> copies;
  for (const Output input : nodes.inputs) {
    const std::string name = StrCat(":", body->feed_types.size());
    copies.try_emplace(input, body->AddFeed(name, BaseType(input.dtype()))->output(0));
  }
  const auto copy = [&](const Node& node, std::vector<Output> inputs) {
    absl::c_copy(node.control_inputs(), std::back_inserter(*awaited));
    const Node* added =
        body->graph.AddNode(node.info(), std::move(inputs), {}, node.requested_device());
    for (int i = 0; i < node.num_outputs(); ++i)
      copies.try_emplace(node.output(i), added->output(i));
  };
  for (const Node* member : nodes.members) {
    std::vector<Output> inputs;
    for (const Output input : member->inputs()) {
      if (!copies.contains(input)) copy(*input.node, {});
      inputs.push_back(copies.at(input));
    }
    copy(*member, std::move(inputs));
  }
  std::vector<Output> results = {copies.at(nodes.result())};
  for (const Node* member : nodes.more_outputs) results.push_back(copies.at(member->output(0)));
  body->SetResults(std::move(results), {});
  return body;
}

bool MayWriteThroughRef(const Node* node) {
  return absl::c_any_of(node->info()->input_types, IsRefType) &&
         node->trait<trait::ReadsVariable>() == nullptr;
}

// Any other op may hand on an input's elements, as a slice of all of it does.
bool ComputesNewElements(const Node& node) {
  return node.trait<trait::Elementwise>() != nullptr ||
         node.trait<trait::Convolution>() != nullptr ||
         (node.trait<trait::Contraction>() != nullptr && node.num_inputs() == 2) ||
         UnfusedOf(*node.info()) != nullptr;
}

}  // namespace

AttrMap AttrsFromOrigin(const Node& origin, AttrMap attrs) {
  const AttrValue* earlier = origin.attrs().Find(kOriginAttr);
  const bool has_earlier = earlier != nullptr && earlier->Is(AttrKind::kString, /*is_list=*/false);
  attrs.Set(kOriginAttr, has_earlier ? *earlier : AttrValue(origin.op()));
  for (const char* name : {"_class", "_input_hostmem", "_output_hostmem"}) {
    if (const AttrValue* placement = origin.attrs().Find(name)) attrs.Set(name, *placement);
  }
  return attrs;
}

Status ReplaceByFused(Rewriter* rewriter, const FusedNodes& nodes, const Node& origin,
                      std::string_view op, AttrMap attrs) {
  attrs = AttrsFromOrigin(origin, std::move(attrs));
  std::vector<const Node*> awaited;
  attrs.Set(kUnfusedAttr, NameAttrList{.body = CopyOfMembers(rewriter->graph(), nodes, &awaited)});

  TF_ASSIGN_OR_RETURN(NodeInfoPtr info, MakeNodeInfoForInputs(origin.name(), op, std::move(attrs),
                                                              BaseTypesOf(nodes.inputs)));
  rewriter->InferredUpTo(nodes.last());
  rewriter->SetControlInputs(nodes.last(), std::move(awaited));
  rewriter->Replace(nodes.last(), std::move(info), nodes.inputs);
  for (int i = 0; i < std::ssize(nodes.more_outputs); ++i) {
    rewriter->Redirect(nodes.more_outputs[i]->output(0), nodes.last().output(i + 1));
  }
  return OkStatus();
}

bool IsFusible(const Node& node) {
  return node.is_pure() && node.output(0).dtype() == DT_FLOAT && node.num_inputs() > 0 &&
         node.info()->input_types[0] == DT_FLOAT && node.attrs().Find("_kernel") == nullptr;
}

const Node* SoleFollower(const Rewriter& rewriter, const Node& node) {
  const Node* reader = rewriter.SoleReader(node);
  if (reader == nullptr || !MayJoin(*reader, node)) return nullptr;
  const auto reads_later_output = [](Use use) {
    return !use.is_control() && use.tensor().index > 0;
  };
  const bool is_read_whole =
      reader->num_outputs() > 1 && absl::c_any_of(rewriter.UsesOf(*reader), reads_later_output);
  return is_read_whole ? nullptr : reader;
}

std::optional<Dims> ConstantIntegers(Output tensor, const TensorShape& shape) {
  const Constant* constant = tensor.node->constant();
  if (constant == nullptr || constant->shape() != shape) return std::nullopt;
  const StatusOr<Tensor> value = constant->Load();
  if (!value.ok()) return std::nullopt;
  return IntegerValues(*value);
}

bool IsChannelsLast(const Node& node) {
  const AttrValue* format = node.attrs().Find("data_format");
  return format == nullptr || (format->Is(AttrKind::kString, false) && format->s().ends_with("C"));
}

StableValues::StableValues(const Rewriter& rewriter) {
  const std::vector<const Node*>& nodes = rewriter.graph().nodes();
  if (absl::c_none_of(nodes, MayWriteThroughRef)) return;
  may_change_.resize(nodes.size());
  for (const Node* node : nodes) {
    if (rewriter.IsFree(*node) || ComputesNewElements(*node)) continue;
    may_change_[node->id()] = FeedIndex(*node) >= 0 || !ContainsAll(node->inputs());
  }
}

bool StableValues::Contains(Output tensor) const {
  if (may_change_.empty()) return true;
  if (tensor.node->constant() != nullptr) return true;
  const size_t id = tensor.node->id();
  return !IsRefType(tensor.dtype()) && id < may_change_.size() && !may_change_[id];
}

bool StableValues::ContainsAll(absl::Span<const Output> tensors) const {
  return absl::c_all_of(tensors, [this](Output tensor) { return Contains(tensor); });
}

}  // namespace graphrun
