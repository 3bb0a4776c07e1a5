#include "tests/fuzz/op_program.h"

#include <cstring>

#include "graphrun/proto/graph.pb.h"
#include "runtime/graph/export.h"
#include "runtime/graph/import.h"
#include "runtime/io/number.h"
#include "runtime/registry/attr_proto.h"
#include "runtime/registry/dataset_traits.h"
#include "runtime/registry/kernel_registry.h"
#include "runtime/registry/lowered_trait.h"
#include "tests/fuzz/values.h"
#include "tests/support/test_graph.h"
#include "tests/support/test_tensors.h"

namespace graphrun::fuzz {
namespace {

using test::ValueOf;

constexpr int kMostCalls = 12;
constexpr size_t kMostArguments = 40;

constexpr char kLibraryText[] = R"(
  node { name: 'nothing' op: 'NoOp' }
  library {
    function {
      signature { name: 'Root' input_arg { name: 'x' type: DT_FLOAT }
                  output_arg { name: 'y' type: DT_FLOAT } }
      node_def { name: 'n' op: 'Sqrt' input: 'x' attr { key: 'T' value { type: DT_FLOAT } } }
      ret { key: 'y' value: 'n:y:0' } }
    function {
      signature { name: 'IsInfinite' input_arg { name: 'x' type: DT_FLOAT }
                  output_arg { name: 'y' type: DT_BOOL } }
      node_def { name: 'n' op: 'IsInf' input: 'x' attr { key: 'T' value { type: DT_FLOAT } } }
      ret { key: 'y' value: 'n:y:0' } }
    function {
      signature { name: 'Once' input_arg { name: 'x' type: DT_FLOAT }
                  output_arg { name: 'y' type: DT_VARIANT } }
      node_def { name: 'n' op: 'TensorDataset' input: 'x'
                 attr { key: 'Toutput_types' value { list { type: DT_FLOAT } } }
                 attr { key: 'output_shapes' value { list { shape { unknown_rank: true } } } } }
      ret { key: 'y' value: 'n:handle:0' } }
    function {
      signature { name: 'Endless' input_arg { name: 'x' type: DT_FLOAT }
                  output_arg { name: 'y' type: DT_FLOAT } }
      node_def { name: 'n' op: 'Endless' input: 'x' }
      ret { key: 'y' value: 'n:y:0' } }
  })";

bool FitsAConstant(DataType dtype) { return dtype == DT_STRING || HoldsNumbers(dtype); }

bool NamesFunctions(const OpCall& call) {
  return absl::c_count_if(call.op->def.attrs,
                          [](const AttrDef& attr) { return attr.kind == AttrKind::kFunc; }) > 0;
}

Graph EmptyGraphFor(const OpProgram& program) {
  static const Graph* const library = new Graph(ValueOf(test::ImportText(kLibraryText)));
  return absl::c_any_of(program, NamesFunctions) ? library->EmptyLike() : Graph();
}

// Whether `op` makes something of this type out of constants alone.
bool IsSourceOf(const OpDef& op, DataType dtype) {
  const auto has_type = [dtype](const ArgDef& arg) {
    return IsRefType(dtype) ? arg.is_ref && arg.type == BaseType(dtype) : arg.type == dtype;
  };
  return absl::c_any_of(op.outputs, has_type) && absl::c_none_of(op.inputs, has_type);
}

bool IsOfDatasets(const RegisteredOp* op) { return op->trait<trait::UsesDatasets>() != nullptr; }

// What suits a dataset of floats, and a function that takes nothing else.
void FitToFloats(const OpDef& op, AttrMap* attrs) {
  const bool interleaves =
      absl::c_any_of(op.inputs, [](const ArgDef& input) { return input.name == "cycle_length"; });
  for (const AttrDef& attr : op.attrs) {
    if (attrs->Find(attr.name) != nullptr) continue;
    if (attr.name == "predicate") attrs->Set(attr.name, NameAttrList{"IsInfinite"});
    if (attr.name == "f") attrs->Set(attr.name, NameAttrList{interleaves ? "Once" : "Root"});
    if (!attr.is_list) continue;
    if (attr.kind == AttrKind::kShape) attrs->Set(attr.name, std::vector<PartialTensorShape>(1));
    if (attr.kind != AttrKind::kType) continue;
    attrs->Set(attr.name, attr.Validate(AttrValue()).ok() ? AttrValue() : DataTypeVector{DT_FLOAT});
  }
}

// A size, a flag or a name that most datasets take.
Tensor PlainSetting(DataType dtype, Dice& dice) {
  if (dtype == DT_STRING) return Tensor::Scalar<tstring>("");
  return Refit(Tensor::Scalar<int64>(dice.Between(1, 3)), dtype, {}, dice);
}

class Encoder {
 public:
  Encoder(const OpProgram& program, Dice& dice) : graph_(EmptyGraphFor(program)), dice_(dice) {
    for (const OpCall& call : program) made_.push_back(Add(call));
    if (graph_.num_nodes() == 0) Add("NoOp", {}, {});
  }

  const Graph& graph() const { return graph_; }

 private:
  // Null where no attrs are found that make a node.
  NodeInfoPtr Complete(const OpCall& call) {
    AttrMap attrs = call.attrs;
    if (is_tame_ && IsOfDatasets(call.op)) FitToFloats(call.op->def, &attrs);
    for (int attempt = 0; attempt < 8; ++attempt) {
      for (const AttrDef& attr : call.op->def.attrs) {
        const AttrValue* value = attrs.Find(attr.name);
        if (value != nullptr ? attr.Validate(*value).ok() && attempt < 4
                             : attr.default_value && !dice_.OneIn(4)) {
          continue;
        }
        attrs.Set(attr.name, DrawAttr(attr, dice_));
      }
      const StatusOr<NodeInfoPtr> info = MakeNodeInfo(NextName(), *call.op, attrs);
      if (!info.ok()) continue;
      if ((*info)->input_types.size() + (*info)->output_types.size() > kMostArguments) continue;
      // A node without a kernel has only its shape function to offer.
      if (attempt >= 6 || FindKernel(**info, DEVICE_CPU).ok() ||
          KernelsForOp(call.op->def.name).empty() || dice_.OneIn(20)) {
        return *info;
      }
    }
    return nullptr;
  }

  const Node* Add(const OpCall& call) {
    const NodeInfoPtr info = Complete(call);
    if (info == nullptr) return nullptr;
    std::vector<Output> inputs;
    for (size_t i = 0; i < info->input_types.size(); ++i) {
      const Operand operand = i < call.operands.size() ? call.operands[i] : Operand();
      inputs.push_back(Supply(operand, info->input_types[i], *info));
      if (inputs.back().node == nullptr) return nullptr;
    }
    return AddInOrder(info, std::move(inputs));
  }

  const Node* Add(std::string_view op, std::vector<Output> inputs, AttrMap attrs) {
    DataTypeVector types;
    for (const Output input : inputs) types.push_back(input.dtype());
    return AddInOrder(ValueOf(MakeNodeInfoForInputs(NextName(), op, std::move(attrs), types)),
                      std::move(inputs));
  }

  const Node* AddInOrder(NodeInfoPtr info, std::vector<Output> inputs) {
    const Node* node = graph_.AddNode(std::move(info), std::move(inputs));
    if (node->is_pure()) return node;
    if (last_effect_ != nullptr) graph_.SetControlInputs(node, {last_effect_});
    return last_effect_ = node;
  }

  // Null where nothing gives this type.
  Output Supply(const Operand& operand, DataType dtype, const NodeInfo& consumer) {
    const auto fits = [dtype](Output tensor) {
      return tensor.dtype() == dtype || BaseType(tensor.dtype()) == dtype;
    };
    const bool is_made = operand.call >= 0 && operand.call < std::ssize(made_);
    const Node* source = is_made ? made_[operand.call] : nullptr;
    if (source != nullptr && operand.output < source->num_outputs() &&
        fits(source->output(operand.output))) {
      return source->output(operand.output);
    }
    if (is_tame_ && IsOfDatasets(consumer.registration) && FitsAConstant(dtype) &&
        !operand.constant.IsInitialized() && dtype != DT_FLOAT) {
      return AddConstant(PlainSetting(dtype, dice_), dtype);
    }
    if (FitsAConstant(dtype)) return AddConstant(operand.constant, dtype);
    for (const Node* node : graph_.nodes()) {
      if (node->num_outputs() > 0 && fits(node->output(0)) && dice_.OneIn(8))
        return node->output(0);
    }
    const Node* node = AddSource(operand, dtype, consumer);
    for (int i = 0; node != nullptr && i < node->num_outputs(); ++i) {
      if (fits(node->output(i))) return node->output(i);
    }
    return {};
  }

  // New operands often must agree in shape, or be scalars.
  Output AddConstant(const Tensor& given, DataType dtype) {
    Tensor value = given;
    if (!given.IsInitialized()) {
      if (!is_tame_ && dice_.OneIn(4)) usual_shape_ = DrawShape(dice_);
      value = DrawTensor(dtype, !is_tame_ && dice_.OneIn(3) ? TensorShape() : usual_shape_, dice_);
      // An index that is in any range.
      if (is_tame_ && DataTypeIsInteger(dtype) && !dice_.OneIn(3))
        std::memset(value.data(), 0, value.TotalBytes());
    } else if (given.dtype() != dtype) {
      value = Refit(given, dtype, given.shape(), dice_);
    }
    return Add("Const", {}, {{"dtype", dtype}, {"value", value}})->output(0);
  }

  const Node* AddSource(const Operand& operand, DataType dtype, const NodeInfo& consumer) {
    if (graph_.num_nodes() > 8 * kMostCalls) return nullptr;
    if (IsRefType(dtype) && FitsAConstant(BaseType(dtype)) &&
        (dtype != MakeRefType(DT_STRING) || dice_.OneIn(3))) {
      const Output value = AddConstant(operand.constant, BaseType(dtype));
      const Node* variable =
          Add("VariableV2", {}, {{"dtype", value.dtype()}, {"shape", PartialTensorShape()}});
      return Add("Assign", {variable->output(0), value}, {{"validate_shape", false}});
    }
    const bool wants_variable =
        consumer.op.find("Variable") != std::string::npos || consumer.op.starts_with("Resource");
    if (dtype == DT_RESOURCE && wants_variable != dice_.OneIn(10)) {
      const Output value = AddConstant(operand.constant, ElementTypeOf(consumer));
      const Node* variable = Add(
          "VarHandleOp", {},
          {{"dtype", value.dtype()}, {"shape", PartialTensorShape()}, {"shared_name", NextName()}});
      Add("AssignVariableOp", {variable->output(0), value}, {});
      return variable;
    }
    const bool wants_dataset = IsOfDatasets(consumer.registration) != dice_.OneIn(20);
    if (dtype == DT_VARIANT && wants_dataset && !dice_.OneIn(4)) {
      const Tensor rows = DrawTensor(DT_FLOAT, {dice_.Between(0, 5), 1}, dice_);
      return Add("TensorSliceDataset", {AddConstant(rows, DT_FLOAT)},
                 {{"output_shapes", std::vector<PartialTensorShape>(1)}});
    }
    std::vector<const RegisteredOp*> sources = CallableOps();
    std::erase_if(sources, [&](const RegisteredOp* op) {
      return !IsSourceOf(op->def, dtype) || IsOfDatasets(op) != wants_dataset;
    });
    if (sources.empty()) return nullptr;
    // The ops of one family begin alike, and name their attrs alike.
    std::vector<const RegisteredOp*> kin = sources;
    std::erase_if(kin, [&](const RegisteredOp* op) {
      return op->def.name.compare(0, 7, consumer.op, 0, 7) != 0;
    });
    const RegisteredOp* source = dice_.Among(kin.empty() || dice_.OneIn(10) ? sources : kin);
    OpCall call{source};
    for (const auto& [name, value] : consumer.attrs) {
      if (source->def.FindAttr(name) != nullptr) call.attrs.Set(name, value);
    }
    return Add(call);
  }

  DataType ElementTypeOf(const NodeInfo& consumer) {
    for (const char* name : {"dtype", "T"}) {
      const AttrValue* value = consumer.attrs.Find(name);
      if (value == nullptr || !value->Is(AttrKind::kType, /*is_list=*/false)) continue;
      if (FitsAConstant(value->type()) && !dice_.OneIn(20)) return value->type();
    }
    return DrawType(dice_);
  }

  std::string NextName() { return StrCat("n", names_++); }

  Graph graph_;
  Dice& dice_;
  std::vector<const Node*> made_;  // For each call so far; may be null.
  const Node* last_effect_ = nullptr;
  bool is_tame_ = dice_.OneIn(2);
  TensorShape usual_shape_ =
      is_tame_ ? TensorShape(Dims(dice_.OneOf({0, 1, 1, 2, 4}), 1)) : DrawShape(dice_);
  int names_ = 0;
};

// One without a constant is made up anew.
Operand OperandFor(Output input, const std::vector<int>& call_of_node) {
  const Constant* constant = input.node->constant();
  if (constant == nullptr) return {.call = call_of_node[input.node->id()], .output = input.index};
  if (!IsModest(constant->shape()) || !FitsAConstant(constant->dtype())) return {};
  return {.constant = constant->Load().value_or(Tensor())};
}

// A node of a lowered op has become a call of a function, so its own op and attrs are the file's.
OpCall CallAsWritten(const Node& node, const GraphFile& file) {
  for (const proto::NodeDef& def : file.def().node()) {
    if (def.name() != node.name()) continue;
    const RegisteredOp* op = FindOp(def.op()).value_or(nullptr);
    if (op == nullptr || op->trait<trait::Lowered>() == nullptr) break;
    return {op, AttrMapFromProto(def.attr(), ConstantFromProto).value_or(AttrMap())};
  }
  return {node.info()->registration, node.attrs()};
}

}  // namespace

const std::vector<const RegisteredOp*>& CallableOps() {
  static const auto* const ops = [] {
    auto* all = new std::vector<const RegisteredOp*>;
    for (const std::string& name : RegisteredOpNames()) {
      const RegisteredOp* op = ValueOf(FindOp(name));
      if (!op->is_internal) all->push_back(op);
    }
    return all;
  }();
  return *ops;
}

OpProgram DecodeProgram(std::string_view bytes) {
  const StatusOr<GraphFile> file = GraphFile::ParseBinary(std::string(bytes));
  if (!file.ok()) return {};
  const StatusOr<Graph> graph = ImportGraph(*file);
  if (!graph.ok()) return {};
  OpProgram program;
  std::vector<int> call_of_node(graph->num_nodes(), -1);
  for (const Node* node : graph->nodes()) {
    if (std::ssize(program) == kMostCalls) break;
    if (node->constant() != nullptr ||
        !absl::c_linear_search(CallableOps(), node->info()->registration))
      continue;
    OpCall call = CallAsWritten(*node, *file);
    for (const Output input : node->inputs()) {
      call.operands.push_back(OperandFor(input, call_of_node));
    }
    call_of_node[node->id()] = static_cast<int>(program.size());
    program.push_back(std::move(call));
  }
  return program;
}

std::string EncodeProgram(const OpProgram& program, Dice& dice) {
  return ExportGraph(Encoder(program, dice).graph()).value_or("");
}

}  // namespace graphrun::fuzz
