// Calls of the module's functions, composites, and the custom calls that JAX makes.
#include <algorithm>

#include "absl/strings/numbers.h"
#include "ops/xla/instruction.h"
#include "ops/xla/sort.h"
#include "ops/xla/windows.h"
#include "runtime/graph/names.h"

namespace graphrun::hlo {
namespace {

// Its nodes are named after it, where its name is fit for that.
Arrays Inline(const Instruction& in, std::string_view name) {
  Builder& builder = in.builder();
  const std::string outer = builder.scope();
  const std::string_view stem = name.substr(std::min(name.find_first_not_of('_'), name.size()));
  if (IsValidNodeName(stem) && stem.size() < 64) builder.set_scope(std::string(stem));
  Arrays results = in.translator().Run(in.translator().FunctionNamed(name), in.operands());
  builder.set_scope(outer);
  return results;
}

Arrays TranslateCall(const Instruction& in) { return Inline(in, in.Text("callee")); }

Computation CalledComputation(const Instruction& in) {
  return in.BodyOf(
      in.translator().FunctionNamed(in.attribute("called_computations").items.at(0)->bytes));
}

// The functions that CHLO adds to StableHLO, and that we have an op for.
const std::map<std::string_view, const char*>& OpsByFunction() {
  static const auto* const ops = new std::map<std::string_view, const char*>{
      {"chlo.acos", "Acos"},   {"chlo.acosh", "Acosh"}, {"chlo.asin", "Asin"},
      {"chlo.asinh", "Asinh"}, {"chlo.atan", "Atan"},   {"chlo.atanh", "Atanh"},
      {"chlo.cosh", "Cosh"},   {"chlo.erf", "Erf"},     {"chlo.erfc", "Erfc"},
      {"chlo.sinh", "Sinh"},   {"chlo.tan", "Tan"},     {"mhlo.acos", "Acos"},
      {"mhlo.acosh", "Acosh"}, {"mhlo.asin", "Asin"},   {"mhlo.asinh", "Asinh"},
      {"mhlo.atanh", "Atanh"}, {"mhlo.cosh", "Cosh"},   {"mhlo.erf", "Erf"},
      {"mhlo.sinh", "Sinh"},   {"mhlo.tan", "Tan"}};
  return *ops;
}

Arrays TranslateFunction(const Instruction& in) {
  const std::string_view name =
      in.Text(in.operation().name == "composite" ? "name" : "call_target_name");
  return BroadcastLikeOperands(in, Op(OpsByFunction().at(name), {in.operands().at(0).value}));
}

Arrays TranslateTopK(const Instruction& in) {
  const Size count = in.num_inputs() > 1 ? Size(in.input(1)) : in.Setting("k").integer;
  return ArraysOf(TopK(in.input(0), count));
}

// The exact answer is as good an approximation as any. The operands are the inputs, an initial
// value for each, and in the dynamic form the count.
Arrays TranslateApproximateTopK(const Instruction& in) {
  const size_t width = in.num_inputs() / 2;
  const int64_t axis = in.Setting("reduction_dim").integer;
  Values sorted = Sort(in.inputs(0, width), axis, CalledComputation(in));
  const Size count =
      in.num_inputs() > 2 * width ? Size(in.input(2 * width)) : in.result_sizes().at(axis);
  for (Value& x : sorted) x = SliceAlong(x, axis, 0, count);
  return ArraysOf(sorted);
}

Arrays TranslateDynamicReduceWindow(const Instruction& in) {
  constexpr size_t kWindowOperands = 5;
  Require(in.num_inputs() > kWindowOperands, "it has ", in.num_inputs(), " operands");
  const size_t count = (in.num_inputs() - kWindowOperands) / 2;
  const auto sizes = [&](size_t index) { return ElementsOf(in.input(2 * count + index)); };
  Window window = {sizes(0), sizes(1), sizes(2), sizes(3)};
  window.SetPadding(sizes(4));
  return ArraysOf(
      ReduceWindow(in.inputs(0, count), in.inputs(count, count), window, CalledComputation(in)));
}

// The message has {0}, {1} and so on where the further operands belong.
Arrays TranslateShapeAssertion(const Instruction& in) {
  constexpr size_t kLongestMessage = 4096;
  std::vector<build::Operand> inputs = {in.input(0)};
  std::string_view rest = in.Text("error_message").substr(0, kLongestMessage);
  for (size_t start = 0; (start = rest.find('{', start)) != std::string_view::npos;) {
    const size_t end = rest.find('}', start);
    uint32_t index = 0;
    if (end == std::string_view::npos) break;
    ++start;
    if (!absl::SimpleAtoi(std::string(rest.substr(start, end - start)), &index)) continue;
    inputs.emplace_back(Tensor::Scalar(tstring(rest.substr(0, start - 1))));
    inputs.emplace_back(in.input(size_t{index} + 1));
    rest.remove_prefix(end + 1);
    start = 0;
  }
  inputs.emplace_back(Tensor::Scalar(tstring(rest)));
  in.translator().AddEffect(in.builder().AddNode("Assert", inputs, {}, {}, "shape_assertion"));
  return {};
}

// What lax.empty gives. Any elements will do.
Arrays TranslateAllocation(const Instruction& in) {
  return {Array(in.builder().Scalar(0, in.dtype()), in.result_sizes())};
}

// It waits for the effects before it.
Arrays TranslateTensorFlowCall(const Instruction& in) {
  const auto functions = in.translator().translation().tensorflow_functions;
  std::vector<DataType> types;
  for (const stablehlo::Type* type : TensorTypes(in.operation().result_types)) {
    types.push_back(CarrierOf(*type));
  }
  const Values arguments = in.inputs();
  const Node* call = in.builder().AddNode(
      "StatefulPartitionedCall", {arguments.begin(), arguments.end()},
      {{"f", functions.at(in.Setting("called_index").integer)}, {"Tout", types}},
      in.translator().TakeEffects());
  in.translator().AddEffect(call);
  Arrays results;
  for (int i = 0; i < call->num_outputs(); ++i)
    results.emplace_back(Value(&in.builder(), call->output(i)));
  return results;
}

// Their decompositions are more exact than our ops for complex numbers.
Arrays TranslateComposite(const Instruction& in) {
  const std::string_view name = in.Text("name");
  const auto own = CustomCallHandlers().find(name);
  if (own != CustomCallHandlers().end() && name.starts_with("chlo.") &&
      !DataTypeIsComplex(in.dtype())) {
    return own->second.translate(in);
  }
  return Inline(in, in.Text("decomposition"));
}

}  // namespace

Handlers CallHandlers() {
  return {{"call", {TranslateCall, true}}, {"composite", {TranslateComposite, true}}};
}

const Handlers& CustomCallHandlers() {
  static const Handlers* const handlers = [] {
    auto* all = new Handlers{
        {"AllocateBuffer", {TranslateAllocation}},
        {"ApproxTopK", {TranslateApproximateTopK}},
        {"chlo.top_k", {TranslateTopK}},
        {"mhlo.topk", {TranslateTopK}},
        {"shape_assertion", {TranslateShapeAssertion}},
        {"stablehlo.dynamic_approx_top_k", {TranslateApproximateTopK}},
        {"stablehlo.dynamic_reduce_window", {TranslateDynamicReduceWindow}},
        {"stablehlo.dynamic_rng_bit_generator", RandomHandlers().at("rng_bit_generator")},
        {"stablehlo.dynamic_top_k", {TranslateTopK}},
        {"tf.call_tf_function", {TranslateTensorFlowCall}},
    };
    all->merge(LapackHandlers());
    all->merge(FourierCustomCallHandlers());
    for (const char* annotation :
         {"LayoutConstraint", "SPMDFullToShardShape", "SPMDShardToFullShape", "Sharding",
          "annotate_device_placement", "xla.sdy.FuncResultSharding", "xla.sdy.GlobalToLocalShape",
          "xla.sdy.LocalToGlobalShape"}) {
      all->emplace(annotation, Handler{PassOperandsOn, true});
    }
    for (const auto& [name, op] : OpsByFunction())
      all->emplace(name, Handler{TranslateFunction, true});
    return all;
  }();
  return *handlers;
}

}  // namespace graphrun::hlo
