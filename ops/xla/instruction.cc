#include "ops/xla/instruction.h"

#include <algorithm>

#include "ops/xla/arrays.h"
#include "runtime/io/number.h"

namespace graphrun::hlo {
namespace {

bool CanBeMadeAgain(const Array& array) {
  const Constant* constant = array.value.output().node->constant();
  return constant != nullptr && (!array.broadcast || NumbersOf(*array.broadcast));
}

}  // namespace

Instruction::Instruction(const stablehlo::Operation& operation, Translator& translator,
                         const Translator::Scope& scope)
    : operation_(operation), translator_(translator), scope_(scope) {
  for (const stablehlo::ValueId id : operation.operands) {
    const auto found = scope.find(id);
    Require(found != scope.end(), "an operand is out of reach");
    operands_.insert(operands_.end(), found->second.begin(), found->second.end());
  }
  const auto num_shapes = std::ssize(Ints("indices_of_shape_operands"));
  Require(num_shapes <= std::ssize(operands_), "it lacks the shapes of its results");
  result_shapes_.assign(operands_.end() - num_shapes, operands_.end());
  operands_.erase(operands_.end() - num_shapes, operands_.end());
}

Values Instruction::inputs(size_t first, size_t count) const {
  Values values;
  for (size_t i = first; i < operands_.size() && i - first < count; ++i) values.push_back(input(i));
  return values;
}

int Instruction::rank() const {
  if (!type().shape.unknown_rank()) return type().shape.dims();
  throw BuildError(errors::Unimplemented("the rank of the result is not known"));
}

Sizes Instruction::result_sizes(size_t index) const {
  const PartialTensorShape& shape = TensorTypes(operation_.result_types).at(index)->shape;
  if (shape.IsFullyDefined()) return KnownSizes(shape.dim_sizes());
  Require(index < result_shapes_.size(), "a result has shape ", shape);
  return ElementsOf(result_shapes_[index].Whole());
}

const Attribute* Instruction::Find(std::string_view name) const {
  const auto found = operation_.attributes.find(name);
  return found == operation_.attributes.end() ? nullptr : found->second;
}

const Attribute& Instruction::attribute(std::string_view name) const {
  const Attribute* found = Find(name);
  Require(found != nullptr, "the attribute '", name, "' is missing");
  return *found;
}

int64_t Instruction::Int(std::string_view name) const {
  Require(attribute(name).kind == Attribute::Kind::kInteger, "'", name, "' is no integer");
  return attribute(name).integer;
}

Dims Instruction::Ints(std::string_view name) const {
  constexpr int64_t kMostIntegers = 128;
  const Attribute* list = Find(name);
  if (list == nullptr) return {};
  const int64_t count = list->type == nullptr ? -1 : list->type->shape.num_elements();
  Require(count >= 0 && count <= kMostIntegers, "'", name, "' is no short list");
  const Tensor tensor = OrThrow(TensorOf(*list, translator_.translation().program));
  Require(tensor.dtype() == DT_INT64 || tensor.dtype() == DT_BOOL, "'", name, "' has no integers");
  Dims numbers;
  for (int64_t i = 0; i < count; ++i) {
    numbers.push_back(static_cast<int64_t>(GetNumber(tensor, tensor.dims() == 0 ? 0 : i).real()));
  }
  return numbers;
}

const Attribute& Instruction::Setting(std::string_view key) const {
  for (const char* name : {"composite_attributes", "mhlo.attributes", "mhlo.backend_config",
                           "tf.backend_config", "backend_config"}) {
    const Attribute* settings = Find(name);
    if (const Attribute* value = settings != nullptr ? settings->Find(key) : nullptr) return *value;
  }
  throw BuildError(errors::InvalidArgument("the setting '", key, "' is missing"));
}

Computation Instruction::BodyOf(const Region& region) const {
  const Captures captures({&region, 1}, scope_);
  Values like;
  for (const stablehlo::Type* type : TensorTypes(region.argument_types)) {
    like.push_back(builder().Scalar(0, CarrierOf(*type)));
  }
  Require(!like.empty(), "a body takes no arguments");
  bool broadcasts = false;
  NameAttrList function =
      build::FunctionOf("body", Joined(like, captures.passed()), [&](const Values& arguments) {
        Translator inner(translator_.translation(), arguments[0].builder());
        const Values own(arguments.begin(), arguments.begin() + std::ssize(like));
        Values results =
            inner.AfterEffects(inner.Run(region, ArraysOf(own), captures.ScopeWithin(arguments)));
        Require(!results.empty(), "a body gives no results");
        broadcasts = inner.broadcasts();
        return results;
      });
  return {std::move(function), captures.passed(), broadcasts};
}

Captures::Captures(absl::Span<const Region> regions, const Translator::Scope& outer) {
  for (const Region& region : regions) {
    for (const stablehlo::ValueId id : region.captures) {
      Require(outer.contains(id), "a region captures a value that is out of reach");
      arrays_[id] = outer.at(id);
    }
  }
  for (const auto& [id, arrays] : arrays_) {
    for (const Array& array : arrays) {
      if (!CanBeMadeAgain(array)) passed_.push_back(array.Whole());
    }
  }
}

Translator::Scope Captures::ScopeWithin(const Values& arguments) const {
  Builder& builder = arguments.at(0).builder();
  const size_t first = arguments.size() - passed_.size();
  size_t next = 0;
  Translator::Scope scope;
  for (const auto& [id, arrays] : arrays_) {
    for (Array& array : scope[id] = arrays) {
      if (CanBeMadeAgain(array)) {
        array.value = builder.Op("Const", {}, array.value.output().node->attrs());
      } else {
        array = Shaped(arguments[first + next], passed_[next].shape());
        ++next;
      }
    }
  }
  return scope;
}

const Handler* FindHandler(const stablehlo::Operation& operation) {
  static const Handlers* const own = [] {
    auto* all = new Handlers();
    for (Handlers group :
         {ElementwiseHandlers(), ArrayHandlers(), NumericHandlers(), RegionHandlers(),
          CallHandlers(), FourierHandlers(), RandomHandlers(), DeviceHandlers()}) {
      all->merge(group);
    }
    return all;
  }();
  const auto target = operation.attributes.find("call_target_name");
  const bool is_custom = operation.name == "custom_call" && target != operation.attributes.end();
  const Handlers& handlers = is_custom ? CustomCallHandlers() : *own;
  const auto found = handlers.find(is_custom ? target->second->bytes : operation.name);
  return found == handlers.end() ? nullptr : &found->second;
}

Arrays PassOperandsOn(const Instruction& instruction) { return instruction.operands(); }

Arrays BroadcastLikeOperands(const Instruction& instruction, Value result) {
  const Sizes* sizes = nullptr;
  for (const Array& operand : instruction.operands()) {
    if (!operand.broadcast && operand.value.rank() != 0) return {result};
    if (operand.broadcast && sizes == nullptr) sizes = &*operand.broadcast;
  }
  return {sizes == nullptr ? Array(result) : Array(result, *sizes)};
}

}  // namespace graphrun::hlo
