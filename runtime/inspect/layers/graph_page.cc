#include "runtime/inspect/layers/graph_page.h"

#include <nlohmann/json.hpp>

#include "runtime/io/escape.h"
#include "runtime/io/format_tensor.h"
#include "runtime/io/html_page.h"

namespace graphrun {

namespace embedded {
extern const char kGraphPageStyle[];
extern const char kGraphPageScript[];
extern const char kGraphBoxesScript[];
extern const char kGraphPartsScript[];
extern const char kLayeredLayoutScript[];
}  // namespace embedded

namespace {

using PageJson = nlohmann::json;

const char* KindName(const ModelPart& part, const FlowOp& last) {
  switch (part.kind) {
    case ModelPart::Kind::kScope:
      return "scope";
    case ModelPart::Kind::kBlock:
      return "block";
    case ModelPart::Kind::kRepeat:
      return "repeat";
    case ModelPart::Kind::kSequence:
      return "sequence";
    case ModelPart::Kind::kOp:
      break;
  }
  if (last.role == FlowOp::Role::kStep) return "op";
  return last.role == FlowOp::Role::kInput ? "input" : "output";
}

std::string TypeText(const FlowType& type) { return FormatType(type.dtype, type.shape); }

void AddOpToPage(const FlowOp& op, PageJson& json) {
  constexpr size_t kLongestAttr = 200;
  json["name"] = Escaped(op.name);
  for (const FlowTensor input : op.inputs) json["inputs"].push_back({input.op, input.index});
  for (const FlowType& output : op.outputs) json["outputs"].push_back(TypeText(output));
  for (const FlowWeight& weight : op.weights) {
    json["weights"].push_back({Escaped(weight.name), TypeText(weight.type)});
  }
  for (const auto& [name, value] : op.attrs) {
    if (name.starts_with('_') || value.size() == 0) continue;
    json["attrs"].push_back(
        {Escaped(name), Printable(value.DebugString().substr(0, kLongestAttr))});
  }
}

PageJson PartForPage(const ModelPart& part, const DataFlow& flow) {
  PageJson json = {{"kind", KindName(part, flow.ops[part.last_op])},
                   {"label", Escaped(part.label)},
                   {"path", Escaped(part.path)},
                   {"about", Escaped(DescribePart(part, flow))},
                   {"result", TypeText(ResultOf(part, flow))},
                   {"parameters", part.parameters},
                   {"flops", part.flops}};
  if (part.turns > 0) json["turns"] = part.turns;
  if (part.is_layer) json["isLayer"] = true;
  if (!part.function.empty()) json["function"] = Escaped(part.function);
  if (part.kind == ModelPart::Kind::kOp) {
    json["op"] = part.last_op;
    AddOpToPage(flow.ops[part.last_op], json);
  }
  for (const ModelPart& inner : part.parts) json["parts"].push_back(PartForPage(inner, flow));
  return json;
}

}  // namespace

std::string GraphPage(const LayerTree& tree, std::string_view title) {
  PageJson json = {{"hasOpenLoop", tree.flow.has_open_loop}};
  json["root"] = tree.flow.ops.empty() ? PageJson() : PartForPage(tree.root, tree.flow);
  return FillPage({.title = title,
                   .json = json.dump(),
                   .style = embedded::kGraphPageStyle,
                   .script = StrCat(embedded::kLayeredLayoutScript, embedded::kGraphPartsScript,
                                    embedded::kGraphBoxesScript, embedded::kGraphPageScript)});
}

}  // namespace graphrun
