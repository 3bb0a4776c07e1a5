// The C++ snippets of the docs, word for word, which tests/cli/docs_test.cc checks.
#include <graphrun.h>

#include <filesystem>
#include <unsupported/Eigen/CXX11/ThreadPool>

#include "runtime/registry/shape_inference_testutil.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test_tensors.h"

namespace graphrun::test {
namespace {

// Works in a folder with a SavedModel "exported", in which y = x * [1, 2, 3].
class SnippetsTest : public ::testing::Test {
 protected:
  SnippetsTest() {
    std::filesystem::current_path(folder_.path());
    std::filesystem::create_directory_symlink(SourcePath("testdata/models/tf2"), "exported");
    folder_.Write("model.pb", R"(
        node { name: 'x' op: 'Placeholder' attr { key: 'dtype' value { type: DT_FLOAT } } }
        node { name: 'y' op: 'Square' input: 'x' attr { key: 'T' value { type: DT_FLOAT } } })");
  }
  ~SnippetsTest() override { std::filesystem::current_path(original_folder_); }

 private:
  std::filesystem::path original_folder_ = std::filesystem::current_path();
  ScratchFolder folder_;
};

TEST_F(SnippetsTest, RunsAModel) {
  const auto snippet = [](const Tensor& input) -> StatusOr<Tensor> {
    TF_ASSIGN_OR_RETURN(const Model model, LoadModel("model.pb"));
    TF_ASSIGN_OR_RETURN(Session session, CreateSession(model, {.threads = 2}));
    TF_ASSIGN_OR_RETURN(const std::vector<Tensor> results, session.Run({{"x", input}}, {"y"}));
    return results[0];
  };
  EXPECT_TENSOR(ValueOf(snippet(Vector<float>({2, 3}))), Vector<float>({4, 9}));
}

TEST_F(SnippetsTest, RunsOnTheCallersMemory) {
  const int64_t batch = 2;
  std::vector<float> in(batch * 3);
  std::vector<float> out(batch * 3);
  int reads = 0;
  const auto ReadNext = [&reads](float* row) {  // NOLINT(readability-identifier-naming)
    *row = static_cast<float>(++reads);
    return reads <= 3;
  };
  const auto snippet = [&](Session session, float* rows, float* scores) -> Status {
    TF_ASSIGN_OR_RETURN(const auto call, session.Prepare({.feeds = {"x"}, .fetches = {"y"}}));
    const Tensor x = Tensor::Wrap({batch, 3}, rows);
    const Tensor y = Tensor::Wrap({batch, 3}, scores);
    while (ReadNext(rows)) TF_RETURN_IF_ERROR(call->RunInto({x}, {y}));
    return OkStatus();
  };
  ASSERT_OK(snippet(ValueOf(CreateSession(ValueOf(LoadModel("model.pb")))), in.data(), out.data()));
  EXPECT_EQ(out[0], 9);
}

TEST_F(SnippetsTest, ExtendsAndDifferentiatesAModel) {
  const auto snippet = []() -> StatusOr<std::vector<Tensor>> {
    TF_ASSIGN_OR_RETURN(Model model, LoadModel("model.pb"));
    const auto add_loss = [](build::Builder& b) {
      const build::Value error = b.Find("y") - b.Placeholder("target", DT_FLOAT, {kUnknownDim});
      b.Name("loss", build::Op("Sum", {error * error, 0}));
    };
    TF_ASSIGN_OR_RETURN(const auto graph, ExtendGraph(*model.graph, add_loss));
    TF_ASSIGN_OR_RETURN(GradientGraph slopes, AddGradients(*graph, {.ys = {"loss"}, .xs = {"x"}}));
    model.graph = std::make_shared<Graph>(std::move(slopes.graph));
    TF_ASSIGN_OR_RETURN(Session session, CreateSession(model));
    return session.Run({{"x", Vector<float>({2})}, {"target", Vector<float>({1})}},
                       {slopes.gradients[0].values});
  };
  EXPECT_TENSOR(ValueOf(snippet())[0], Vector<float>({24}));
}

TEST_F(SnippetsTest, RunsBySignatureAndSaves) {
  const auto snippet = [](const Tensor& x) -> StatusOr<Tensor> {
    TF_ASSIGN_OR_RETURN(const Model model, LoadModel("exported"));
    TF_ASSIGN_OR_RETURN(Session session, CreateSession(model));
    TF_ASSIGN_OR_RETURN(const Signature* signature, model.FindSignature("serving_default"));
    TF_ASSIGN_OR_RETURN(
        const std::vector<Tensor> results,
        session.Run({{signature->inputs[0].tensor, x}}, {signature->outputs[0].tensor}));
    TF_RETURN_IF_ERROR(SaveCheckpoint(model, session, "out/model"));
    return results[0];
  };
  EXPECT_EQ(ValueOf(snippet(Vector<float>({1, 1, 2}).Reshaped({1, 3}))).data<float>()[2], 6);
  EXPECT_TRUE(std::filesystem::exists("out/model.index"));
}

TEST_F(SnippetsTest, TestsAShapeFunction) {
  ShapeInferenceTestOp op("MatMul");
  INFER_OK(op, "[2,?];[3,4]", "[d0_0,d1_1]");
  INFER_ERROR("inner dimensions differ", op, "[2,3];[4,5]");
}

TEST_F(SnippetsTest, SuppliesThePool) {
  struct LentPool : ThreadPool {
    int NumThreads() const override { return threads.NumThreads(); }
    void Schedule(std::function<void()> task) override { threads.Schedule(std::move(task)); }

    Eigen::ThreadPool threads{4};
  };
  SetThreadPool(std::make_shared<LentPool>());

  const Model model = ValueOf(LoadModel(SourcePath("examples/digits/model.pb")));
  const auto read_digits = [&model](int threads) {
    return ValueOf(ValueOf(CreateSession(model, {.threads = threads}))
                       .Run({{"drawing", Iota({64, 12, 12})}}, {"probabilities"}))[0];
  };
  EXPECT_TENSOR(read_digits(5), read_digits(1));
  SetThreadPool(nullptr);
}

}  // namespace
}  // namespace graphrun::test
