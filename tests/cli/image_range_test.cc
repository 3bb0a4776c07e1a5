// The range that --image gives to the pixels.
#include "runtime/io/image/codecs.h"
#include "tests/cli/cli_fixture.h"

namespace graphrun::test {
namespace {

// A node `name` that combines `input` with a constant.
std::string WithConstant(const std::string& name, std::string_view op, const std::string& input,
                         std::string_view values) {
  const bool has_channels = values.starts_with('[');
  return ConstText(name + "/y", has_channels ? "[3]" : "[]", StrCat("float_val: ", values)) +
         NodeText(name, op, {input, name + "/y"});
}

class ImageRangeTest : public CliTest {
 protected:
  ImageRangeTest() {
    folder_.Write("a.png", ValueOf(EncodePng(Values<uint8>({1, 1, 3}, {0, 51, 255}))));
  }

  // `nodes` lead from x to y.
  void ExpectRange(const std::string& nodes, float low, float high,
                   const std::string& flags = "") const {
    WriteModel(PlaceholderText("x", "[?,1,1,3]") + nodes);
    const CommandResult result = Graphrun("run m --image a.png --fetch y --fetch x=x.npy " + flags);
    ASSERT_TRUE(ExitsWith(result, 0, StrCat("from ", low, " to ", high))) << nodes;
    EXPECT_TENSOR(Load("x.npy"), Values<float>({1, 1, 1, 3}, {low, low + (high - low) / 5, high}));
  }
};

TEST_F(ImageRangeTest, AModelThatRescalesGets0To255) {
  ExpectRange(WithConstant("y", "Mul", "x", "0.003921569"), 0, 255);
  ExpectRange(WithConstant("a", "RealDiv", "x", "127.5") + WithConstant("y", "Sub", "a", "1"), 0,
              255);
  ExpectRange(WithConstant("y", "Sub", "x", "[123.68, 116.78, 103.94]"), 0, 255);
  ExpectRange(WithConstant("y", "BiasAdd", "x", "[-103.9, -116.8, -123.7]"), 0, 255);
}

TEST_F(ImageRangeTest, OtherRangesShowToo) {
  ExpectRange(WithConstant("a", "Mul", "x", "255") + WithConstant("y", "Sub", "a", "117"), 0, 1);
  ExpectRange(WithConstant("a", "Mul", "x", "2") + WithConstant("y", "Sub", "a", "1"), 0, 1);
  ExpectRange(WithConstant("a", "AddV2", "x", "1") + WithConstant("y", "Mul", "a", "127.5"), -1, 1);
}

TEST_F(ImageRangeTest, LooksThroughResizesCastsAndComputedOperands) {
  ExpectRange(ConstText("size", "[2]", "int_val: [2, 2]", "DT_INT32") +
                  NodeText("big", "ResizeBilinear", {"x", "size"}) +
                  NodeText("wide", "Cast", {"big"}, "SrcT=DT_FLOAT DstT=DT_DOUBLE") +
                  ConstText("variance", "[]", "double_val: 3300", "DT_DOUBLE") +
                  NodeText("deviation", "Sqrt", {"variance"}, "T=DT_DOUBLE") +
                  NodeText("y", "RealDiv", {"wide", "deviation"}, "T=DT_DOUBLE"),
              0, 255);
}

TEST_F(ImageRangeTest, LooksIntoFunctionsAndRestoredVariables) {
  const std::string nodes =
      NodeText("mean", "VarHandleOp", {}, "dtype=DT_FLOAT shape=[]") +
      ConstText("start", "[]", "float_val: 120") +
      NodeText("init", "AssignVariableOp", {"mean", "start"}, "dtype=DT_FLOAT") +
      NodeText("y", "Centre", {"x", "mean"}, "") + R"(
      library { function {
        signature { name: 'Centre' input_arg { name: 'x' type: DT_FLOAT }
          input_arg { name: 'mean' type: DT_RESOURCE } output_arg { name: 'y' type: DT_FLOAT } }
        node_def { name: 'read' op: 'ReadVariableOp' input: 'mean' attr { key: 'dtype' value { type: DT_FLOAT } } }
        node_def { name: 'sub' op: 'Sub' input: ['x', 'read:value:0'] attr { key: 'T' value { type: DT_FLOAT } } }
        ret { key: 'y' value: 'sub:z:0' } } })";
  ExpectRange(nodes, 0, 255, "--init init --save saved");
  ExpectRange(nodes, 0, 255, "--checkpoint saved");
}

TEST_F(ImageRangeTest, LooksThroughBranches) {
  ExpectRange(ConstText("yes", "[]", "bool_val: true", "DT_BOOL") +
                  WithConstant("y", "RealDiv", "if", "255") + R"(
      node { name: 'if' op: 'StatelessIf' input: ['yes', 'x']
        attr { key: 'Tcond' value { type: DT_BOOL } }
        attr { key: 'Tin' value { list { type: DT_FLOAT } } }
        attr { key: 'Tout' value { list { type: DT_FLOAT } } }
        attr { key: 'then_branch' value { func { name: 'Same' } } }
        attr { key: 'else_branch' value { func { name: 'Same' } } } }
      library { function {
        signature { name: 'Same' input_arg { name: 'x' type: DT_FLOAT }
          output_arg { name: 'y' type: DT_FLOAT } }
        ret { key: 'y' value: 'x' } } })",
              0, 255);
}

TEST_F(ImageRangeTest, WithoutEvidenceItIs0To1AndFlagsComeFirst) {
  const std::string rescaling = WithConstant("y", "RealDiv", "x", "255");
  ExpectRange(rescaling, -1, 1, "--mean 127.5 --scale 1/127.5");
  ExpectRange(NodeText("a", "Square", {"x"}) + WithConstant("y", "RealDiv", "a", "255"), 0, 1);
  EXPECT_TRUE(ExitsWith(Graphrun("run m --image a.png --fetch y"), 0, "the graph shows no range"));
  ExpectRange(WithConstant("a", "RealDiv", "x", "255") + WithConstant("b", "Mul", "x", "255") +
                  NodeText("y", "Add", {"a", "b"}),
              0, 1);
}

}  // namespace
}  // namespace graphrun::test
