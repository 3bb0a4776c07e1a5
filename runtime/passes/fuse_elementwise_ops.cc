#include "absl/algorithm/container.h"
#include "runtime/passes/passes.h"
#include "runtime/passes/program_builder.h"

namespace graphrun {
namespace {

// Whether a value of `shape` is sure to be repeated in one of `whole`, other than along the last
// axis. A group would compute it again for each repeat.
bool IsRepeatedIn(const PartialTensorShape& shape, const PartialTensorShape& whole) {
  if (shape.unknown_rank() || shape.num_elements() == 1) return false;
  if (whole.unknown_rank()) return shape.IsFullyDefined();
  for (int from_end = 2; from_end <= whole.dims(); ++from_end) {
    const int64_t size = from_end <= shape.dims() ? shape.dim_size(shape.dims() - from_end) : 1;
    if (size == 1 && whole.dim_size(whole.dims() - from_end) != 1) return true;
  }
  return false;
}

bool MayHaveLongRows(const PartialTensorShape& shape) {
  return shape.unknown_rank() || (shape.dims() > 0 && shape.dim_sizes().back() != 1);
}

// A group's root is its last member, and makes output 0. Any other member is read within the group
// only, or has the root's shape and makes a further output. The kernel sees whether sizes fit, so
// shapes decide only what is worth fusing.
class ElementwiseFuser {
 public:
  explicit ElementwiseFuser(Rewriter* rewriter)
      : rewriter_(rewriter),
        stable_(*rewriter),
        roots_(rewriter->graph().num_nodes()),
        members_(roots_.size()),
        makes_output_(roots_.size()) {}

  Status Run() {
    const std::vector<const Node*>& nodes = rewriter_->graph().nodes();
    for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) Assign(**node);
    return rewriter_->Sweep([this](const Node& node) { return Fuse(node); });
  }

 private:
  // The group of the node's first reader, if the node has room in it; else null.
  const Node* GroupToJoin(const Node& node) const {
    const Node* first = nullptr;
    for (const Use use : rewriter_->UsesOf(node)) {
      if (use.is_control()) return nullptr;
      if (first == nullptr || use.node->id() < first->id()) first = use.node;
    }
    const Node* const root = first == nullptr ? nullptr : roots_[first->id()];
    // A slice reads an input of its group.
    if (root == nullptr || slices_.contains(first) ||
        std::ssize(members_[root->id()]) == kMaxGroupNodes ||
        node.requested_device() != root->requested_device() ||
        !stable_.ContainsAll(node.inputs())) {
      return nullptr;
    }
    return root;
  }

  bool IsWithin(Use use, const Node& root) const {
    return roots_[use.node->id()] == &root && !slices_.contains(use.node);
  }

  bool IsReadOnlyWithin(const Node& node, const Node& root) const {
    return absl::c_all_of(rewriter_->UsesOf(node), [&](Use use) { return IsWithin(use, root); });
  }

  // A reader that comes after the root cannot lead to an input of the group, and a free root is
  // never dead.
  bool MayMakeOutput(const Node& node, const Node& root) const {
    const auto is_in_time = [&](Use use) {
      return use.node->id() > root.id() || IsWithin(use, root);
    };
    const PartialTensorShape shape = rewriter_->ShapeOf(node.output(0));
    return absl::c_all_of(rewriter_->UsesOf(node), is_in_time) && shape.dims() > 0 &&
           shape.dim_sizes() == rewriter_->ShapeOf(root.output(0)).dim_sizes() &&
           rewriter_->IsFree(root);
  }

  bool MayBeMember(const Node& node, Opcode opcode, const Node& root) const {
    const PartialTensorShape whole = rewriter_->ShapeOf(root.output(0));
    if (IsRepeatedIn(rewriter_->ShapeOf(node.output(0)), whole)) return false;
    if (!Reduces(opcode)) return true;
    const PartialTensorShape reduced = rewriter_->ShapeOf(node.input(0));
    return MayHaveLongRows(whole) && MayHaveLongRows(reduced) &&
           (whole.unknown_rank() || reduced.unknown_rank() ||
            PartialTensorShape(whole.dim_sizes().last(1))
                .IsCompatibleWith(PartialTensorShape(reduced.dim_sizes().last(1))));
  }

  void Assign(const Node& node) {
    const std::optional<Opcode> opcode = OpcodeOf(rewriter_, node);
    const Node* root = GroupToJoin(node);
    if (!opcode) {
      if (root == nullptr || !IsReadOnlyWithin(node, *root)) return;
      std::optional<ColumnSlices> slices = ColumnSlicesOf(rewriter_, node);
      if (!slices) return;
      slices_.emplace(&node, *std::move(slices));
    } else if (root == nullptr || !MayBeMember(node, *opcode, *root)) {
      if (Reduces(*opcode)) return;
      root = &node;
    } else if (!IsReadOnlyWithin(node, *root)) {
      if (Reduces(*opcode)) return;
      makes_output_[node.id()] = MayMakeOutput(node, *root);
      if (!makes_output_[node.id()]) root = &node;
    }
    roots_[node.id()] = root;
    members_[root->id()].push_back(&node);
  }

  Status Fuse(const Node& root) {
    const std::vector<const Node*>& members = members_[root.id()];
    if (members.size() < 2) return OkStatus();
    FusedNodes nodes{{members.rbegin(), members.rend()}};
    absl::c_copy_if(nodes.members, std::back_inserter(nodes.more_outputs),
                    [this](const Node* member) { return makes_output_[member->id()]; });
    AttrMap attrs = {{"M", static_cast<int>(nodes.more_outputs.size()) + 1}};
    std::vector<ProgramInput> inputs;
    BuildProgram(rewriter_, nodes, slices_, &inputs).SetAttrs(&attrs);
    if (inputs.empty()) return OkStatus();
    std::vector<int64_t> first_columns;
    std::vector<int64_t> columns;
    for (const ProgramInput& input : inputs) {
      nodes.inputs.push_back(input.tensor);
      first_columns.push_back(input.columns.value_or(ColumnRange()).begin);
      columns.push_back(input.columns.value_or(ColumnRange()).size);
    }
    attrs.Set("first_columns", std::move(first_columns));
    attrs.Set("columns", std::move(columns));
    return ReplaceByFused(rewriter_, nodes, root, "_FusedElementwise", std::move(attrs));
  }

  Rewriter* rewriter_;
  StableValues stable_;
  SlicesByNode slices_;
  // By node id.
  std::vector<const Node*> roots_;                 // Null for a node that is in no group.
  std::vector<std::vector<const Node*>> members_;  // Of the group whose root it is, last first.
  std::vector<bool> makes_output_;                 // Other than output 0.
};

}  // namespace

Status FuseElementwiseOps(Rewriter* rewriter) { return ElementwiseFuser(rewriter).Run(); }

}  // namespace graphrun
