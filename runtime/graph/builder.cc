#include "runtime/graph/builder.h"

#include <utility>

#include "absl/algorithm/container.h"
#include "runtime/core/exceptions.h"
#include "runtime/graph/callee.h"
#include "runtime/graph/graph_inference.h"
#include "runtime/graph/names.h"
#include "runtime/registry/kernel_runner.h"
#include "runtime/registry/strict_maximum.h"

namespace graphrun::build {
namespace {

const Value* FirstValue(const std::vector<Operand>& operands) {
  for (const Operand& operand : operands) {
    if (const Value* value = std::get_if<Value>(&operand.contents)) return value;
  }
  return nullptr;
}

bool FitInt32(DimsView numbers) {
  return absl::c_all_of(numbers, [](int64_t number) { return std::in_range<int32>(number); });
}

Tensor Int32Vector(DimsView numbers) {
  if (!FitInt32(numbers)) {
    throw BuildError(errors::InvalidArgument("[", StrJoin(numbers, ","), "] does not fit int32"));
  }
  return Tensor::FromValues<int32>({std::ssize(numbers)},
                                   std::vector<int32>(numbers.begin(), numbers.end()));
}

// Leaves the attrs that the op declares and that its inputs do not settle, and annotations that
// concern no other node.
AttrMap AttrsFor(const OpDef& def, const AttrMap& given) {
  const bool has_several_lists = absl::c_count_if(def.inputs, [](const ArgDef& arg) {
                                   return !arg.number_attr.empty() || !arg.type_list_attr.empty();
                                 }) > 1;
  AttrMap attrs;
  for (const auto& [name, value] : given) {
    const auto follows = [&name = name](const ArgDef& arg) {
      return arg.type_attr == name || arg.type_list_attr == name || arg.number_attr == name;
    };
    // Several lists leave their lengths open, and an empty list settles no type.
    const bool is_open_length =
        has_several_lists && absl::c_any_of(def.inputs, [&name = name](const ArgDef& arg) {
          return arg.number_attr == name || arg.type_list_attr == name;
        });
    const bool is_empty_list = absl::c_any_of(def.inputs, [&](const ArgDef& arg) {
      const AttrValue* length = given.Find(arg.number_attr);
      return follows(arg) && length != nullptr && length->Is(AttrKind::kInt, false) &&
             length->i() == 0;
    });
    if ((def.FindAttr(name) != nullptr || name == kStrictMaximumAttr) &&
        (is_open_length || is_empty_list || absl::c_none_of(def.inputs, follows))) {
      attrs.Set(name, value);
    }
  }
  return attrs;
}

}  // namespace

Status Catching(absl::FunctionRef<void()> work) {
  try {
    work();
  } catch (...) {
    return errors::FromCurrentException();
  }
  return OkStatus();
}

Builder& Value::builder() const {
  if (builder_ == nullptr) ThrowLogicError("a value that is none was used");
  return *builder_;
}

Output Value::output() const {
  builder();
  return output_;
}

Value Value::sibling(int index) const {
  const Node& node = *output().node;
  if (index < 0 || index >= node.num_outputs())
    ThrowLogicError(StrCat(node, " has no output ", index));
  return {builder_, node.output(index)};
}

TensorFacts Value::facts() const { return builder().FactsOf(output_); }

std::optional<Dims> Value::integers() const {
  const Tensor value = facts().value;
  return value.IsInitialized() ? std::optional(IntegerValues(value)) : std::nullopt;
}

Operand::Operand(const Ints& numbers) : contents(Int32Vector(numbers)) {}

Builder::Builder(Graph* graph, std::vector<TensorFacts> arguments)
    : graph_(graph),
      shapes_(std::make_unique<GraphInference>(
          *graph, GraphInference::Options{.follows_control_flow = true})) {
  shapes_->Run({}, std::move(arguments));
}

Builder::~Builder() = default;

std::string Builder::NewName(std::string_view base) {
  const std::string scoped = scope_.empty() ? std::string(base) : StrCat(scope_, "/", base);
  std::string name = scoped;
  int& suffix = next_suffix_[scoped];
  while (graph_->NodeNamed(name) != nullptr) name = StrCat(scoped, "_", ++suffix);
  return name;
}

const Node* Builder::AddNode(std::string_view op, const std::vector<Operand>& inputs, AttrMap attrs,
                             std::vector<const Node*> control_inputs, std::string_view name) {
  std::vector<Output> tensors;
  DataTypeVector types;
  for (const Operand& input : inputs) {
    Value value;
    if (const auto* tensor = std::get_if<Tensor>(&input.contents)) {
      value = Constant(*tensor);
    } else if (const auto* number = std::get_if<double>(&input.contents)) {
      const Value* first = FirstValue(inputs);
      value = Scalar(*number, first == nullptr ? DT_FLOAT : first->dtype());
    } else {
      value = std::get<Value>(input.contents);
    }
    if (&value.builder() != this)
      ThrowLogicError(StrCat("an input of ", op, " is of another graph"));
    tensors.push_back(value.output());
    types.push_back(tensors.back().dtype());
  }
  if (const RegisteredOp* registered = OrThrow(FindOp(op)))
    attrs = AttrsFor(registered->def, attrs);
  const std::string chosen = NewName(name.empty() ? op.substr(op.starts_with('_') ? 1 : 0) : name);
  const NodeInfoPtr info = OrThrow(MakeNodeInfoForInputs(chosen, op, std::move(attrs), types));
  const Node* node = graph_->AddNode(OrThrow(RunnableForm({info->registration}, info)),
                                     std::move(tensors), std::move(control_inputs));
  Infer(*node);
  return node;
}

Value Builder::AddNamed(std::string_view name, std::string_view op,
                        const std::vector<Operand>& inputs, AttrMap attrs) {
  const std::string scoped = scope_.empty() ? std::string(name) : StrCat(scope_, "/", name);
  if (name.empty() || !IsValidNodeName(scoped)) {
    throw BuildError(errors::InvalidArgument("'", scoped, "' is not a valid name for a node"));
  }
  if (graph_->NodeNamed(scoped) != nullptr) {
    throw BuildError(errors::AlreadyExists("the graph has a node '", scoped, "' already"));
  }
  return {this, AddNode(op, inputs, std::move(attrs), {}, name)->output(0)};
}

Value Builder::Placeholder(std::string_view name, DataType dtype, const PartialTensorShape& shape) {
  return AddNamed(name, "Placeholder", {}, {{"dtype", dtype}, {"shape", shape}});
}

Value Builder::Find(std::string_view name) { return {this, OrThrow(graph_->FindTensor(name))}; }

Value Builder::Name(std::string_view name, Value value) {
  return AddNamed(name, "Identity", {value}, {});
}

Value Builder::Constant(const Tensor& tensor) {
  return Op("Const", {}, {{"dtype", tensor.dtype()}, {"value", tensor}});
}

Value Builder::Scalar(double number, DataType dtype) {
  const NodeInfoPtr cast =
      OrThrow(MakeNodeInfoForInputs("cast", "Cast", {{"DstT", dtype}}, {DT_DOUBLE}));
  return Constant(OrThrow(EvaluateNode(cast, {Tensor::Scalar(number)})).front());
}

void Builder::Infer(const Node& node) { shapes_->Infer(node); }

TensorFacts Builder::FactsOf(Output tensor) { return shapes_->refiner().FactsOf(tensor); }

void Builder::Assume(Output tensor, const TensorFacts& facts) {
  shapes_->refiner().Override(tensor, facts);
}

Value Op(std::string_view op, const std::vector<Operand>& inputs, AttrMap attrs) {
  const Value* first = FirstValue(inputs);
  if (first == nullptr) ThrowLogicError(StrCat("no input of ", op, " says which graph it is for"));
  return first->builder().Op(op, inputs, std::move(attrs));
}

Value operator-(Value x) { return Op("Neg", {x}); }
Value operator+(Value a, Value b) { return Op("AddV2", {a, b}); }
Value operator-(Value a, Value b) { return Op("Sub", {a, b}); }
Value operator*(Value a, Value b) { return Op("Mul", {a, b}); }
Value operator/(Value a, Value b) { return Op("RealDiv", {a, b}); }

Value Like(double number, Value like) { return like.builder().Scalar(number, like.dtype()); }

Value Shape(Value x, DataType dtype) {
  if (x.dtype() == DT_RESOURCE) return Op("VariableShape", {x}, {{"out_type", dtype}});
  const PartialTensorShape shape = x.shape();
  if (!shape.IsFullyDefined() || !FitInt32(shape.dim_sizes()))
    return Op("Shape", {x}, {{"out_type", dtype}});
  return x.builder().Constant(dtype == DT_INT32
                                  ? Int32Vector(shape.dim_sizes())
                                  : Tensor::FromValues<int64>({shape.dims()}, shape.dim_sizes()));
}

Value Rank(Value x) {
  const int rank = x.rank();
  return rank == kUnknownRank ? Op("Rank", {x}) : x.builder().Constant(Tensor::Scalar<int32>(rank));
}

Value Cast(Value x, DataType dtype) {
  return x.dtype() == dtype ? x : Op("Cast", {x}, {{"DstT", dtype}});
}

Value Conj(Value x) { return DataTypeIsComplex(x.dtype()) ? Op("Conj", {x}) : x; }

Value ZerosLike(Value x) {
  if (x.dtype() != DT_RESOURCE) return Op("ZerosLike", {x});
  const std::vector<TensorFacts::Content> contents = x.facts().contents;
  if (contents.empty()) {
    throw BuildError(errors::Unimplemented("the dtype of the variable behind '", x.output().name(),
                                           "' is not known"));
  }
  return Op("Fill", {Shape(x), x.builder().Scalar(0, contents.front().dtype)});
}

}  // namespace graphrun::build
