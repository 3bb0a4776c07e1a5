// Calls of the module's functions, composites, and the custom calls that JAX makes.
#include <algorithm>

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

// What a custom call or a composite is configured with.
const Attribute& Setting(const Instruction& in, std::string_view key) {
  for (const char* name : {"composite_attributes", "mhlo.attributes", "mhlo.backend_config",
                           "tf.backend_config", "backend_config"}) {
    const Attribute* settings = in.Find(name);
    if (const Attribute* value = settings != nullptr ? settings->Find(key) : nullptr) return *value;
  }
  throw BuildError(errors::InvalidArgument("the setting '", key, "' is missing"));
}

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
  const std::string_view name = in.Text(in.Find("name") != nullptr ? "name" : "call_target_name");
  return BroadcastLikeOperands(in, Op(OpsByFunction().at(name), {in.operands().at(0).value}));
}

Arrays TranslateTopK(const Instruction& in) {
  const Size count = in.num_inputs() > 1 ? Size(in.input(1)) : Setting(in, "k").integer;
  return ArraysOf(TopK(in.input(0), count));
}

// The exact answer is as good an approximation as any. The operands are the inputs, an initial
// value for each, and in the dynamic form the count.
Arrays TranslateApproximateTopK(const Instruction& in) {
  const size_t width = in.num_inputs() / 2;
  const int64_t axis = Setting(in, "reduction_dim").integer;
  Values sorted = Sort(in.inputs(0, width), axis, CalledComputation(in));
  const int64_t declared =
      axis >= 0 && axis < in.rank() ? in.type().shape.dim_size(static_cast<int>(axis)) : -1;
  const Size count = declared >= 0 ? Size(declared) : Size(in.input(2 * width));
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
  std::vector<build::Operand> inputs = {in.input(0),
                                        Tensor::Scalar(tstring(in.Text("error_message")))};
  for (size_t i = 1; i < in.num_inputs(); ++i) {
    inputs.insert(inputs.end(), {Tensor::Scalar(StrCat("{", i - 1, "} is")), in.input(i)});
  }
  in.translator().AddEffect(in.builder().AddNode("Assert", inputs));
  return {};
}

Arrays TranslateTensorFlowCall(const Instruction& in) {
  const auto functions = in.translator().translation().tensorflow_functions;
  std::vector<DataType> types;
  for (const stablehlo::Type* type : TensorTypes(in.operation().result_types)) {
    types.push_back(type->element.carrier);
  }
  const Values arguments = in.inputs();
  const Node* call = in.builder().AddNode(
      "StatefulPartitionedCall", {arguments.begin(), arguments.end()},
      {{"f", functions.at(Setting(in, "called_index").integer)}, {"Tout", types}});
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
        {"ApproxTopK", {TranslateApproximateTopK}},
        {"chlo.top_k", {TranslateTopK}},
        {"mhlo.topk", {TranslateTopK}},
        {"shape_assertion", {TranslateShapeAssertion}},
        {"stablehlo.dynamic_approx_top_k", {TranslateApproximateTopK}},
        {"stablehlo.dynamic_reduce_window", {TranslateDynamicReduceWindow}},
        {"stablehlo.dynamic_top_k", {TranslateTopK}},
        {"tf.call_tf_function", {TranslateTensorFlowCall}},
    };
    for (const char* annotation :
         {"LayoutConstraint", "SPMDFullToShardShape", "SPMDShardToFullShape", "Sharding",
          "annotate_device_placement", "xla.sdy.FuncResultSharding"}) {
      all->emplace(annotation, Handler{PassOperandsOn, true});
    }
    for (const auto& [name, op] : OpsByFunction())
      all->emplace(name, Handler{TranslateFunction, true});
    return all;
  }();
  return *handlers;
}

}  // namespace graphrun::hlo
