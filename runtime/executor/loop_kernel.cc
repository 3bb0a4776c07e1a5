// The kernel that runs a v1 loop, once ExtractLoops has made one node of it.
#include <utility>

#include "runtime/core/machine.h"
#include "runtime/executor/plan_compiler.h"

namespace graphrun {
namespace {

// One iteration is one run of the body, in which values may be dead or be refs. Nothing of it is
// kept but what it hands to the next, so memory does not grow with their number.
class LoopOp final : public OpKernel {
 public:
  explicit LoopOp(OpKernelConstruction* context)
      : OpKernel(context),
        invariants_(context->attrs().at("invariants").i()),
        carried_(context->attrs().at("carried").i()) {
    OP_REQUIRES_OK(context, CheckStackSpace());
    const CallGraph& body = *context->attrs().at("body").func().body;
    feeds_ = body.feed_types.size();
    const PlanCompiler& compiler = *EnvironmentOf(context).compiler;
    OP_REQUIRES_VALUE(body_, context,
                      compiler.Compile(CopyCall(body), CallerOf(*context->kernel_def())));
  }

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES_OK(context, CheckStackSpace());
    std::vector<Slot> slots(invariants_ + feeds_ + carried_ + num_outputs());
    const absl::Span<Slot> invariants = absl::MakeSpan(slots).first(invariants_);
    const absl::Span<Slot> feeds = absl::MakeSpan(slots).subspan(invariants_, feeds_);
    const absl::Span<Slot> results = absl::MakeSpan(slots).subspan(invariants_ + feeds_);
    for (int i = 0; i < num_inputs(); ++i) {
      (std::cmp_less(i, invariants_) ? invariants : feeds)[i] = StepOf(context).take_input(i);
    }
    do {
      std::copy(invariants.begin(), invariants.end(), feeds.begin());
      OP_REQUIRES_OK(
          context, body_->RunNested(feeds, Executor::Feeds::kMove, StepOf(context).run(), results));
      MoveLive(results.subspan(carried_), StepOf(context).output_slots());
    } while (MoveLive(results.first(carried_), feeds.last(carried_)));
  }

 private:
  // Returns whether there was any.
  static bool MoveLive(absl::Span<Slot> from, absl::Span<Slot> to) {
    bool moved = false;
    for (size_t i = 0; i < from.size(); ++i) {
      if (!from[i].IsLive()) continue;
      to[i] = std::exchange(from[i], {});
      moved = true;
    }
    return moved;
  }

  size_t invariants_;
  size_t carried_;
  size_t feeds_ = 0;
  std::unique_ptr<Executor> body_;
};

REGISTER_KERNEL_BUILDER(Name("_Loop").Device(DEVICE_CPU), LoopOp);

}  // namespace
}  // namespace graphrun
