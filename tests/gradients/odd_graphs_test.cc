// Graphs whose gradients make no sense or have no end must give clear errors.
#include "runtime/gradients/backprop.h"
#include "runtime/gradients/gradients.h"
#include "runtime/registry/op.h"
#include "tests/support/node_text.h"
#include "tests/support/test_graph.h"

namespace graphrun::test {
namespace {

// A function of float arguments with one node "n", whose `output` it returns.
std::string OneNodeFunction(const std::string& name, const std::vector<std::string>& arguments,
                            const std::string& node, const std::string& output,
                            const std::string& dtype = "DT_FLOAT") {
  std::string text = StrCat("function { signature { name: '", name, "'");
  for (const std::string& argument : arguments) {
    StrAppend(&text, " input_arg { name: '", argument, "' type: DT_FLOAT }");
  }
  return StrCat(text, " output_arg { name: 'r' type: ", dtype, " } } node_def { name: 'n' ", node,
                " } ret { key: 'r' value: 'n:", output, ":0' } }");
}

Graph CallOfF(const std::string& library) {
  return ValueOf(ImportText(StrCat(PlaceholderText("x", "[]"), NodeText("y", "F", {"x"}, ""),
                                   "library { ", library, " }")));
}

TEST(OddGradientsTest, AFunctionThatHoldsItsOwnGradientIsRecursive) {
  const Graph graph = CallOfF(OneNodeFunction("F", {"a"}, R"(
      op: 'SymbolicGradient' input: ['a', 'a'] attr { key: 'f' value { func { name: 'F' } } }
      attr { key: 'Tin' value { list { type: [DT_FLOAT, DT_FLOAT] } } }
      attr { key: 'Tout' value { list { type: DT_FLOAT } } })",
                                              "output"));
  EXPECT_ERROR(AddGradients(graph, {{"y"}, {"x"}}).status(), Unimplemented, "recursive");
}

TEST(OddGradientsTest, ADeclaredGradientMustHaveTheArgumentsDtype) {
  const std::string cast = R"(op: 'Cast' input: 'a' attr { key: 'SrcT' value { type: DT_FLOAT } }
                              attr { key: 'DstT' value { type: DT_DOUBLE } })";
  const Graph graph = CallOfF(OneNodeFunction("F", {"a"}, cast, "y", "DT_DOUBLE") +
                              OneNodeFunction("G", {"a", "dy"}, cast, "y", "DT_DOUBLE") +
                              "gradient { function_name: 'F' gradient_func: 'G' }");
  EXPECT_ERROR(AddGradients(graph, {{"y"}, {"x"}}).status(), InvalidArgument,
               "'G' must be float, found double");
}

TEST(OddGradientsTest, NoBorrowedGradientGivesAnInternalError) {
  for (const std::string& lender : RegisteredOpNames()) {
    TestGraph g;
    const std::string x = g.Placeholder("x", {2});
    const AttrMap attrs = {{"_gradient_op_type", lender}};
    for (const std::string& y : {g.Op("Relu", {x}, attrs), g.Op("Mul", {x, x}, attrs)}) {
      EXPECT_FALSE(errors::IsInternal(AddGradients(*g.get(), {{y}, {x}}).status())) << lender;
    }
  }
}

TEST(OddGradientsTest, AllBodiesDrawOnOneAllowance) {
  Graph graph = CallOfF(
      OneNodeFunction("F", {"a"}, "op: 'G' input: 'a'", "r") +
      OneNodeFunction("G", {"a"}, "op: 'Sin' input: 'a' attr { key: 'T' value { type: DT_FLOAT } }",
                      "y"));
  build::Builder builder(&graph);
  const build::Value x = builder.Find("x");
  const std::vector<Seed> seeds = {{builder.Find("y").output(), x}};
  const Sweep sweep{"gradients"};
  const auto differentiate = [&] { Backpropagate(&builder, seeds, {x.output()}, sweep); };
  ASSERT_OK(build::Catching(differentiate));
  const int64_t cost = Sweep::kMaxBodyNodes - *sweep.allowance;
  *sweep.allowance = cost - 1;
  EXPECT_ERROR(build::Catching(differentiate), ResourceExhausted, "each place of call");
}

TEST(OddGradientsTest, BranchesCannotNestWithoutLimit) {
  TestGraph g;
  const std::string x = g.Placeholder("x", {});
  std::string y = x;
  for (int i = 0; i < 9000; ++i) {
    y = g.Add(StrCat("s", i), "Switch", {y, g.Placeholder(StrCat("p", i), {}, DT_BOOL)});
  }
  EXPECT_ERROR(AddGradients(*g.get(), {{y}, {x}}).status(), ResourceExhausted, "nested too deeply");
}

TEST(OddGradientsTest, DtypesThatCannotRunHaveNoGradient) {
  TestGraph g;
  const std::string x = g.Placeholder("x", {}, DT_COMPLEX64);
  const std::string y = g.Op("Real", {x}, {{"Tout", DT_DOUBLE}});
  EXPECT_ERROR(AddGradients(*g.get(), {{y}, {x}}).status(), Unimplemented, "kernel");
}

TEST(OddGradientsTest, EigenvaluesMustHaveThePrecisionOfTheirMatrix) {
  for (const auto& [in, out] :
       {std::pair{DT_COMPLEX64, DT_COMPLEX128}, {DT_DOUBLE, DT_COMPLEX64}}) {
    TestGraph g;
    const std::string x = g.Placeholder("x", {2, 2}, in);
    const std::string y = g.Op("Eig", {x}, {{"Tout", out}});
    EXPECT_ERROR(AddGradients(*g.get(), {{y}, {x}}).status(), InvalidArgument, "precision");
  }
}

}  // namespace
}  // namespace graphrun::test
