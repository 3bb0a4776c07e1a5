// One operation of a StableHLO program while it is translated, and the functions that do that.
#ifndef GRAPHRUN_OPS_XLA_INSTRUCTION_H_
#define GRAPHRUN_OPS_XLA_INSTRUCTION_H_

#include <map>
#include <string>
#include <string_view>

#include "ops/xla/translator.h"

namespace graphrun::hlo {

class Instruction {
 public:
  Instruction(const stablehlo::Operation& operation, Translator& translator,
              const Translator::Scope& scope);

  const stablehlo::Operation& operation() const { return operation_; }
  Translator& translator() const { return translator_; }
  Builder& builder() const { return translator_.builder(); }
  const Translator::Scope& scope() const { return scope_; }

  const Arrays& operands() const { return operands_; }
  size_t num_inputs() const { return operands_.size(); }
  Value input(size_t index) const { return operands_.at(index).Whole(); }
  Values inputs(size_t first = 0, size_t count = SIZE_MAX) const;

  // Of the first tensor among the results.
  const stablehlo::Type& type() const { return *TensorTypes(operation_.result_types).at(0); }
  DataType dtype() const { return CarrierOf(type()); }
  int rank() const;

  // Those that are fixed, or that a custom call has as further operands, which are none of the
  // above.
  Sizes result_sizes(size_t index = 0) const;

  // An absent attribute is an error, but for a list of integers, which is then empty.
  const Attribute* Find(std::string_view name) const;
  const Attribute& attribute(std::string_view name) const;
  int64_t Int(std::string_view name) const;
  Dims Ints(std::string_view name) const;
  Sizes SizesIn(std::string_view name) const { return KnownSizes(Ints(name)); }
  std::string_view Text(std::string_view name) const { return attribute(name).bytes; }

  // What a custom call or a composite is configured with.
  const Attribute& Setting(std::string_view key) const;

  // Of the region with this number, or of a function.
  Computation Body(size_t region) const { return BodyOf(operation_.regions.at(region)); }
  Computation BodyOf(const Region& region) const;

 private:
  const stablehlo::Operation& operation_;
  Translator& translator_;
  const Translator::Scope& scope_;
  Arrays operands_;
  Arrays result_shapes_;
};

// What some regions use of the scope around them, as further arguments of their functions.
// Constants are made again within.
class Captures {
 public:
  Captures(absl::Span<const Region> regions, const Translator::Scope& outer);

  const Values& passed() const { return passed_; }

  // `arguments` end with those that stand for passed().
  Translator::Scope ScopeWithin(const Values& arguments) const;

 private:
  std::map<stablehlo::ValueId, Arrays> arrays_;
  Values passed_;
};

struct Handler {
  Arrays (*translate)(const Instruction&);
  bool broadcasts = false;  // On scalars, it adds only nodes that do.
};

using Handlers = std::map<std::string, Handler, std::less<>>;

// By the name of an operation. Each group is in a file of its own.
Handlers ElementwiseHandlers();
Handlers ArrayHandlers();
Handlers NumericHandlers();
Handlers RegionHandlers();
Handlers CallHandlers();
Handlers FourierHandlers();
Handlers RandomHandlers();
Handlers DeviceHandlers();

// By the target of a custom call.
Handlers LapackHandlers();
Handlers FourierCustomCallHandlers();

// Null where there is none. A custom call has that of its target.
const Handler* FindHandler(const stablehlo::Operation& operation);

// By the target of a custom call, or by the name of a composite that we have an op for.
const Handlers& CustomCallHandlers();

// The handler of what changes nothing on one device.
Arrays PassOperandsOn(const Instruction& instruction);

// An element-wise result, which is yet to be broadcast if all operands are.
Arrays BroadcastLikeOperands(const Instruction& instruction, Value result);

}  // namespace graphrun::hlo

#endif  // GRAPHRUN_OPS_XLA_INSTRUCTION_H_
