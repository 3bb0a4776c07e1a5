// What graphrun grad --minimize chooses to train.
#include "runtime/graph/export.h"
#include "runtime/model/model.h"
#include "tests/cli/cli_fixture.h"

namespace graphrun::test {
namespace {

// A field of the wire format that has a length.
std::string Field(int number, std::string_view bytes) {
  std::string field(1, static_cast<char>(number << 3 | 2));
  size_t size = bytes.size();
  for (; size >= 128; size >>= 7) field += static_cast<char>(size | 128);
  field += static_cast<char>(size);
  return field.append(bytes);
}

class WeightsTest : public CliTest {
 protected:
  std::string Trained(std::string_view flags) const {
    const CommandResult result = Graphrun(StrCat("grad m --minimize --of y -o t ", flags));
    EXPECT_TRUE(Succeeds(result));
    folder_.Write("report", result.out);
    return Shell("awk '$1 == \"trains\" { printf \"%s \", $2 }' report").out;
  }

  // y = a * b, where both are variables.
  void WriteMetaGraph(const std::string& other_fields) const {
    WriteModel(NodeText("a", "VariableV2", {}, "dtype=DT_FLOAT shape=[2]") +
               NodeText("b", "VariableV2", {}, "dtype=DT_FLOAT shape=[2]") +
               NodeText("y", "Mul", {"a", "b"}));
    const std::string graph = ValueOf(ExportGraph(*ValueOf(LoadModel(folder_.PathOf("m"))).graph));
    folder_.Write("m", Field(1, Field(5, "2.0.0")) + Field(2, graph) + other_fields);
  }
};

TEST_F(WeightsTest, FollowsTheCollectionOfTensorFlow1) {
  WriteMetaGraph("");
  EXPECT_EQ(Trained(""), "a b ");
  const std::string list = Field(2, Field(1, Field(1, "b:0")));
  WriteMetaGraph(Field(4, Field(1, "trainable_variables") + Field(2, list)));
  EXPECT_EQ(Trained(""), "b ");
  EXPECT_EQ(Trained("--wrt a:0"), "a ");
}

TEST_F(WeightsTest, FollowsTheObjectGraphOfTensorFlow2) {
  const auto variable = [](const std::string& fields) { return Field(1, Field(7, fields)); };
  const std::string is_trainable = "\x18\x01";
  WriteMetaGraph(Field(7, variable(is_trainable + Field(6, "a")) + variable(Field(6, "b"))));
  EXPECT_EQ(Trained(""), "a ");
}

TEST_F(WeightsTest, PatternsPassOverScalarsStatisticsAndWhatNoGradientReaches) {
  const auto pair = [](const char* name) { return ConstText(name, "[2]", "float_val: [1, 2]"); };
  WriteModel(pair("a") + pair("b") + pair("c") + pair("d") + ConstText("e", "[]", "float_val: 1") +
             NodeText("read", "Identity", {"b"}) + NodeText("sum", "Add", {"read", "e"}) +
             NodeText("scale", "Rsqrt", {"sum"}) + NodeText("fixed", "StopGradient", {"c"}) +
             NodeText("y", "AddN", {"a", "scale", "fixed"}, "T=DT_FLOAT N=3"));
  EXPECT_EQ(Trained("--wrt '*'"), "a ");
  EXPECT_EQ(Trained("--wrt b --wrt e"), "b e ");
}

TEST_F(WeightsTest, PatternsPassOverTheMeanOfAWrittenOutNormalization) {
  std::string nodes = NodeText("sum", "Add", {"d", "d"}) + NodeText("inverse", "Rsqrt", {"sum"}) +
                      NodeText("factor", "Mul", {"inverse", "a"});
  for (const char* name : {"a", "b", "c", "d"}) nodes += ConstText(name, "[2]", "float_val: 1");
  WriteModel(nodes + NodeText("shift", "Mul", {"c", "factor"}) +
             NodeText("y", "Sub", {"b", "shift"}));
  EXPECT_EQ(Trained("--wrt '*'"), "a b ");
  WriteModel(nodes + NodeText("minus", "Neg", {"c"}) +
             NodeText("shift", "Mul", {"minus", "factor"}) + NodeText("y", "Add", {"b", "shift"}));
  EXPECT_EQ(Trained("--wrt '*'"), "a b ");
}

}  // namespace
}  // namespace graphrun::test
