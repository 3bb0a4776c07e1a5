#include <tuple>

#include "absl/algorithm/container.h"
#include "runtime/graph/step_names.h"
#include "runtime/passes/passes.h"

namespace graphrun {
namespace {

class ConstantHoister {
 public:
  explicit ConstantHoister(Rewriter* rewriter) : rewriter_(rewriter) {}

  // A constant that enters a branch through a Switch becomes one of the branch's own.
  Status PassSwitch(const Node& node) {
    if (node.control_flow() != ControlFlow::kSwitch || !node.control_inputs().empty()) {
      return OkStatus();
    }
    const Node& data = *node.input(0).node;
    if (data.constant() == nullptr || data.control_inputs().size() > 1 ||
        node.input(0) == node.input(1) || IsRefType(node.output(0).dtype())) {
      return OkStatus();
    }
    std::vector<Output> copies(node.num_outputs());
    for (const Use use :
         std::vector(rewriter_->UsesOf(node).begin(), rewriter_->UsesOf(node).end())) {
      if (use.is_control() || copies[use.tensor().index].node != nullptr) continue;
      const Output taken = use.tensor();
      TF_ASSIGN_OR_RETURN(const Node* pivot, PivotOf(taken, data.control_inputs()));
      TF_ASSIGN_OR_RETURN(const Node* copy,
                          rewriter_->Add(taken.name(), "Const", {}, data.attrs(), {pivot}));
      copies[taken.index] = copy->output(0);
    }
    rewriter_->Redirect(node, copies);
    return OkStatus();
  }

  Status PassEdgeToReaders(const Node& node) {
    // A reader's edges are set once, at its own turn, since it may read a great many constants.
    if (const auto found = inherited_.find(&node); found != inherited_.end()) {
      std::vector<const Node*> awaited = node.control_inputs();
      awaited.insert(awaited.end(), found->second.begin(), found->second.end());
      rewriter_->SetControlInputs(node, std::move(awaited));
    }
    // Any other node is dead, or waits, whenever one of its inputs does.
    const auto is_plain = [this](Use use) {
      return !use.is_control() && use.node->control_flow() == ControlFlow::kNone &&
             use.node != rewriter_->call().results;
    };
    if (node.constant() == nullptr || node.control_inputs().size() != 1 ||
        !absl::c_all_of(rewriter_->UsesOf(node), is_plain)) {
      return OkStatus();
    }
    for (const Use use : rewriter_->UsesOf(node)) {
      inherited_[use.node].push_back(node.control_inputs().front());
    }
    hoisted_.push_back(&node);
    return OkStatus();
  }

  // Only once the readers wait, so that what they wait for is never without a use.
  void ReleaseConstants() {
    for (const Node* constant : hoisted_) rewriter_->SetControlInputs(*constant, {});
  }

 private:
  // A node that runs when this output of a Switch is live and `outer`, if there is one, has run.
  StatusOr<const Node*> PivotOf(Output taken, const std::vector<const Node*>& outer) {
    const Node& node = *taken.node;
    const Output selector = node.input(1);
    const Node*& pivot = pivots_[{selector, taken.index, node.num_outputs(),
                                  outer.empty() ? nullptr : outer.front()}];
    if (pivot != nullptr) return pivot;
    AttrMap attrs = node.attrs();
    attrs.Erase("T");
    attrs.Erase("_class");
    TF_ASSIGN_OR_RETURN(const Node* choice,
                        rewriter_->Add(NameInRole(node.name(), "choice"), node.op(),
                                       {selector, selector}, attrs, outer));
    TF_ASSIGN_OR_RETURN(pivot, rewriter_->Add(NameInRole(node.name(), "pivot"), "Identity",
                                              {choice->output(taken.index)}));
    return pivot;
  }

  Rewriter* rewriter_;
  absl::flat_hash_map<std::tuple<Output, int, int, const Node*>, const Node*> pivots_;
  absl::flat_hash_map<const Node*, std::vector<const Node*>> inherited_;  // By reader.
  std::vector<const Node*> hoisted_;
};

}  // namespace

Status HoistConstants(Rewriter* rewriter) {
  ConstantHoister hoister(rewriter);
  TF_RETURN_IF_ERROR(rewriter->Sweep([&](const Node& node) { return hoister.PassSwitch(node); }));
  TF_RETURN_IF_ERROR(
      rewriter->Sweep([&](const Node& node) { return hoister.PassEdgeToReaders(node); }));
  hoister.ReleaseConstants();
  return rewriter->Tidy();
}

}  // namespace graphrun
