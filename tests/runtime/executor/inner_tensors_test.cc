// Feeding, fetching and listing the tensors inside functions.
#include "runtime/graph/infer_shapes.h"
#include "tests/support/test_control_flow.h"

namespace graphrun::test {
namespace {

// y = -(x * x)
NameAttrList NegatedSquare() {
  return TestFunction("negated_square", {DT_FLOAT}, [](TestGraph& f, const Names& in) {
    return Names{f.Add("y", "Neg", {f.Add("square", "Square", in)})};
  });
}

NameAttrList CallingNegatedSquare() {
  return TestFunction("calling", {DT_FLOAT}, [](TestGraph& f, const Names& in) {
    return Names{f.Add("inner", "PartitionedCall", in, CallOf(NegatedSquare()))};
  });
}

class InnerTensors : public ::testing::TestWithParam<bool> {
 protected:
  StatusOr<Tensor> Fetch(const std::string& name, Feeds feeds = {}) const {
    feeds.emplace_back(x, Scalar(3.F));
    TF_ASSIGN_OR_RETURN(const auto results, g.Run(feeds, {name}, {.optimize = GetParam()}));
    return results.front();
  }

  TestGraph g;
  const std::string x = g.Placeholder("x", TensorShape());
};

TEST_P(InnerTensors, AreFedAndFetchedByTheirPathOfCalls) {
  g.Add("call", "PartitionedCall", {x}, CallOf(CallingNegatedSquare()));
  EXPECT_TENSOR(ValueOf(Fetch("call/inner/square:0")), Scalar(9.F));
  EXPECT_TENSOR(ValueOf(Fetch("call", {{"call/inner/square", Scalar(5.F)}})), Scalar(-5.F));
  const Status misspelt = Fetch("call/inner/sqare").status();
  EXPECT_TRUE(errors::IsNotFound(misspelt));
  EXPECT_NE(misspelt.message().find("call/inner/square"), std::string::npos) << misspelt.ToString();
}

TEST_P(InnerTensors, HaveValuesOnlyInTheBranchThatIsTaken) {
  const std::string truth = g.Placeholder("truth", TensorShape(), DT_INT32);
  g.Add("if", "If", {truth, x},
        {{"then_branch", CallingNegatedSquare()},
         {"else_branch", NegatedSquare()},
         {"Tout", DataTypeVector{DT_FLOAT}}});
  const std::string square = "if/branch_0/inner/square";
  EXPECT_TENSOR(ValueOf(Fetch(square, {{truth, Scalar(2)}})), Scalar(9.F));
  const Status untaken = Fetch(square, {{truth, Scalar(0)}}).status();
  EXPECT_NE(untaken.message().find("not taken"), std::string::npos) << untaken.ToString();

  // A feed does not bring a branch to life.
  EXPECT_TENSOR(ValueOf(Fetch("if", {{truth, Scalar(1)}, {square, Scalar(5.F)}})), Scalar(-5.F));
  EXPECT_TENSOR(ValueOf(Fetch("if", {{truth, Scalar(0)}, {square, Scalar(5.F)}})), Scalar(-9.F));
}

TEST_P(InnerTensors, TheLastBranchOfACaseIsStillItsDefault) {
  const std::string index = g.Placeholder("index", TensorShape(), DT_INT32);
  g.Add("case", "Case", {index, x},
        {{"branches", std::vector{NegatedSquare(), NegatedSquare()}},
         {"Tout", DataTypeVector{DT_FLOAT}}});
  for (const auto& [chosen, result] : {std::pair(0, -9.F), {1, -5.F}, {7, -5.F}, {-1, -5.F}}) {
    EXPECT_TENSOR(
        ValueOf(Fetch("case", {{index, Scalar(chosen)}, {"case/branch_1/square", Scalar(5.F)}})),
        Scalar(result));
  }
}

TEST_P(InnerTensors, WithinALoopAreListedButNotFetched) {
  const NameAttrList is_positive =
      TestFunction("cond", {DT_FLOAT}, [](TestGraph& f, const Names& in) {
        return Names{f.Op("Greater", {in[0], f.Const(Scalar(0.F))})};
      });
  g.Add("while", "While", {x}, {{"cond", is_positive}, {"body", CallingNegatedSquare()}});
  const Status status = Fetch("while/body/inner/square").status();
  EXPECT_TRUE(errors::IsInvalidArgument(status));
  EXPECT_NE(status.message().find("a value for each iteration"), std::string::npos)
      << status.ToString();

  const std::vector<ListedTensor> listed = InferShapesInFunctions(*g.get());
  const auto square = std::ranges::find(listed, "while/body/inner/square:0", &ListedTensor::name);
  ASSERT_NE(square, listed.end());
  EXPECT_EQ(StrCat(square->op, " ", square->dtype, square->shape), "Square float[]");
}

INSTANTIATE_TEST_SUITE_P(OptimizedOrNot, InnerTensors, ::testing::Bool());

}  // namespace
}  // namespace graphrun::test
