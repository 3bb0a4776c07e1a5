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

// Each group has one result, that of its root. The other members are read within the group only.
// The kernel sees whether sizes fit, so shapes decide only what is worth fusing.
class ElementwiseFuser {
 public:
  explicit ElementwiseFuser(Rewriter* rewriter)
      : rewriter_(rewriter),
        stable_(*rewriter),
        roots_(rewriter->graph().num_nodes()),
        members_(rewriter->graph().num_nodes()) {}

  Status Run() {
    const std::vector<const Node*>& nodes = rewriter_->graph().nodes();
    for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) Assign(**node);
    return rewriter_->Sweep([this](const Node& node) { return Fuse(node); });
  }

 private:
  // The group that all uses of the node are in, if there is one.
  const Node* RootOfUses(const Node& node) const {
    const absl::Span<const Use> uses = rewriter_->UsesOf(node);
    const Node* const root = uses.empty() ? nullptr : roots_[uses.front().node->id()];
    const auto is_within = [&](Use use) {
      return !use.is_control() && roots_[use.node->id()] == root;
    };
    return absl::c_all_of(uses, is_within) ? root : nullptr;
  }

  bool MayBeMember(const Node& node, Opcode opcode, const Node& root) const {
    if (std::ssize(members_[root.id()]) == kMaxGroupNodes || !MayJoin(node, root) ||
        !stable_.ContainsAll(node.inputs())) {
      return false;
    }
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
    if (!opcode) return;
    const Node* root = RootOfUses(node);
    if (root == nullptr || !MayBeMember(node, *opcode, *root)) {
      if (Reduces(*opcode)) return;
      root = &node;
    }
    roots_[node.id()] = root;
    members_[root->id()].push_back(&node);
  }

  Status Fuse(const Node& root) {
    const std::vector<const Node*>& members = members_[root.id()];
    if (members.size() < 2) return OkStatus();
    FusedNodes nodes{{members.rbegin(), members.rend()}};
    AttrMap attrs;
    BuildProgram(rewriter_, nodes.members, &nodes.inputs).SetAttrs(&attrs);
    if (nodes.inputs.empty()) return OkStatus();
    return ReplaceByFused(rewriter_, nodes, root, "_FusedElementwise", std::move(attrs));
  }

  Rewriter* rewriter_;
  StableValues stable_;
  // By node id.
  std::vector<const Node*> roots_;                 // Null for a node that is in no group.
  std::vector<std::vector<const Node*>> members_;  // Of the group whose root it is, last first.
};

}  // namespace

Status FuseElementwiseOps(Rewriter* rewriter) { return ElementwiseFuser(rewriter).Run(); }

}  // namespace graphrun
