// Translator
#include <algorithm>
#include <set>
#include <stdexcept>

#include "absl/cleanup/cleanup.h"
#include "ops/xla/arrays.h"
#include "ops/xla/instruction.h"
#include "ops/xla/narrow_types.h"
#include "runtime/core/exceptions.h"
#include "runtime/core/limit_errors.h"

namespace graphrun::hlo {
namespace {

using stablehlo::Operation;
using stablehlo::Type;

// Each level takes a few kilobytes of the stack.
constexpr int kDeepestNesting = 100;

bool Returns(const Operation& operation) {
  return operation.name == "return" || operation.name == "sdy.return";
}

std::string NameOf(const Operation& operation) {
  constexpr size_t kLongestTarget = 128;
  const auto target = operation.attributes.find("call_target_name");
  if (target != operation.attributes.end())
    return StrCat("custom call '", target->second->bytes.substr(0, kLongestTarget), "'");
  const bool is_foreign = operation.name.find('.') != std::string_view::npos;
  return StrCat(is_foreign ? "" : "stablehlo.", operation.name);
}

bool AreScalars(const std::vector<const Type*>& types) {
  return std::ranges::all_of(types, [](const Type* type) { return type->shape.dims() == 0; });
}

// `is_new` where it may have values that its type lacks.
Array AsDeclared(Array array, const Type& type, bool is_new) {
  if (type.kind != Type::Kind::kTensor) return array;
  Require(array.value.dtype() == CarrierOf(type), "expected ", type.element.carrier, ", found ",
          array.value.dtype());
  if (is_new) array.value = KeptTo(type.element, array.value, type.shape.dims());
  if (array.broadcast && type.shape.IsFullyDefined()) {
    array.broadcast = KnownSizes(type.shape.dim_sizes());
    if (array.value.shape() == type.shape) array.broadcast.reset();
  }
  if (!array.broadcast) Shaped(array.value, type.shape);
  return array;
}

int64_t NumParts(const std::vector<const Type*>& types) {
  int64_t count = 0;
  for (const Type* type : types) count += type->num_parts;
  return count;
}

// The functions that it runs.
std::vector<const Attribute*> CalleesOf(const Operation& operation) {
  std::vector<const Attribute*> names;
  for (const char* key : {"callee", "decomposition", "called_computations"}) {
    const auto found = operation.attributes.find(key);
    if (found == operation.attributes.end()) continue;
    names.push_back(found->second->items.empty() ? found->second : found->second->items[0]);
  }
  return names;
}

void AddTensorTypes(const Type* type, std::vector<const Type*>& tensors) {
  if (type->num_tensors == 0) return;
  if (type->kind != Type::Kind::kTuple) return tensors.push_back(type);
  for (const Type* member : type->members) AddTensorTypes(member, tensors);
}

}  // namespace

Value Array::Whole() const { return broadcast ? BroadcastTo(value, *broadcast) : value; }

Arrays ArraysOf(const Values& values) { return {values.begin(), values.end()}; }

Values WholeValues(const Arrays& arrays) {
  Values values;
  for (const Array& array : arrays) values.push_back(array.Whole());
  return values;
}

std::vector<const Type*> TensorTypes(const std::vector<const Type*>& types) {
  std::vector<const Type*> tensors;
  for (const Type* type : types) AddTensorTypes(type, tensors);
  return tensors;
}

DataType CarrierOf(const Type& type) {
  if (type.element.carrier != DT_INVALID) return type.element.carrier;
  throw BuildError(errors::Unimplemented("a tensor has an element type that graphrun lacks"));
}

void Translator::CountWork(int64_t num_values) {
  const int64_t num_nodes = builder_.graph().num_nodes();
  translation_.num_nodes += num_nodes - std::exchange(counted_nodes_, num_nodes);
  translation_.num_values += num_values;
  const int64_t count =
      std::max(translation_.num_nodes, translation_.num_values / stablehlo::kValuesPerNode);
  if (count <= GetLimit(Limit::kNodes)) return;
  throw BuildError(LimitExceeded(Limit::kNodes, "the module is too large with its calls inlined"));
}

const Region& Translator::FunctionNamed(std::string_view name) const {
  const auto found = translation_.program.functions.find(name);
  Require(found != translation_.program.functions.end(), "the module has no function '", name, "'");
  return *found->second;
}

void Translator::Define(stablehlo::ValueId first, const std::vector<const Type*>& types,
                        const Arrays& arrays, bool are_new, Scope& scope) {
  size_t next = 0;
  for (const Type* type : types) {
    Arrays& value = scope[first++];
    for (const Type* tensor : TensorTypes({type})) {
      Require(next < arrays.size(), "there are only ", arrays.size(), " values");
      value.push_back(AsDeclared(arrays[next++], *tensor, are_new));
    }
  }
  Require(next == arrays.size(), "there are ", arrays.size(), " values, not ", next);
}

void Translator::RunOperation(const Operation& operation, Scope& scope) try {
  const Handler* handler = FindHandler(operation);
  if (handler == nullptr) throw BuildError(errors::Unimplemented("graphrun lacks it"));
  broadcasts_ &= handler->broadcasts && AreScalars(operation.operand_types) &&
                 AreScalars(operation.result_types);
  const Arrays results = handler->translate(Instruction(operation, *this, scope));
  Define(operation.first_result, operation.result_types, results, /*are_new=*/true, scope);
} catch (const std::out_of_range&) {
  throw BuildError(
      errors::InvalidArgument(NameOf(operation), ": its operands and attributes do not agree"));
} catch (...) {
  const Status status = errors::FromCurrentException();
  if (operation.name == "call") throw;
  throw BuildError(errors::WithContext(status, NameOf(operation)));
}

Arrays Translator::Run(const Region& region, const Arrays& arguments, Scope scope) {
  const absl::Cleanup leave = [this] { --translation_.depth; };
  Require(++translation_.depth <= kDeepestNesting, "calls and regions are nested more than ",
          kDeepestNesting, " deep");
  CountWork(NumParts(region.argument_types));
  Define(region.first_argument, region.argument_types, arguments, /*are_new=*/false, scope);
  for (const Operation& operation : region.operations) {
    int64_t num_values = 1 + NumParts(operation.operand_types) + NumParts(operation.result_types);
    for (const Region& inner : operation.regions) {
      for (const stablehlo::ValueId id : inner.captures) {
        num_values += 1 + (scope.contains(id) ? std::ssize(scope[id]) : 0);
      }
    }
    CountWork(num_values);
    if (Returns(operation)) return Instruction(operation, *this, scope).operands();
    RunOperation(operation, scope);
  }
  throw BuildError(errors::InvalidArgument("a function or region does not return"));
}

Values Translator::AfterEffects(const Arrays& results) {
  Values values = WholeValues(results);
  if (effects_.empty()) return values;
  if (values.size() > 1 && effects_.size() > 1)
    effects_ = {builder_.AddNode("NoOp", {}, {}, effects_)};
  for (Value& value : values) {
    value = {&builder_, builder_.AddNode("Identity", {value}, {}, effects_)->output(0)};
  }
  return values;
}

void CheckTranslatable(const stablehlo::Program& program, const Region& function,
                       bool skips_cases) {
  std::set<std::string> missing;
  std::set<const Region*> seen;
  for (std::vector<const Region*> pending = {&function}; !pending.empty();) {
    const Region* region = pending.back();
    pending.pop_back();
    if (!seen.insert(region).second) continue;
    for (const Operation& operation : region->operations) {
      if (Returns(operation) || (skips_cases && operation.name == "case")) continue;
      if (FindHandler(operation) == nullptr) missing.insert(NameOf(operation));
      for (const Region& inner : operation.regions) pending.push_back(&inner);
      for (const Attribute* callee : CalleesOf(operation)) {
        const auto found = program.functions.find(callee->bytes);
        if (found != program.functions.end()) pending.push_back(found->second);
      }
    }
  }
  if (missing.empty()) return;
  throw BuildError(errors::Unimplemented("graphrun lacks ", StrJoin(missing, ", ")));
}

}  // namespace graphrun::hlo
