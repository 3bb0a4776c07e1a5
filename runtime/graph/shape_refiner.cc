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
  return Tensor::FromValues<int32>(shape, std::vector<int32>(values.begin(), values.end()));
}

}  // namespace

class ShapeRefiner::NodeInputs final : public shape_inference::InferenceInputs {
 public:
  NodeInputs(ShapeRefiner* refiner, const Node* node) : refiner_(refiner), node_(node) {}

  ShapeHandle Shape(int index) override { return refiner_->HandleOf(node_->input(index)); }
  const Tensor* Value(int index) override { return refiner_->Evaluate(node_->input(index)); }
  const PartialValue* Partial(int index) override {
    const Knowledge* facts = refiner_->Find(node_->input(index));
    return facts != nullptr && facts->partial_value ? &*facts->partial_value : nullptr;
  }
  const shape_inference::HandleData* Handle(int index) override {
    const Knowledge* facts = refiner_->Find(node_->input(index));
    return facts != nullptr && !facts->handle_data.empty() ? &facts->handle_data : nullptr;
  }

 private:
  ShapeRefiner* refiner_;
  const Node* node_;
};

Status ShapeRefiner::Infer(const Node& node) {
  if (node.id() >= static_cast<int>(facts_.size())) facts_.resize(node.id() + 1);
  facts_[node.id()].assign(node.num_outputs(), {});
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
      facts.handle_data = *handle_data;
    facts.may_be_evaluated = is_constant && ShapeOf(output).num_elements() <= kMaxEvaluatedElements;
    if (const PartialValue* value = context.output_partial_value(i))
      SetPartialValue(output, *value);
  }
  MovePartialValues(node);
  return OkStatus();
}

void ShapeRefiner::Renumber(const std::vector<int>& old_ids) {
  std::vector<std::vector<Knowledge>> kept(old_ids.size());
  for (size_t id = 0; id < kept.size(); ++id) {
    if (old_ids[id] < std::ssize(facts_)) kept[id] = std::move(facts_[old_ids[id]]);
  }
  facts_ = std::move(kept);
}

TensorFacts ShapeRefiner::FactsOf(Output tensor) {
  const Knowledge* known = Find(tensor);
  if (known == nullptr) return {};
  TensorFacts facts{known->shape.ToPartialShape()};
  for (const auto& [shape, dtype] : known->handle_data) {
    facts.contents.push_back({shape.ToPartialShape(), dtype});
  }
  if (const Tensor* value = IsIndexType(tensor.dtype()) ? Evaluate(tensor) : nullptr) {
    facts.value = *value;
  } else if (known->partial_value) {
    facts.sizes.emplace();
    for (const DimensionHandle size : *known->partial_value) facts.sizes->push_back(size.value());
  }
  return facts;
}

void ShapeRefiner::Override(Output tensor, const TensorFacts& facts) {
  Knowledge* known = Find(tensor);
  if (known == nullptr) return;
  *known = {.shape = arena_.MakeShape(facts.shape), .value = facts.value};
  for (const auto& [shape, dtype] : facts.contents) {
    known->handle_data.push_back({arena_.MakeShape(shape), dtype});
  }
  if (!facts.sizes) return;
  // An unknown element may be Reshape's -1, so it gets no identity.
  PartialValue elements;
  for (const int64_t size : *facts.sizes) {
    elements.push_back(size < 0 ? DimensionHandle() : arena_.MakeDim(size));
  }
  SetPartialValue(tensor, std::move(elements));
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
  const bool known = facts != nullptr && facts->partial_value && facts->value.IsInitialized();
  return known ? &facts->value : nullptr;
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

bool ShapeRefiner::IsConstant(Output tensor) const {
  const Knowledge* facts = Find(tensor);
  return facts != nullptr && (facts->may_be_evaluated || facts->value.IsInitialized());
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
  const Tensor& value = Find(tensor)->value;
  return value.IsInitialized() ? &value : nullptr;
}

// A failure leaves the values unknown: it is for the run to report, if it gets there.
void ShapeRefiner::EvaluateNodeOf(const Node& node) {
  std::vector<Tensor> inputs;
  for (const Output input : node.inputs()) inputs.push_back(Find(input)->value);
  std::vector<Tensor> outputs;
  if (absl::c_all_of(inputs, std::mem_fn(&Tensor::IsInitialized))) {
    outputs = EvaluateNode(node.info(), std::move(inputs), producer_version_, kMaxEvaluatedBytes)
                  .value_or(outputs);
  }
  for (int i = 0; i < node.num_outputs(); ++i) {
    Knowledge& facts = *Find(node.output(i));
    if (std::exchange(facts.may_be_evaluated, false) && !outputs.empty()) facts.value = outputs[i];
  }
}

void ShapeRefiner::SetPartialValue(Output tensor, PartialValue elements) {
  const DataType dtype = tensor.dtype();
  TensorShape shape;
  if (!IsIndexType(dtype) || !ShapeOf(tensor).AsTensorShape(&shape) ||
      shape.num_elements() != static_cast<int64_t>(elements.size())) {
    return;
  }
  Dims values;
  for (const DimensionHandle element : elements) {
    if (dtype == DT_INT32 && element.value() > std::numeric_limits<int32>::max()) return;
    values.push_back(element.value());
  }
  Knowledge& facts = *Find(tensor);
  facts.partial_value = std::move(elements);
  if (absl::c_linear_search(values, kUnknownDim)) return;
  facts.value = IndexTensor(dtype, shape, values);
  facts.may_be_evaluated = false;
}

// What is known of the `count` elements of an integer tensor. One that is negative or
// unknown gets no identity: as Reshape's -1, it would stand for another size at each use.
PartialValue ShapeRefiner::ElementsOf(Output tensor, int64_t count) {
  if (const auto& partial = Find(tensor)->partial_value) return *partial;
  const Tensor* value = Evaluate(tensor);
  PartialValue elements;
  for (const int64_t element :
       value != nullptr ? IntegerValues(*value) : Dims(count, kUnknownDim)) {
    elements.push_back(element < 0 ? DimensionHandle() : arena_.MakeDim(element));
  }
  return elements;
}

// Runs the kernel of an op that only moves elements on their serial numbers, to see where each
// goes.
void ShapeRefiner::MovePartialValues(const Node& node) {
  const std::string& moved_input = node.info()->registration->moved_input;
  if (moved_input.empty() || node.num_outputs() == 0) return;
  if (!IsIndexType(node.output(0).dtype()) || IsConstant(node.output(0))) return;

  const ArgRange moved = node.info()->InputRange(moved_input).value();
  PartialValue elements;
  std::vector<Tensor> inputs;
  for (int i = 0; i < node.num_inputs(); ++i) {
    const Output input = node.input(i);
    if (i < moved.begin || i >= moved.end) {
      const Tensor* value = Evaluate(input);
      if (value == nullptr) return;
      inputs.push_back(*value);
      continue;
    }
    TensorShape shape;
    if (!ShapeOf(input).AsTensorShape(&shape) || shape.num_elements() > kMaxRank) return;
    Dims serial_numbers(shape.num_elements());
    std::iota(serial_numbers.begin(), serial_numbers.end(), elements.size());
    inputs.push_back(IndexTensor(BaseType(input.dtype()), shape, serial_numbers));
    absl::c_copy(ElementsOf(input, shape.num_elements()), std::back_inserter(elements));
  }

  const StatusOr<std::vector<Tensor>> outputs =
      EvaluateNode(node.info(), std::move(inputs), producer_version_, kMaxEvaluatedBytes);
  if (!outputs.ok()) return;
  for (int i = 0; i < node.num_outputs(); ++i) {
    PartialValue value;
    for (const int64_t serial_number : IntegerValues((*outputs)[i])) {
      if (serial_number < 0 || serial_number >= std::ssize(elements)) return;
      value.push_back(elements[serial_number]);
    }
    SetPartialValue(node.output(i), std::move(value));
  }
}

}  // namespace graphrun
