#include "absl/algorithm/container.h"
#include "runtime/passes/channel_affine.h"
#include "runtime/passes/passes.h"
#include "runtime/passes/program_builder.h"

namespace graphrun {
namespace {

// False where the two differ, or where the addend is likely to be repeated for a batch.
bool MayBeAddend(const PartialTensorShape& addend, const PartialTensorShape& result) {
  if (addend.unknown_rank() || result.unknown_rank()) return true;
  const auto may_fill = [](int64_t size, int64_t wanted) { return size != 1 || wanted == 1; };
  return addend.IsCompatibleWith(result) &&
         absl::c_equal(addend.dim_sizes(), result.dim_sizes(), may_fill);
}

// Grows activation(product * scale + bias + addend) from its product on.
class LinearFuser {
 public:
  LinearFuser(Rewriter* rewriter, const StableValues& stable, PackedForm form)
      : rewriter_(rewriter),
        stable_(stable),
        form_(std::move(form)),
        may_wait_(stable.ContainsAll(form_.nodes.inputs)),
        affine_(TensorShape(form_.channels).num_elements()) {}

  Status Fuse(const Node& product) {
    while (TakeAffine(/*may_scale=*/true)) {
    }
    const Node* origin = &product;
    if (const std::optional<Output> addend = FindAddend()) {
      // In two stages. An addend that turns out to be broadcast then leaves the product packed.
      TF_RETURN_IF_ERROR(Replace(*origin));
      origin = &form_.nodes.last();
      form_.nodes.members = {origin, Follower()};
      form_.nodes.inputs.insert(form_.nodes.inputs.begin() + 1, *addend);
      addends_ = 1;
      while (TakeAffine(/*may_scale=*/false)) {
      }
    }
    TakeActivation();
    return Replace(*origin);
  }

 private:
  // Whether taking the node in leaves the input's value as it was.
  bool MayTake(const Node& node) const {
    const auto waits = [](Output input) {
      return input.node->constant() != nullptr && !input.node->control_inputs().empty();
    };
    return may_wait_ || (node.control_inputs().empty() && absl::c_none_of(node.inputs(), waits));
  }

  const Node* Follower() const {
    const Node* follower = SoleFollower(*rewriter_, form_.nodes.last());
    return follower != nullptr && MayTake(*follower) ? follower : nullptr;
  }

  bool TakeAffine(bool may_scale) {
    const Node* node = Follower();
    if (node == nullptr) return false;
    std::optional<ChannelAffine> affine = MatchChannelAffine(*node, form_);
    if (!affine || (!may_scale && affine->Scales())) return false;
    affine = affine_.Then(*std::move(affine));
    if (!affine) return false;
    affine_ = *std::move(affine);
    form_.nodes.members.push_back(node);
    return true;
  }

  std::optional<Output> FindAddend() const {
    const Node* sum = Follower();
    const auto* elementwise = sum == nullptr ? nullptr : sum->trait<trait::Elementwise>();
    if (elementwise == nullptr || elementwise->formula != "Add" || sum->num_inputs() != 2) {
      return std::nullopt;
    }
    const Output result = form_.nodes.result();
    const Output addend = sum->input(sum->input(0) == result ? 1 : 0);
    if (!may_wait_ || !stable_.Contains(addend) ||
        !MayBeAddend(rewriter_->ShapeOf(addend), rewriter_->ShapeOf(result))) {
      return std::nullopt;
    }
    return addend;
  }

  // A node that computes, element by element, from nothing but the `known` nodes and literals.
  const Node* NextInActivation(const std::vector<const Node*>& known) const {
    const auto is_known = [&](const Node* node) { return absl::c_linear_search(known, node); };
    const auto is_at_hand = [&](Output input) { return is_known(input.node) || LiteralOf(input); };
    for (const Node* source : known) {
      const absl::Span<const Use> uses = rewriter_->UsesOf(*source);
      if (std::ssize(uses) > kMaxActivationNodes) return nullptr;
      for (const Use use : uses) {
        const Node& node = *use.node;
        if (use.is_control() || is_known(&node) || !MayJoin(node, *source) || !MayTake(node) ||
            !absl::c_all_of(node.inputs(), is_at_hand)) {
          continue;
        }
        const std::optional<Opcode> opcode = OpcodeOf(rewriter_, node);
        if (opcode && !Reduces(*opcode)) return &node;
      }
    }
    return nullptr;
  }

  // An activation is any function of the result alone, such as a spelled-out swish or GELU.
  void TakeActivation() {
    std::vector<const Node*> known = {&form_.nodes.last()};
    size_t taken = 0;  // Of the nodes after the first, so many leave only their last one in use.
    int64_t open_uses = 0;
    while (std::ssize(known) <= kMaxActivationNodes) {
      const Node* next = NextInActivation(known);
      if (next == nullptr) break;
      open_uses += std::ssize(rewriter_->UsesOf(*known.back()));
      for (const Output input : next->inputs()) open_uses -= absl::c_count(known, input.node);
      if (open_uses == 0) taken = known.size();
      known.push_back(next);
    }
    if (taken == 0) return;
    const absl::Span<const Node* const> members = absl::MakeConstSpan(known).subspan(1, taken);
    std::vector<ProgramInput> inputs;
    activation_ = BuildProgram(rewriter_, {{members.begin(), members.end()}}, {}, &inputs);
    absl::c_copy(members, std::back_inserter(form_.nodes.members));
  }

  Status Replace(const Node& origin) {
    AttrMap attrs = form_.attrs;
    attrs.Set("num_addends", addends_);
    attrs.Set("scale", affine_.scale);
    attrs.Set("bias", affine_.shift);
    activation_.SetAttrs(&attrs);
    return ReplaceByFused(rewriter_, form_.nodes, origin, form_.op, std::move(attrs));
  }

  Rewriter* rewriter_;
  const StableValues& stable_;
  PackedForm form_;
  bool may_wait_;
  ChannelAffine affine_;
  int addends_ = 0;
  ElementwiseProgram activation_;
};

}  // namespace

Status FuseLinearOps(Rewriter* rewriter, Precision precision) {
  const StableValues stable(*rewriter);
  return rewriter->Sweep([&](const Node& node) -> Status {
    std::optional<PackedForm> form = MatchPackedContraction(rewriter, node);
    if (!form) form = MatchPackedConvolution(rewriter, stable, node);
    if (!form) return OkStatus();
    const bool is_bfloat16 =
        precision == Precision::kFloat32 && node.attrs().Find(kHasBfloat16OperandsAttr) != nullptr;
    form->attrs.Set("precision", static_cast<int>(is_bfloat16 ? Precision::kBfloat16 : precision));
    return LinearFuser(rewriter, stable, *std::move(form)).Fuse(node);
  });
}

}  // namespace graphrun
