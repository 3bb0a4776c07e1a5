#include "runtime/releases/as_of.h"

#include <gtest/gtest.h>

#include <limits>

#include "runtime/releases/release.h"
#include "tests/support/node_text.h"
#include "tests/support/test_control_flow.h"
#include "tests/support/test_tensors.h"

namespace graphrun::test {
namespace {

Tensor NotANumber() { return Scalar(std::numeric_limits<float>::quiet_NaN()); }

// `y` is the sign of `x`.
void ExpectOldSign(const std::shared_ptr<const Graph>& graph, const std::string& y) {
  for (const bool optimizes : {true, false}) {
    const auto sign = [&](const char* release) {
      Session session(graph, {.optimize = optimizes, .as_of = release});
      return ValueOf(session.Run({{"x", NotANumber()}}, {y}))[0];
    };
    EXPECT_TENSOR(sign("1.14"), Scalar(0.0F));
    EXPECT_TENSOR(sign(""), NotANumber());
  }
}

StatusOr<std::vector<Tensor>> RunAsOfProducer(const std::string& nodes, int producer) {
  const std::string text =
      StrCat(PlaceholderText("x", "?"), nodes, "versions { producer: ", producer, " }");
  Session session(std::make_shared<Graph>(ValueOf(ImportText(text))), {.as_of = "producer"});
  return session.Run({{"x", NotANumber()}}, {"y"});
}

TEST(AsOfTest, ReadsReleasesAsPeopleWriteThem) {
  for (const char* text : {"1.10", "1.10.1", "v1.10", "1.10.0-rc1"}) {
    EXPECT_EQ(ValueOf(ParseRelease(text)), (Release{1, 10})) << text;
  }
  EXPECT_EQ(ValueOf(ParseRelease("0.12")), kFirstRelease);
  for (const char* text : {"", "1", "1.", "1.16", "2.99", "3.0", "-1.2", "1.-2", "latest"}) {
    EXPECT_ERROR(CheckAsOf(text), InvalidArgument, "expected a release") << text;
  }
}

TEST(AsOfTest, AVersionNarrowsTheReleasesDown) {
  const std::pair<int, const char*> versions[] = {
      {0, "1.0 to 2.22"},   {9, "1.0"},    {21, "1.0 to 1.1"},  {26, "1.6 to 1.10"}, {119, "2.0"},
      {125, "1.15 to 2.0"}, {134, "1.15"}, {500, "2.3 to 2.4"}, {9999, "2.22"}};
  for (const auto& [producer, releases] : versions) {
    EXPECT_EQ(ReleasesOfProducer(producer).DebugString(), releases);
  }
}

TEST(AsOfTest, TheProducerIsRefusedWhereItIsNotClear) {
  const std::string sign = NodeText("y", "Sign", {"x"});
  EXPECT_TENSOR(ValueOf(RunAsOfProducer(sign, 26))[0], Scalar(0.0F));
  EXPECT_TENSOR(ValueOf(RunAsOfProducer(sign, 561))[0], NotANumber());
  EXPECT_ERROR(RunAsOfProducer(sign, 0).status(), InvalidArgument, "the graph has no version");
  EXPECT_ERROR(RunAsOfProducer(NodeText("y", "QuantizeAndDequantize", {"x"}), 26).status(),
               InvalidArgument, "that of TensorFlow 1.6 to 1.10, but only in 1.0 to 1.8");
}

TEST(AsOfTest, ReachesIntoTheFunctionsOfAFile) {
  const std::string text = PlaceholderText("x", "[]") + NodeText("y", "Outer", {"x"}, "") + R"(
    library {
      function {
        signature { name: "Outer" input_arg { name: "a" type: DT_FLOAT }
                    output_arg { name: "b" type: DT_FLOAT } }
        node_def { name: "n" op: "Inner" input: "a" attr { key: "T" value { type: DT_FLOAT } } }
        ret { key: "b" value: "n:b:0" }
      }
      function {
        signature { name: "Inner" input_arg { name: "a" type_attr: "T" }
                    output_arg { name: "b" type_attr: "T" } attr { name: "T" type: "type" } }
        node_def { name: "n" op: "Sign" input: "a" attr { key: "T" value { placeholder: "T" } } }
        ret { key: "b" value: "n:y:0" }
      }
    })";
  ExpectOldSign(std::make_shared<Graph>(ValueOf(ImportText(text))), "y");
}

TEST(AsOfTest, ReachesIntoLoopsOfBothKinds) {
  TestGraph g;
  const Names first = {g.Const(Scalar(0)), g.Placeholder("x", {})};
  TestLoop loop(&g, "loop", first);
  loop.While(g.Op("Less", {loop.Head(0), loop.Const(Scalar(2))}));
  const Names last = loop.End(
      {g.Op("Add", {loop.Value(0), loop.Const(Scalar(1))}), g.Op("Sign", {loop.Value(1)})});
  ExpectOldSign(g.get(), last[1]);

  const DataTypeVector types = {DT_INT32, DT_FLOAT};
  const NameAttrList cond = TestFunction("cond", types, [](TestGraph& f, const Names& a) {
    return Names{f.Op("Less", {a[0], f.Const(Scalar(2))})};
  });
  const NameAttrList body = TestFunction("body", types, [](TestGraph& f, const Names& a) {
    return Names{f.Op("Add", {a[0], f.Const(Scalar(1))}), f.Op("Sign", {a[1]})};
  });
  g.Add("while", "While", first, {{"cond", cond}, {"body", body}});
  ExpectOldSign(g.get(), "while:1");
}

TEST(AsOfTest, ConstantsAreFoldedToTheOldAnswer) {
  TestGraph g;
  g.Add("y", "Sign", {g.Const(NotANumber())});
  EXPECT_TENSOR(ValueOf(g.Run({}, {"y"}, {.as_of = "1.14"}))[0], Scalar(0.0F));
}

TEST(AsOfTest, ASessionOfAnotherPrecisionKeepsTheRelease) {
  TestGraph g;
  g.Add("y", "Sign", {g.Placeholder("x", {})});
  Session session = Session(g.get(), {.as_of = "1.14"}).WithPrecision(Precision::kBfloat16);
  EXPECT_TENSOR(ValueOf(session.Run({{"x", NotANumber()}}, {"y"}))[0], Scalar(0.0F));
}

}  // namespace
}  // namespace graphrun::test
