// XlaCallModule, which holds a StableHLO program. docs/jax.md has the rules.
#include <algorithm>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "ops/xla/translator.h"
#include "runtime/graph/lowering.h"
#include "runtime/registry/common_shape_fns.h"

namespace graphrun::hlo {
namespace {

constexpr int64_t kOldestModuleVersion = 4;
constexpr int64_t kNewestModuleVersion = 10;

// All of a module's branches compute the same. That for the CPU has the fewest custom calls.
Size PlatformIndex(absl::Span<const std::string> platforms) {
  const auto* cpu = std::ranges::find(platforms, "CPU");
  return cpu == platforms.end() ? 0 : cpu - platforms.begin();
}

// "1.0" is the first size of the second input.
Size SizeNamedBy(const std::string& spec, build::Lowering& node) {
  const std::pair<std::string, std::string> parts = absl::StrSplit(spec, '.');
  int input = 0;
  int axis = 0;
  Require(absl::SimpleAtoi(parts.first, &input) && absl::SimpleAtoi(parts.second, &axis) &&
              input >= 0 && input < node.num_inputs(),
          "'", spec, "' of dim_args_spec names no size of an input");
  return Size(Op("GatherV2", {build::Shape(node.input(input)), axis, 0}));
}

// Before the node's inputs, the function takes the platform if there are several, the sizes that
// old modules are told, and tokens, which older ones have as empty tensors.
Values ArgumentsOfMain(const Region& main, build::Lowering& node) {
  const std::vector<const stablehlo::Type*> types = TensorTypes(main.argument_types);
  Sizes sizes;
  if (node.attr("platforms").size() > 1)
    sizes.push_back(PlatformIndex(node.attr("platforms").strings()));
  for (const std::string& spec : node.attr("dim_args_spec").strings()) {
    sizes.push_back(SizeNamedBy(spec, node));
  }
  const int64_t first_input = std::ssize(types) - node.num_inputs();
  Require(first_input >= std::ssize(sizes), "the module takes ", types.size() - sizes.size(),
          " inputs, not ", node.num_inputs());
  Builder& builder = node.builder();
  Values arguments;
  for (int i = 0; i < std::ssize(types); ++i) {
    const stablehlo::Type& type = *types[i];
    if (i < std::ssize(sizes)) {
      arguments.push_back(build::Cast(sizes[i].In(builder), CarrierOf(type)));
    } else if (i < first_input) {
      Require(type.shape.num_elements() == 0, "the module takes more than ", node.num_inputs(),
              " inputs");
      arguments.push_back(builder.Constant(Tensor(DT_BOOL, {0})));
    } else {
      const auto index = static_cast<int>(i - first_input);
      const build::ScopedNames names(node.input(index), StrCat("argument_", index));
      arguments.push_back(Op("EnsureShape", {node.input(index)}, {{"shape", type.shape}}));
    }
  }
  return arguments;
}

Values CallModule(build::Lowering& node) {
  const int64_t version = node.attr("version").i();
  if (version < kOldestModuleVersion || version > kNewestModuleVersion) {
    throw BuildError(errors::Unimplemented("it has version ", version, ", and graphrun runs ",
                                           kOldestModuleVersion, " to ", kNewestModuleVersion));
  }
  const auto bytes = std::make_shared<AttrValue>(node.attr("module"));
  const auto program = OrThrow(stablehlo::ReadProgram(bytes->s(), bytes));
  Translation translation{*program, node.attr("function_list").funcs()};
  Translator translator(translation, node.builder());
  const Region& main = translator.FunctionNamed("main");
  CheckTranslatable(*program, main, /*skips_cases=*/node.attr("platforms").size() > 1);
  const Values results =
      translator.AfterEffects(translator.Run(main, ArraysOf(ArgumentsOfMain(main, node))));
  Require(std::ssize(results) >= node.num_outputs(), "the module gives ", results.size(),
          " results, not ", node.num_outputs());
  return {results.end() - node.num_outputs(), results.end()};  // Tokens come first.
}

REGISTER_OP("XlaCallModule")
    .Input("args: Tin")
    .Output("output: Tout")
    .Attr("version: int")
    .Attr("module: string")
    .Attr("Sout: list(shape) >= 0")
    .Attr("Tout: list(type) >= 0")
    .Attr("Tin: list(type) >= 0")
    .Attr("dim_args_spec: list(string) = []")
    .Attr("platforms: list(string) = []")
    .Attr("function_list: list(func) = []")
    .Attr("has_token_input_output: bool = false")
    .Attr("disabled_checks: list(string) = []")
    .Attr("use_shardy_partitioner: bool = false")
    .SetIsStateful()
    .Trait(build::LoweredBy<CallModule>());

}  // namespace
}  // namespace graphrun::hlo
