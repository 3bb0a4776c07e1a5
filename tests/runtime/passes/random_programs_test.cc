// Random programs in the shape of SavedModels: weights in variables, layers in nested functions,
// and sizes unknown. Each must do what it does without any rewrite, call after call.
#include "runtime/registry/op_kernel.h"
#include "tests/support/test_control_flow.h"

namespace graphrun::test {
namespace {

// As a plugin would write to a variable: in place, and without its lock.
REGISTER_OP("TestNegateInPlace").Input("ref: Ref(float)");

class NegateInPlaceOp : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    Tensor variable = context->mutable_input(0, /*lock_held=*/false);
    for (float& value : variable.values<float>()) value = -value;
  }
};

REGISTER_KERNEL_BUILDER(Name("TestNegateInPlace").Device(DEVICE_CPU), NegateInPlaceOp);

constexpr int kWidth = 40;
constexpr int kMatrices = 3;  // The last resource variable is a bias.
constexpr int kResources = kMatrices + 1;

// Every function takes and returns a count, two matrices of kWidth columns, and the variables.
enum Argument { kCount, kValue, kOther, kFirstHandle };

class ProgramWriter {
 public:
  ProgramWriter(std::mt19937* random, bool writes) : random_(*random), writes_(writes) {}

  // Adds layers, and returns the value and then the effects to wait for.
  Names Layers(TestGraph& g, const Names& in, int depth) {
    Scope scope{g, in, in[kValue]};
    for (int64_t count = RandomInt(random_, 1, 4); count > 0; --count) AddLayer(&scope, depth);
    Names results = {scope.value};
    if (!scope.last_effect.empty()) results.push_back("^" + scope.last_effect);
    return results;
  }

 private:
  struct Scope {
    // Each use of a variable waits for the one before, much as TensorFlow orders them.
    std::string Effect(const std::string& op, Names inputs, const AttrMap& attrs = {}) {
      if (!last_effect.empty()) inputs.push_back("^" + last_effect);
      return last_effect = g.Op(op, inputs, attrs);
    }
    std::string Read(int variable) {
      return Effect("ReadVariableOp", {in[kFirstHandle + variable]}, {{"dtype", DT_FLOAT}});
    }
    Names Arguments(const std::string& first = "") const {
      Names arguments = in;
      arguments[kValue] = value;
      if (!first.empty()) arguments.insert(arguments.begin(), first);
      return arguments;
    }

    TestGraph& g;
    Names in;
    std::string value;
    std::string last_effect;
  };

  static DataTypeVector Types() {
    DataTypeVector types = {DT_INT32, DT_FLOAT, DT_FLOAT};
    types.resize(kFirstHandle + kResources, DT_RESOURCE);
    return types;
  }

  int Pick(int count) { return static_cast<int>(random_() % count); }

  // Often one that is in use already, with other shapes.
  NameAttrList Function(int depth) {
    if (!functions_.empty() && Pick(3) == 0) return functions_[Pick(std::ssize(functions_))];
    const auto build = [&](TestGraph& f, const Names& in) { return Layers(f, in, depth + 1); };
    const NameAttrList function = TestFunction("function", Types(), build);
    return functions_.emplace_back(function);
  }

  std::string Loop(Scope* scope, int depth) {
    const NameAttrList cond = TestFunction("cond", Types(), [](TestGraph& f, const Names& in) {
      return Names{f.Op("Greater", {in[kCount], f.Const(Scalar(0))})};
    });
    const NameAttrList body = TestFunction("body", Types(), [&](TestGraph& f, const Names& in) {
      const Names results = Layers(f, in, depth + 1);
      Names next = in;
      next[kCount] = f.Op("Sub", {in[kCount], f.Const(Scalar(1))});
      next[kValue] = results[0];
      next.insert(next.end(), results.begin() + 1, results.end());
      return next;
    });
    return StrCat(scope->Effect("While", scope->Arguments(), {{"cond", cond}, {"body", body}}), ":",
                  int{kValue});
  }

  void AddLayer(Scope* scope, int depth) {
    TestGraph& g = scope->g;
    std::string& x = scope->value;
    const Names& in = scope->in;
    const DataTypeVector one_float = {DT_FLOAT};
    const auto dense = [&](const std::string& input) {
      const std::string product = g.Op("MatMul", {input, scope->Read(Pick(kMatrices))});
      return g.Op("BiasAdd", {product, scope->Read(kMatrices)});
    };
    switch (Pick(depth < 2 ? 11 : 7)) {
      case 0:
        x = g.Op("Tanh", {dense(x)});
        break;
      case 1:  // The rows of these two may differ.
        x = g.Op("Sigmoid", {g.Op("AddV2", {dense(x), in[kOther]})});
        break;
      case 2:
        x = g.Op("Mul", {x, g.Op("Tanh", {dense(in[kOther])})});
        break;
      case 3:
        x = g.Op("Sub", {x, g.Op("Mean", {x, g.Const(Scalar(-1))}, {{"keep_dims", true}})});
        break;
      case 4:
        x = g.Op("Reshape", {g.Op("Reshape", {x, g.Const(Vector({-1}))}), g.Op("Shape", {x})});
        break;
      case 5:
        x = g.Op("Add",
                 {x, g.Op("Sin", {g.Op("Cast", {g.Op("Size", {x})}, {{"DstT", DT_FLOAT}})})});
        break;
      case 6:
        if (const int variable = Pick(kResources); writes_) {
          scope->Effect("AssignVariableOp",
                        {in[kFirstHandle + variable], g.Op("Neg", {scope->Read(variable)})});
        }
        break;
      case 7:
        x = scope->Effect("StatefulPartitionedCall", scope->Arguments(), CallOf(Function(depth)));
        break;
      case 8:
        x = scope->Effect("If", scope->Arguments(in[kCount]),
                          {{"then_branch", Function(depth)},
                           {"else_branch", Function(depth)},
                           {"Tout", one_float}});
        break;
      case 9:
        x = scope->Effect(
            "Case", scope->Arguments(in[kCount]),
            {{"branches", std::vector{Function(depth), Function(depth)}}, {"Tout", one_float}});
        break;
      default:
        x = Loop(scope, depth);
    }
  }

  std::mt19937& random_;
  bool writes_;
  std::vector<NameAttrList> functions_;
};

class RandomPrograms : public ::testing::TestWithParam<int> {
 protected:
  // Two signatures, of which only the second may write.
  RandomPrograms() {
    Names in = {g.Placeholder("count", TensorShape(), DT_INT32), "",
                g.Placeholder("other", {-1, kWidth})};
    for (int i = 0; i < kResources; ++i) {
      variables.push_back(
          g.Op("VarHandleOp", {}, {{"dtype", DT_FLOAT}, {"shape", ShapeOfVariable(i)}}));
      in.push_back(variables.back());
    }
    variables.push_back(g.Variable("ref", ShapeOfVariable(kResources)));
    g.Add("negate", "TestNegateInPlace", {"ref"});
    in[kValue] = g.Op("MatMul", {g.Placeholder("x", {-1, kWidth}), g.Op("Identity", {"ref"})});
    for (const bool writes : {false, true}) {
      g.Add(writes ? "train" : "serve", "Identity",
            ProgramWriter(&random, writes).Layers(g, in, 0));
    }
  }

  static TensorShape ShapeOfVariable(int index) {
    return index == kMatrices ? TensorShape({kWidth}) : TensorShape({kWidth, kWidth});
  }

  // Small enough that no layer magnifies rounding errors.
  void AssignAtRandom(int index, Session& a, Session& b) {
    Tensor value = RandomTensor(random, ShapeOfVariable(index));
    for (float& element : value.values<float>()) element /= 8;
    const Node& node = *g.get()->NodeNamed(variables[index]);
    ASSERT_OK(a.AssignVariable(node, value));
    ASSERT_OK(b.AssignVariable(node, value));
  }

  Feeds RandomFeeds(bool has_equal_rows) {
    const int64_t rows = RandomInt(random, 0, 4);
    const int64_t other_rows = has_equal_rows ? rows : RandomInt(random, 1, 2);
    return {{"count", Scalar(static_cast<int32>(RandomInt(random, 0, 2)))},
            {"x", RandomTensor(random, {rows, kWidth})},
            {"other", RandomTensor(random, {other_rows, kWidth})}};
  }

  std::mt19937 random{static_cast<unsigned>(GetParam())};
  TestGraph g;
  Names variables;
};

TEST_P(RandomPrograms, DoWhatTheyDoAsWritten) {
  Session plain(g.get(), {.threads = 1, .optimize = false});
  Session optimized(g.get(), {.threads = 1});
  for (int i = 0; i < std::ssize(variables); ++i) AssignAtRandom(i, plain, optimized);
  for (int turn = 0; turn < 40; ++turn) {
    const int64_t action = RandomInt(random, 0, 11);
    if (action == 0)
      AssignAtRandom(static_cast<int>(random() % variables.size()), plain, optimized);
    if (action == 1) {
      for (Session* session : {&plain, &optimized})
        ASSERT_OK(session->Run({}, {}, {"negate"}).status());
    }
    // A run that fails may or may not have written first, so only reading ones get unequal rows.
    const bool trains = action == 2;
    const Feeds feeds = RandomFeeds(trains || turn < 10 || random() % 2 == 0);
    const auto want = plain.Run(feeds, {trains ? "train" : "serve"});
    const auto got = optimized.Run(feeds, {trains ? "train" : "serve"});
    ASSERT_EQ(got.status().code(), want.status().code()) << turn << got.status() << want.status();
    if (!want.ok()) continue;
    ASSERT_TRUE(TensorsMatch(got->front(), want->front(), 1e-4)) << turn;
  }
  for (const std::string& name : variables) {
    const Node& node = *g.get()->NodeNamed(name);
    EXPECT_TENSOR(ValueOf(optimized.ReadVariable(node)), ValueOf(plain.ReadVariable(node)), 0);
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomPrograms, ::testing::Range(0, 60));

}  // namespace
}  // namespace graphrun::test
