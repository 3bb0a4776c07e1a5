#include "runtime/graph/shape_refiner.h"

#include <limits>
#include <numeric>
#include <utility>

#include "absl/algorithm/container.h"
#include "runtime/registry/kernel_runner.h"
#include "runtime/registry/shape_inference.h"

namespace graphrun {
namespace {

using shape_inference::DimensionHandle;
using shape_inference::PartialValue;
using shape_inference::ShapeHandle;

// Shapes, axes and paddings are far smaller, and weights are not worth loading.
constexpr int64_t kMaxEvaluatedElements = 1024;
constexpr size_t kMaxEvaluatedBytes = 64 << 10;

bool IsIndexType(DataType dtype) { return dtype == DT_INT32 || dtype == DT_INT64; }

Tensor IndexTensor(DataType dtype, const TensorShape& shape, DimsView values) {
  if (dtype == DT_INT64) return Tensor::FromValues<int64>(shape, values);
  if (dtype == DT_BOOL) {
    Tensor truths(DT_BOOL, shape);
    absl::c_copy(values, truths.data<bool>());
    return truths;
  }
  return Tensor::FromValues<int32>(shape, std::vector<int32>(values.begin(), values.end()));
}

}  // namespace

class ShapeRefiner::NodeInputs final : public shape_inference::InferenceInputs {
 public:
  NodeInputs(ShapeRefiner* refiner, const Node* node) : refiner_(refiner), node_(node) {}

  ShapeHandle Shape(int index) override { return refiner_->HandleOf(node_->input(index)); }
  const Tensor* Value(int index) override { return refiner_->Evaluate(node_->input(index)); }
  const PartialValue* Partial(int index) override {
    return refiner_->PartialValueOf(node_->input(index));
  }
  const shape_inference::HandleData* Handle(int index) override {
    const Knowledge* facts = refiner_->Find(node_->input(index));
    return facts != nullptr && !facts->details().handle_data.empty() ? &facts->details().handle_data
                                                                     : nullptr;
  }

 private:
  ShapeRefiner* refiner_;
  const Node* node_;
};

const ShapeRefiner::Details& ShapeRefiner::Knowledge::details() const {
  static const auto* const none = new Details;
  return details_if_any != nullptr ? *details_if_any : *none;
}

ShapeRefiner::Details& ShapeRefiner::Knowledge::mutable_details() {
  if (details_if_any == nullptr) details_if_any = std::make_unique<Details>();
  return *details_if_any;
}

Status ShapeRefiner::Infer(const Node& node) {
  if (node.id() >= static_cast<int>(facts_.size())) facts_.resize(node.id() + 1);
  facts_[node.id()].clear();
  facts_[node.id()].resize(node.num_outputs());
  if (!node.is_known()) return OkStatus();

  NodeInputs inputs(this, &node);
  shape_inference::InferenceContext context(*node.info(), producer_version_, &inputs, &arena_);
  if (const Status status = context.Run(); !status.ok()) {
    std::vector<ShapeHandle> shapes;
    for (const Output input : node.inputs()) shapes.push_back(HandleOf(input));
    const std::string seen = shapes.empty() ? "" : StrCat("; input shapes ", StrJoin(shapes, ", "));
    return {status.code(), StrCat(node, ": ", status.message(), seen)};
  }

  const bool is_constant =
      node.is_pure() && absl::c_all_of(node.inputs(), [this](Output in) { return IsConstant(in); });
  for (int i = 0; i < node.num_outputs(); ++i) {
    const Output output = node.output(i);
    if (variables_ == Variables::kUnknown && IsRefType(output.dtype())) continue;
    Knowledge& facts = *Find(output);
    facts.shape = context.output(i);
    const auto* handle_data = context.output_handle_shapes_and_types(i);
    if (handle_data != nullptr && variables_ == Variables::kAsDeclared)
      facts.mutable_details().handle_data = *handle_data;
    facts.may_be_evaluated = is_constant && ShapeOf(output).num_elements() <= kMaxEvaluatedElements;
    if (const PartialValue* value = context.output_partial_value(i)) {
      // The kernels of Shape and its kin refuse a size that does not fit.
      const bool is_checked = node.trait<trait::ReadsShapesOnly>() != nullptr;
      SetElements(output, {*value, !is_checked && !AllFit(*value, output.dtype(), algebra())});
    }
  }
  if (!is_constant) FollowElements(node);
  return OkStatus();
}

void ShapeRefiner::Renumber(const std::vector<int>& old_ids) {
  decltype(facts_) kept(old_ids.size());
  for (size_t id = 0; id < kept.size(); ++id) {
    if (old_ids[id] < std::ssize(facts_)) kept[id] = std::move(facts_[old_ids[id]]);
  }
  facts_ = std::move(kept);
}

TensorFacts ShapeRefiner::FactsOf(Output tensor) {
  const Knowledge* known = Find(tensor);
  if (known == nullptr) return {};
  TensorFacts facts{known->shape.ToPartialShape()};
  for (const auto& [shape, dtype] : known->details().handle_data) {
    facts.contents.push_back({shape.ToPartialShape(), dtype});
  }
  if (const Tensor* value = IsIndexType(tensor.dtype()) ? Evaluate(tensor) : nullptr) {
    facts.value = *value;
  } else if (known->details().elements && IsIndexType(tensor.dtype())) {
    facts.sizes.emplace();
    for (const DimensionHandle size : known->details().elements->values)
      facts.sizes->push_back(size.value());
  }
  return facts;
}

void ShapeRefiner::Override(Output tensor, const TensorFacts& facts) {
  Knowledge* known = Find(tensor);
  if (known == nullptr) return;
  *known = {.shape = arena_.MakeShape(facts.shape)};
  if (facts.value.IsInitialized()) known->mutable_details().value = facts.value;
  for (const auto& [shape, dtype] : facts.contents) {
    known->mutable_details().handle_data.push_back({arena_.MakeShape(shape), dtype});
  }
  if (!facts.sizes) return;
  // An unknown element may be Reshape's -1, so it gets no identity.
  PartialValue elements;
  for (const int64_t size : *facts.sizes) {
    elements.push_back(size < 0 ? DimensionHandle() : arena_.MakeDim(size));
  }
  SetElements(tensor, {std::move(elements)});
}

bool ShapeRefiner::Refine(Output tensor, const PartialTensorShape& shape) {
  if (!ShapeOf(tensor).IsCompatibleWith(shape)) return false;
  if (shape.unknown_rank()) return true;
  ShapeHandle& current = Find(tensor)->shape;
  std::vector<DimensionHandle> dims;
  for (int i = 0; i < shape.dims(); ++i) {
    const bool keep = current.rank() != kUnknownRank && shape.dim_size(i) == kUnknownDim;
    dims.push_back(keep ? current.dims()[i] : arena_.MakeDim(shape.dim_size(i)));
  }
  current = arena_.MakeShape(std::move(dims));
  return true;
}

const Tensor* ShapeRefiner::ValueFromShapes(Output tensor) const {
  const Knowledge* facts = Find(tensor);
  const bool known =
      facts != nullptr && facts->details().elements && facts->details().value.IsInitialized();
  return known ? &facts->details().value : nullptr;
}

const ShapeRefiner::Knowledge* ShapeRefiner::Find(Output tensor) const {
  const size_t id = tensor.node->id();
  if (id >= facts_.size() || tensor.index >= static_cast<int>(facts_[id].size())) return nullptr;
  return &facts_[id][tensor.index];
}

ShapeRefiner::Knowledge* ShapeRefiner::Find(Output tensor) {
  return const_cast<Knowledge*>(std::as_const(*this).Find(tensor));
}

ShapeHandle ShapeRefiner::HandleOf(Output tensor) const {
  const Knowledge* facts = Find(tensor);
  return facts == nullptr ? ShapeHandle() : facts->shape;
}

const PartialValue* ShapeRefiner::PartialValueOf(Output tensor) const {
  const Knowledge* facts = Find(tensor);
  return facts != nullptr && facts->details().elements ? &facts->details().elements->values
                                                       : nullptr;
}

bool ShapeRefiner::IsConstant(Output tensor) const {
  const Knowledge* facts = Find(tensor);
  return facts != nullptr && (facts->may_be_evaluated || facts->details().value.IsInitialized());
}

const Tensor* ShapeRefiner::Evaluate(Output tensor) {
  if (!IsConstant(tensor)) return nullptr;
  // With a stack of its own, since a chain of constants can be of any length.
  std::vector<Output> wanted = {tensor};
  while (!wanted.empty()) {
    const Output top = wanted.back();
    const size_t depth = wanted.size();
    if (Find(top)->may_be_evaluated) {
      for (const Output input : top.node->inputs()) {
        if (Find(input)->may_be_evaluated) wanted.push_back(input);
      }
      if (wanted.size() > depth) continue;
      EvaluateNodeOf(*top.node);
    }
    wanted.pop_back();
  }
  const Tensor& value = Find(tensor)->details().value;
  return value.IsInitialized() ? &value : nullptr;
}

// A failure leaves the values unknown: it is for the run to report, if it gets there.
void ShapeRefiner::EvaluateNodeOf(const Node& node) {
  std::vector<Tensor> inputs;
  for (const Output input : node.inputs()) inputs.push_back(Find(input)->details().value);
  std::vector<Tensor> outputs;
  if (absl::c_all_of(inputs, std::mem_fn(&Tensor::IsInitialized))) {
    outputs = EvaluateNode(node.info(), std::move(inputs), producer_version_, kMaxEvaluatedBytes)
                  .value_or(outputs);
  }
  for (int i = 0; i < node.num_outputs(); ++i) {
    Knowledge& facts = *Find(node.output(i));
    if (std::exchange(facts.may_be_evaluated, false) && !outputs.empty())
      facts.mutable_details().value = outputs[i];
  }
}

void ShapeRefiner::SetElements(Output tensor, SizeElements elements) {
  const DataType dtype = tensor.dtype();
  TensorShape shape;
  if (!HoldsSizes(dtype) || !ShapeOf(tensor).AsTensorShape(&shape) ||
      shape.num_elements() != std::ssize(elements.values)) {
    return;
  }
  Dims numbers;
  for (const DimensionHandle element : elements.values) {
    const std::optional<int64_t> number = algebra().NumberOf(element.expression());
    if (!number) continue;
    if (dtype == DT_INT32 && !std::in_range<int32>(*number)) return;
    numbers.push_back(*number);
  }
  Knowledge& facts = *Find(tensor);
  facts.mutable_details().elements = std::move(elements);
  if (std::ssize(numbers) != shape.num_elements()) return;
  facts.mutable_details().value = IndexTensor(dtype, shape, numbers);
  facts.may_be_evaluated = false;
}

// Nothing unless the tensor is certain to be small. An element that does not follow from sizes gets
// no identity: as Reshape's -1, it would stand for another size at each use.
std::optional<SizeElements> ShapeRefiner::ElementsOf(Output tensor) {
  const int64_t count = ShapeOf(tensor).num_elements();
  if (!HoldsSizes(BaseType(tensor.dtype())) || count < 0 || count > kMaxRank) return std::nullopt;
  if (const auto& known = Find(tensor)->details().elements) return known;
  const Tensor* value = Evaluate(tensor);
  if (value == nullptr) return SizeElements{PartialValue(count)};
  const Dims numbers = value->dtype() == DT_BOOL
                           ? Dims(value->data<bool>(), value->data<bool>() + count)
                           : IntegerValues(*value);
  SizeElements elements;
  for (const int64_t number : numbers) elements.values.emplace_back(algebra().Number(number));
  return elements;
}

void ShapeRefiner::FollowElements(const Node& node) {
  if (node.trait<trait::ForwardsInputs>() != nullptr) {
    for (int i = 0; i < std::min(node.num_inputs(), node.num_outputs()); ++i) {
      if (PartialValueOf(node.input(i)))
        SetElements(node.output(i), *Find(node.input(i))->details().elements);
    }
    return;
  }
  if (node.num_outputs() == 0 || !HoldsSizes(node.output(0).dtype())) return;
  if (!node.info()->registration->moved_input.empty()) return MoveElements(node);
  if (absl::c_none_of(node.inputs(), [this](Output input) { return PartialValueOf(input); }))
    return;
  if (const auto* combines = node.trait<trait::CombinesSizes>()) {
    CombineElements(node, combines->operation);
  } else if (const auto* reduces = node.trait<trait::ReducesSizes>()) {
    ReduceElements(node, reduces->operation);
  }
}

// Runs the kernel of an op that only moves elements on their serial numbers, to see where each
// goes.
void ShapeRefiner::MoveElements(const Node& node) {
  if (!IsIndexType(node.output(0).dtype()) || IsConstant(node.output(0))) return;
  const ArgRange moved = node.info()->InputRange(node.info()->registration->moved_input).value();
  SizeElements all;
  std::vector<Tensor> inputs;
  for (int i = 0; i < node.num_inputs(); ++i) {
    const Output input = node.input(i);
    if (i < moved.begin || i >= moved.end) {
      const Tensor* value = Evaluate(input);
      if (value == nullptr) return;
      inputs.push_back(*value);
      continue;
    }
    const std::optional<SizeElements> elements = ElementsOf(input);
    if (!elements) return;
    Dims serial_numbers(elements->values.size());
    std::iota(serial_numbers.begin(), serial_numbers.end(), all.values.size());
    inputs.push_back(IndexTensor(BaseType(input.dtype()), TensorShape(ShapeOf(input).dim_sizes()),
                                 serial_numbers));
    absl::c_copy(elements->values, std::back_inserter(all.values));
    all.may_have_wrapped |= elements->may_have_wrapped;
  }

  const StatusOr<std::vector<Tensor>> outputs =
      EvaluateNode(node.info(), std::move(inputs), producer_version_, kMaxEvaluatedBytes);
  if (!outputs.ok()) return;
  for (int i = 0; i < node.num_outputs(); ++i) {
    SizeElements chosen{.may_have_wrapped = all.may_have_wrapped};
    for (const int64_t serial_number : IntegerValues((*outputs)[i])) {
      if (serial_number < 0 || serial_number >= std::ssize(all.values)) return;
      chosen.values.push_back(all.values[serial_number]);
    }
    SetElements(node.output(i), std::move(chosen));
  }
}

void ShapeRefiner::CombineElements(const Node& node, SizeOperation operation) {
  const Output output = node.output(0);
  const int64_t count = ShapeOf(output).num_elements();
  std::vector<SizeElements> operands;
  for (const Output input : node.inputs()) {
    std::optional<SizeElements> operand = ElementsOf(input);
    if (!operand || count < 0) return;
    // Shapes that do not broadcast make Equal a scalar.
    if (HandleOf(input).rank() > HandleOf(output).rank()) return;
    operands.push_back(*std::move(operand));
  }
  std::optional<SizeElements> result =
      CombineSizes(operation, operands, count, node.input(0).dtype(), output.dtype(), &algebra());
  if (result) SetElements(output, *std::move(result));
}

// The output's shape, which is known only for valid axes, shows whether all or none are reduced.
void ShapeRefiner::ReduceElements(const Node& node, SizeOperation operation) {
  const Output output = node.output(0);
  std::optional<SizeElements> elements = ElementsOf(node.input(0));
  if (!elements || Evaluate(node.input(1)) == nullptr) return;
  if (ShapeOf(output).num_elements() == 1) {
    elements = ReduceSizes(operation, *elements, output.dtype(), &algebra());
  }
  if (elements) SetElements(output, *std::move(elements));
}

}  // namespace graphrun
