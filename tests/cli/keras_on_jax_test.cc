// What Keras exports from JAX gets the steps of what it exports from TensorFlow.
#include <nlohmann/json.hpp>

#include "tests/cli/cli_fixture.h"

namespace graphrun::test {
namespace {

using KerasOnJaxTest = CliTest;

TEST_F(KerasOnJaxTest, NormalisationGeluAndSoftmaxAreFused) {
  const std::string model = SourcePath("testdata/keras_on_jax");
  const CommandResult plan = Graphrun(StrCat("plan --json ", ShellWord(model)));
  ASSERT_TRUE(Succeeds(plan));
  const nlohmann::json report = nlohmann::json::parse(plan.out);
  std::vector<std::string> ops;
  for (const nlohmann::json& step : report["steps"]) {
    const std::string op = step["op"];
    if (op != "NoOp" && !op.starts_with("Identity")) ops.push_back(op);
  }
  EXPECT_EQ(StrJoin(ops, " "),
            "_PackedConvolution MaxPool _PackedContraction _FusedElementwise Softmax");

  Save("ones.npy", Numbers(DT_FLOAT, {1, 4, 4, 2}, std::vector<double>(32, 1)));
  ASSERT_TRUE(Succeeds(Graphrun(
      StrCat("run ", ShellWord(model), " --feed keras_tensor=ones.npy --fetch output_0=y.npy"))));
  EXPECT_TENSOR(Load("y.npy"), ValueOf(ParseNpy(ReadFile(model + "/result.npy"))));
}

}  // namespace
}  // namespace graphrun::test
