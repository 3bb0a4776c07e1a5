// Turns the operations of a StableHLO program into nodes. Calls are inlined, and the regions of
// loops and branches become functions. Everything here throws BuildError.
#ifndef GRAPHRUN_OPS_XLA_TRANSLATOR_H_
#define GRAPHRUN_OPS_XLA_TRANSLATOR_H_

#include <map>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "ops/xla/computation.h"
#include "runtime/io/stablehlo/program.h"

namespace graphrun::hlo {

using stablehlo::Attribute;
using stablehlo::Region;

// A tensor of the program. StableHLO spells out each broadcast, which our element-wise ops do by
// themselves and which would hide a bias from fusion. So one is put off until an op needs it.
struct Array {
  Array(Value whole) : value(whole) {}
  Array(Value part, Sizes sizes) : value(part), broadcast(std::move(sizes)) {}

  Value Whole() const;

  Value value;
  std::optional<Sizes> broadcast;  // The sizes that `value` is yet to be broadcast to.
};

// Tuples are laid flat, and tokens left out.
using Arrays = std::vector<Array>;

Arrays ArraysOf(const Values& values);
Values WholeValues(const Arrays& arrays);

// What all parts of one program share.
struct Translation {
  const stablehlo::Program& program;
  absl::Span<const NameAttrList> tensorflow_functions;  // Those that the program may call back.
  int64_t num_nodes = 0;                                // In all of its graphs.
  int64_t num_values = 0;  // That have been defined or passed on, and one for each operation.
  int depth = 0;
};

// Adds to one graph.
class Translator {
 public:
  using Scope = absl::flat_hash_map<stablehlo::ValueId, Arrays>;

  Translator(Translation& translation, Builder& builder)
      : translation_(translation), builder_(builder) {}

  Translation& translation() const { return translation_; }
  Builder& builder() const { return builder_; }

  // `scope` has the values that the region captures.
  Arrays Run(const Region& region, const Arrays& arguments, Scope scope = {});
  const Region& FunctionNamed(std::string_view name) const;

  // The graph's results are to wait for this node.
  void AddEffect(const Node* node) { effects_.push_back(node); }
  std::vector<const Node*> TakeEffects() { return std::exchange(effects_, {}); }
  Values AfterEffects(const Arrays& results);

  // Whether all that it has added acts on scalars, and would act alike on each element of tensors.
  bool broadcasts() const { return broadcasts_; }

 private:
  void RunOperation(const stablehlo::Operation& operation, Scope& scope);
  void CountWork(int64_t num_values);
  void Define(stablehlo::ValueId first, const std::vector<const stablehlo::Type*>& types,
              const Arrays& arrays, bool are_new, Scope& scope);

  Translation& translation_;
  Builder& builder_;
  std::vector<const Node*> effects_;
  bool broadcasts_ = true;
  int64_t counted_nodes_ = 0;
};

// The types of the tensors within values of these types.
std::vector<const stablehlo::Type*> TensorTypes(const std::vector<const stablehlo::Type*>& types);

// The dtype of its elements. Fails where there is none.
DataType CarrierOf(const stablehlo::Type& type);

// Fails with the names of all operations and custom calls that `function` may reach and that we
// lack. With `skips_cases` their branches are left for later, as they may be for other platforms.
void CheckTranslatable(const stablehlo::Program& program, const Region& function, bool skips_cases);

}  // namespace graphrun::hlo

#endif  // GRAPHRUN_OPS_XLA_TRANSLATOR_H_
