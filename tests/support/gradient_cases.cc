#include "tests/support/gradient_cases.h"

#include <map>

#include "absl/algorithm/container.h"
#include "runtime/gradients/activity.h"
#include "runtime/gradients/gradients.h"
#include "runtime/inspect/gradient_check.h"

namespace graphrun::test {
namespace {

// What a case's graph leaves open until it runs. Each includes those before it.
enum class Unknown { kNothing, kSizes, kRanks, kConstants };
constexpr const char* kUnknownNames[] = {"nothing", "sizes", "ranks", "ranks and constants"};

struct Entry {
  GradientCase definition;
  std::vector<DataType> dtypes;
};

std::map<std::string, Entry>& Entries() {
  static auto* const entries = new std::map<std::string, Entry>;
  return *entries;
}

std::vector<double> Draw(const X& x, std::mt19937& random) {
  std::vector<double> values(x.shape.num_elements());
  std::uniform_real_distribution<double> jitter(0.6, 0.9);
  const double spacing = (x.high - x.low) / static_cast<double>(values.size());
  for (int i = 0; i < std::ssize(values); ++i) values[i] = x.low + (i + jitter(random)) * spacing;
  absl::c_shuffle(values, random);
  return values;
}

Tensor TensorFor(const X& x, DataType dtype, std::mt19937& random) {
  const std::vector<double> reals = x.values.empty() ? Draw(x, random) : x.values;
  if (!DataTypeIsComplex(dtype)) return Numbers(dtype, x.shape, reals);
  const DataType part = dtype == DT_COMPLEX64 ? DT_FLOAT : DT_DOUBLE;
  return RunOp("Complex", {Numbers(part, x.shape, reals), Numbers(part, x.shape, Draw(x, random))},
               {{"Tout", dtype}});
}

// The graph of a case, and what to check in it.
class Instance {
 public:
  Instance(const GradientCase& definition, DataType dtype, Unknown unknown) : unknown_(unknown) {
    std::mt19937 random(1);
    Names inputs;
    for (const CaseInput& input : definition.inputs) {
      if (!input.x) {
        inputs.push_back(unknown == Unknown::kConstants ? Feed(input.constant)
                                                        : graph_.Const(input.constant));
        continue;
      }
      const X& x = *input.x;
      const Tensor value = TensorFor(x, x.dtype == DT_INVALID ? dtype : x.dtype, random);
      inputs.push_back(x.is_variable ? Variable(value) : Feed(value));
      if (!x.is_fixed) check_.xs.push_back(inputs.back());
    }
    check_.ys = definition.build ? definition.build(graph_, inputs) : AddOp(definition, inputs);
    check_.order = definition.options.order;
    check_.max_elements = 16;
  }

  const Graph& graph() const { return *graph_.get(); }
  const GradientCheckOptions& check() const { return check_; }

 private:
  PartialTensorShape Declared(const Tensor& value) const {
    if (unknown_ == Unknown::kNothing) return PartialTensorShape(value.shape());
    if (unknown_ == Unknown::kSizes) return PartialTensorShape(Dims(value.dims(), kUnknownDim));
    return {};
  }

  std::string NextName() const { return StrCat("input_", graph().num_nodes()); }

  std::string Feed(const Tensor& value) {
    check_.feeds.emplace_back(graph_.Placeholder(NextName(), Declared(value), value.dtype()),
                              value);
    return check_.feeds.back().first;
  }

  std::string Variable(const Tensor& value) {
    const std::string name = NextName();
    graph_.Add(name, "VarHandleOp", {},
               {{"dtype", value.dtype()}, {"shape", Declared(value)}, {"shared_name", name}});
    check_.inits.push_back(graph_.Op("AssignVariableOp", {name, graph_.Const(value)}));
    return name;
  }

  Names AddOp(const GradientCase& definition, const Names& inputs) {
    const Node& node = *graph().NodeNamed(graph_.Op(definition.name, inputs, definition.attrs));
    const std::vector<int>& chosen = definition.options.outputs;
    Names ys;
    for (int i = 0; i < node.num_outputs(); ++i) {
      const DataType dtype = BaseType(node.output(i).dtype());
      if (chosen.empty() ? DataTypeIsFloating(dtype) || DataTypeIsComplex(dtype)
                         : absl::c_linear_search(chosen, i)) {
        ys.push_back(node.output(i).name());
      }
    }
    return ys;
  }

  Unknown unknown_;
  TestGraph graph_;
  GradientCheckOptions check_;
};

void Check(const GradientCase& definition, DataType dtype, Unknown unknown) {
  SCOPED_TRACE(
      StrCat("in ", dtype, ", with ", kUnknownNames[static_cast<int>(unknown)], " unknown"));
  const Instance instance(definition, dtype, unknown);
  const auto checks = CheckGradients(instance.graph(), instance.check());
  std::string error = unknown >= Unknown::kRanks ? definition.options.error_without_ranks : "";
  if (error.empty() && unknown == Unknown::kConstants)
    error = definition.options.error_without_constants;
  if (!error.empty()) {
    EXPECT_TRUE(!checks.ok() && checks.status().ToString().find(error) != std::string::npos)
        << "want an error with '" << error << "', got " << checks.status().ToString();
    return;
  }
  ASSERT_OK(checks.status());
  ASSERT_FALSE(checks->empty());
  for (const GradientCheck& check : *checks) {
    EXPECT_TRUE(check.passed()) << "order " << check.order << ", element " << check.element
                                << " of " << check.x << ": the gradient is " << check.analytic
                                << ", the difference quotient " << check.numeric;
  }
}

class CaseTest final : public ::testing::Test {
 public:
  explicit CaseTest(const Entry* entry) : entry_(entry) {}

 private:
  void TestBody() override {
    for (const DataType dtype : entry_->dtypes) {
      for (const Unknown unknown :
           {Unknown::kNothing, Unknown::kSizes, Unknown::kRanks, Unknown::kConstants}) {
        if (!HasFailure()) Check(entry_->definition, dtype, unknown);
      }
    }
  }

  const Entry* entry_;
};

void AddOpsBetween(const Graph& graph, const Names& xs, const Names& ys,
                   std::set<std::string>* ops) {
  const auto find = [&graph](const Names& names) {
    std::vector<Output> tensors;
    for (const std::string& name : names) tensors.push_back(ValueOf(graph.FindTensor(name)));
    return tensors;
  };
  const Activity activity(graph, find(xs), find(ys));
  for (const Node* node : graph.nodes()) {
    for (int i = 0; i < node->num_outputs(); ++i) {
      if (activity.IsActive(node->output(i))) ops->insert(node->op());
    }
  }
}

}  // namespace

X X::Holding(std::vector<double> elements) const {
  X x = *this;
  x.values = std::move(elements);
  return x;
}

X X::As(DataType other_dtype) const {
  X x = *this;
  x.dtype = other_dtype;
  return x;
}

X X::Fixed() const {
  X x = *this;
  x.is_fixed = true;
  return x;
}

X X::InVariable() const {
  X x = *this;
  x.is_variable = true;
  return x;
}

CaseInput::CaseInput(const Ints& numbers)
    : constant(Tensor::FromValues<int32>({std::ssize(numbers)},
                                         std::vector<int32>(numbers.begin(), numbers.end()))) {}

GradientCases::GradientCases(const char* suite, const std::vector<DataType>& dtypes,
                             std::initializer_list<GradientCase> cases) {
  const std::string suite_name = StrCat(suite, "Gradients");
  for (const GradientCase& definition : cases) {
    std::string name = definition.name;
    for (int count = 2; Entries().contains(StrCat(suite, ".", name)); ++count)
      name = StrCat(definition.name, "_", count);
    const Entry* entry =
        &Entries().emplace(StrCat(suite, ".", name), Entry{definition, dtypes}).first->second;
    ::testing::RegisterTest(suite_name.c_str(), name.c_str(), nullptr, nullptr, __FILE__, __LINE__,
                            [entry]() -> ::testing::Test* { return new CaseTest(entry); });
  }
}

std::set<std::string> OpsThatCasesDifferentiate() {
  std::set<std::string> ops;
  for (const auto& [name, entry] : Entries()) {
    const Instance instance(entry.definition, entry.dtypes.front(), Unknown::kNothing);
    const GradientCheckOptions& check = instance.check();
    AddOpsBetween(instance.graph(), check.xs, check.ys, &ops);
    if (check.order < 2) continue;
    // With the ys as their own weights, every term of the gradient depends on the xs.
    const StatusOr<GradientGraph> first = AddGradients(
        instance.graph(), {check.ys, check.xs, check.ys, GradientRequest::Unconnected::kZeros});
    if (!first.ok()) continue;  // The case's own test says why.
    Names gradients;
    for (const GradientGraph::Tensors& gradient : first->gradients)
      gradients.push_back(gradient.values);
    AddOpsBetween(first->graph, check.xs, gradients, &ops);
  }
  return ops;
}

}  // namespace graphrun::test
