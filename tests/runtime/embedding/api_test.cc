// Describing, building and extending models, through the entry header.
#include "graphrun.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test_tensors.h"

namespace graphrun::test {
namespace {

TEST(Api, DescribesAModelWithoutASignature) {
  const Model model = ValueOf(LoadModel(SourcePath("examples/digits/model.pb")));
  const ModelDescription description = ValueOf(DescribeModel(model));
  EXPECT_EQ(description.signature, "");
  ASSERT_EQ(description.inputs.size(), 1);
  EXPECT_EQ(description.inputs[0].tensor, "drawing:0");
  EXPECT_EQ(description.inputs[0].dtype, DT_FLOAT);
  EXPECT_EQ(description.inputs[0].shape.DebugString(), "[?,12,12]");
  EXPECT_FALSE(description.outputs.empty());
  EXPECT_EQ(description.parameter_count, 5810);
  EXPECT_EQ(ValueOf(DescribeTensors(*model.graph, {"probabilities"}))[0].shape.DebugString(),
            "[?,10]");
  EXPECT_ERROR(DescribeTensors(*model.graph, {"probability"}).status(), NotFound, "probabilities");
}

TEST(Api, DescribesASignatureAndWhatIsMissing) {
  const Model model =
      ValueOf(LoadModel(SourcePath("testdata/graphs/tf2.22/saved_model/saved_model")));
  const ModelDescription description = ValueOf(DescribeModel(model));
  EXPECT_EQ(description.signature, "serving_default");
  EXPECT_EQ(description.outputs.at(0).key, model.DefaultSignature()->outputs.at(0).key);
  EXPECT_TRUE(description.initializers.empty());
  EXPECT_ERROR(DescribeModel(model, "other").status(), NotFound, "serving_default");

  const ScratchFolder folder;
  const Model custom = ValueOf(LoadModel(folder.Write("m", R"(
      node { name: 'x' op: 'Placeholder' attr { key: 'dtype' value { type: DT_FLOAT } } }
      node { name: 'y' op: 'Custom' input: 'x' })")));
  EXPECT_EQ(ValueOf(DescribeModel(custom)).missing_ops, std::vector<std::string>{"Custom"});
}

TEST(Api, BuildsDifferentiatesExportsAndRunsAGraph) {
  const auto graph = ValueOf(BuildGraph([](build::Builder& b) {
    const build::Value x = b.Placeholder("x", DT_FLOAT, {kUnknownDim});
    b.Name("y", build::Op("Sum", {x * x * 3, 0}));
  }));
  const GradientGraph slopes = ValueOf(AddGradients(*graph, {.ys = {"y"}, .xs = {"x"}}));
  const GraphFile file = ValueOf(GraphFile::Parse(ValueOf(ExportGraph(slopes.graph))));
  Session session(std::make_shared<Graph>(ValueOf(ImportGraph(file))));
  const auto results =
      ValueOf(session.Run({{"x", Vector<float>({1, 2})}}, {"y", slopes.gradients[0].values}));
  EXPECT_TENSOR(results[0], Scalar<float>(15));
  EXPECT_TENSOR(results[1], Vector<float>({6, 12}));
}

TEST(Api, ExtendsAModelThatHasVariables) {
  Model model = ValueOf(LoadModel(SourcePath("testdata/graphs/tf2.22/saved_model/saved_model")));
  const ModelDescription description = ValueOf(DescribeModel(model));
  const std::string output = description.outputs.at(0).tensor;
  const std::shared_ptr<const Graph> original = model.graph;
  model.graph = ValueOf(
      ExtendGraph(*original, [&](build::Builder& b) { b.Name("negated", -b.Find(output)); }));
  EXPECT_EQ(original->NodeNamed("negated"), nullptr);

  std::vector<std::pair<std::string, Tensor>> feeds;
  for (const Signature::Argument& input : description.inputs) {
    TensorShape shape;
    for (const int64_t size : input.shape.dim_sizes()) shape.AddDim(size == kUnknownDim ? 1 : size);
    feeds.emplace_back(input.tensor, Iota(shape, input.dtype));
  }
  const auto results = ValueOf(ValueOf(CreateSession(model)).Run(feeds, {output, "negated"}));
  EXPECT_NE(*results[0].data<float>(), 0);
  EXPECT_EQ(*results[1].data<float>(), -*results[0].data<float>());
}

TEST(Api, MistakesInBuildingComeBackAsStatuses) {
  const auto status_of = [](void (*mistake)(build::Builder&, build::Value)) {
    return BuildGraph([mistake](build::Builder& b) { mistake(b, b.Placeholder("x", DT_FLOAT)); })
        .status();
  };
  EXPECT_ERROR(status_of([](auto& b, auto x) { b.Name("x", x); }), AlreadyExists, "'x'");
  EXPECT_ERROR(status_of([](auto& b, auto x) { b.Name("a b", x); }), InvalidArgument, "'a b'");
  EXPECT_ERROR(status_of([](auto& b, auto) { b.Find("z"); }), NotFound, "'z'");
  EXPECT_ERROR(status_of([](auto& b, auto x) { b.Op("Nope", {x}); }), Unimplemented, "Nope");
  EXPECT_ERROR(status_of([](auto& b, auto x) { b.Op("LogicalNot", {x}); }), InvalidArgument,
               "bool");
}

}  // namespace
}  // namespace graphrun::test
