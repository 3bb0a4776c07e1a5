// Reads a StableHLO module, translates it, and runs it on made-up inputs.
#include <algorithm>
#include <chrono>

#include "absl/strings/escaping.h"
#include "google/protobuf/text_format.h"
#include "graphrun/proto/graph.pb.h"
#include "ops/xla/translator.h"
#include "runtime/io/number.h"
#include "tests/fuzz/bytes.h"
#include "tests/fuzz/target.h"
#include "tests/support/test_graph.h"

namespace graphrun::fuzz {
namespace {

using StableHloTypes = std::vector<const stablehlo::Type*>;

std::string AttrOfTypes(std::string_view name, const StableHloTypes& types) {
  std::string text = StrCat("attr { key: '", name, "' value { list {");
  for (const stablehlo::Type* type : types) {
    StrAppend(&text, " type: ", static_cast<int>(type->element.carrier));
  }
  return text + " } } }";
}

// Its placeholders are named by their numbers.
std::string GraphOfModule(std::string_view module, const StableHloTypes& inputs,
                          const StableHloTypes& outputs) {
  std::string graph;
  std::string call = "name: 'y' op: 'XlaCallModule' attr { key: 'version' value { i: 9 } } ";
  for (size_t i = 0; i < inputs.size(); ++i) {
    StrAppend(&graph, "node { name: '", i, "' op: 'Placeholder' attr { key: 'dtype' value { type: ",
              static_cast<int>(inputs[i]->element.carrier), " } } } ");
    StrAppend(&call, "input: '", i, "' ");
  }
  return StrCat(graph, "node { ", call, AttrOfTypes("Tin", inputs), AttrOfTypes("Tout", outputs),
                "attr { key: 'Sout' value { list {} } } attr { key: 'module' value { s: '",
                absl::CEscape(std::string(module)), "' } } }");
}

StatusOr<Tensor> MadeUpInput(const stablehlo::Type& type, Dice& dice) {
  Dims sizes(type.shape.dim_sizes().begin(), type.shape.dim_sizes().end());
  std::ranges::replace(sizes, kUnknownDim, dice.Between(0, 4));
  TF_RETURN_IF_ERROR(TensorShape(sizes).Validate());
  TF_ASSIGN_OR_RETURN(Tensor input, Tensor::Allocate(type.element.carrier, TensorShape(sizes)));
  for (int64_t i = 0; i < input.NumElements(); ++i) {
    for (bool fits = false; !fits;) fits = SetNumber(input, i, Number(dice.Between(-3, 3)));
  }
  return input;
}

Status RunModule(std::string_view input) {
  const auto bytes = std::make_shared<std::string>(input);
  TF_ASSIGN_OR_RETURN(const auto program, stablehlo::ReadProgram(*bytes, bytes));
  const auto main = program->functions.find("main");
  if (main == program->functions.end() || main->second->operations.empty()) {
    return errors::InvalidArgument("the module has no main function");
  }
  StableHloTypes inputs;
  StableHloTypes outputs;
  TF_RETURN_IF_ERROR(build::Catching([&] {
    inputs = hlo::TensorTypes(main->second->argument_types);
    outputs = hlo::TensorTypes(main->second->operations.back().operand_types);
  }));
  TF_ASSIGN_OR_RETURN(Graph graph, test::ImportText(GraphOfModule(input, inputs, outputs)));

  Dice dice(std::hash<std::string_view>()(input));
  test::Feeds feeds;
  for (const stablehlo::Type* type : inputs) {
    TF_ASSIGN_OR_RETURN(const Tensor value, MadeUpInput(*type, dice));
    feeds.emplace_back(StrCat(feeds.size()), value);
  }
  std::vector<std::string> fetches;
  while (fetches.size() < outputs.size()) fetches.push_back(StrCat("y:", fetches.size()));
  Session session(std::make_shared<const Graph>(std::move(graph)),
                  {.threads = 1, .optimize = !dice.OneIn(4)});
  const Cancellation deadline(std::chrono::milliseconds(200));
  return session.Run(feeds, fetches, {"y"}, {.cancellation = &deadline}).status();
}

Status RunStableHlo(std::string_view input) { return Checked(RunModule(input)); }

std::vector<std::string> ModuleSeeds() {
  std::vector<std::string> modules;
  for (const std::string& text : TestDataFiles({"graph.pbtxt"})) {
    proto::GraphDef graph;
    if (!google::protobuf::TextFormat::ParseFromString(text, &graph)) continue;
    for (const proto::NodeDef& node : graph.node()) {
      for (const proto::AttrEntry& attr : node.attr()) {
        if (attr.key() == "module") modules.push_back(attr.value().s());
      }
    }
  }
  return modules;
}

// Most changes keep the lengths of the sections right. An odd byte is a whole number, such as that
// of a value, a type or an operation, so they are mostly to another such.
std::string MutateModule(std::string_view input, Dice& dice) {
  if (input.empty() || dice.OneIn(4)) return MutateBytes(input, dice);
  std::string bytes(input);
  for (int count = dice.OneOf({1, 1, 2, 3}); count > 0; --count) {
    char& byte = dice.Among(bytes);
    byte = dice.OneIn(3) ? dice.Among(bytes) : static_cast<char>(byte + 2 * dice.Between(-4, 4));
  }
  return bytes;
}

}  // namespace

const Target kStableHloTarget = {"stablehlo", RunStableHlo, ModuleSeeds, MutateModule};

}  // namespace graphrun::fuzz
