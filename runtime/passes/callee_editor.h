// Changes the arguments of a call, If, Case or While together with those of its functions.
#ifndef GRAPHRUN_RUNTIME_PASSES_CALLEE_EDITOR_H_
#define GRAPHRUN_RUNTIME_PASSES_CALLEE_EDITOR_H_

#include <optional>
#include <vector>

#include "runtime/passes/rewriter.h"

namespace graphrun {

// For one pass over one graph. A small file can call a large function from very many places.
inline constexpr int64_t kMaxCopiedNodes = 500'000;

// It works on private copies of the functions, and changes the caller only in Commit.
class CalleeEditor {
 public:
  // Nothing for a node that runs no functions, or whose functions are not transparent. Each copied
  // node is taken from `budget`, and nothing is opened once that is spent.
  static std::optional<CalleeEditor> Open(Rewriter* rewriter, const Node& caller, int64_t* budget);

  const Node& caller() const { return *caller_; }
  bool is_loop() const { return use_ == FunctionUse::kWhile; }

  // In the order of the op's attrs.
  std::vector<CallGraph>& bodies() { return bodies_; }
  CallGraph& loop_condition() { return bodies_.front(); }
  CallGraph& loop_body() { return bodies_.back(); }

  // The caller's tensors, by the index of the feeds that they go to.
  const std::vector<Output>& arguments() const { return arguments_; }

  // Whether the functions see the caller's tensor every time. Only a loop can change one.
  bool IsInvariant(int argument) const;

  // Makes `value` a further variable of the loop, which it leaves as it is. Returns the body's
  // feed.
  Output AddInvariant(Output value, const PartialTensorShape& shape);

  // Commit will take the argument away, if no function reads it any more.
  void Release(int argument) { is_released_[argument] = true; }

  void Commit() &&;

 private:
  CalleeEditor(Rewriter* rewriter, const Node& caller);

  std::vector<bool> FindUnneededArguments() const;
  NodeInfoPtr CallerInfo(const std::vector<Output>& inputs, std::vector<CallGraph> bodies) const;

  Rewriter* rewriter_;
  const Node* caller_;
  FunctionUse use_;
  std::vector<CallGraph> bodies_;
  std::vector<Output> arguments_;
  std::vector<bool> is_released_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_PASSES_CALLEE_EDITOR_H_
