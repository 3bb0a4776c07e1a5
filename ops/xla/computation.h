// The function of scalars that a reduction, a scatter or a sort is given.
#ifndef GRAPHRUN_OPS_XLA_COMPUTATION_H_
#define GRAPHRUN_OPS_XLA_COMPUTATION_H_

#include <string>

#include "ops/xla/sizes.h"
#include "runtime/graph/call_graph.h"

namespace graphrun::hlo {

class Computation {
 public:
  // What it is, if it is one operation on its two arguments.
  enum class Kind { kOther, kAdd, kMultiply, kMaximum, kMinimum, kAnd, kOr, kSecond };

  // `function` has a body, which takes `captures` after its own arguments. It `broadcasts` if its
  // nodes, given tensors in place of the scalars, do the same for each element.
  Computation(NameAttrList function, Values captures, bool broadcasts);

  const CallGraph& body() const { return *function_.body; }
  bool broadcasts() const { return broadcasts_; }
  DataType argument_type(size_t index) const { return body().feed_types.at(index); }
  Output result(int index) const { return body().results->input(index); }
  Kind kind() const;

  // Its results for the elements in each place of `arguments`, which broadcast to `sizes`.
  Values Apply(const Values& arguments, const Sizes& sizes) const;

  // Any tensors of a body that broadcasts. They may lack axes that they do not depend on.
  Values Evaluate(const std::vector<Output>& tensors, const Values& arguments) const;

  // A tensor of the body as text, such as "Less(0,Neg(1))", where the numbers are arguments.
  // `spell_argument` may give them other names. Empty if it would be long.
  static std::string Formula(Output tensor, absl::FunctionRef<std::string(int)> spell_argument);
  static std::string Formula(Output tensor);

  // The tensor without the nodes before it that only pass it on.
  static Output Source(Output tensor);

  // Runs `step` for 0 to `count` - 1 in a loop. It gets this computation as it is within the loop,
  // the number and the variables, and gives the next variables. Their ranks must stay.
  using Step = absl::FunctionRef<Values(const Computation&, const Size&, const Values&)>;
  Values Repeat(const Size& count, const Values& variables, Step step) const;

 private:
  Values ApplyInALoop(const Values& arguments, const Sizes& sizes) const;

  NameAttrList function_;
  Values captures_;
  bool broadcasts_;
};

}  // namespace graphrun::hlo

#endif  // GRAPHRUN_OPS_XLA_COMPUTATION_H_
