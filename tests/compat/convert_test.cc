#include "compat/convert.h"

#include <filesystem>

#include "compat/verify.h"
#include "runtime/io/file_system.h"
#include "runtime/io/staged_folder.h"
#include "runtime/model/model.h"
#include "tests/compat/model_fixture.h"

namespace graphrun::compat {
namespace {

class ConvertTest : public ModelTextTest {
 protected:
  Findings Convert(const std::string& text, ConvertOptions options = {.upgrade = true}) const {
    options.out = out_;
    return ValueOf(ConvertModel(Write(text), options));
  }

  // Of the result's nodes, in their order.
  std::string Ops() const {
    const Model model = ValueOf(LoadModel(out_));
    std::vector<std::string> ops;
    for (const Node* node : model.graph->nodes()) ops.push_back(node->op());
    return StrJoin(ops, " ");
  }

  bool ResultHas(const std::string& part) const {
    return test::ReadFile(out_).find(part) != std::string::npos;
  }

  static Tensor Fetch(const std::string& path, const std::string& tensor) {
    Session session = ValueOf(CreateSession(ValueOf(LoadModel(path))));
    return ValueOf(session.Run({}, {tensor})).front();
  }

  const std::string out_ = folder_.PathOf("out.pbtxt");
  const std::string values_ = ConstText("c", "[1,1,2,2]", "float_val: [1, 4, 3, 2]");
};

TEST_F(ConvertTest, RepairsEveryForgivenFault) {
  const std::string graph =
      values_ +
      WithFields(
          NodeText("y", "Relu", {"c"}, "T=DT_FLOAT extra=0"),
          "device: '/job:ps' attr { key: '_class' value { list { s: ['loc:@gone', 'loc:@c'] } } } "
          "attr { key: '_output_shapes' value { list { shape {} } } }") +
      ConstText("p", "[]", "bool_val: true", "DT_BOOL") + NodeText("s", "RefSwitch", {"c", "p"}) +
      NodeText("i", "RefIdentity", {"s:1"}) + NodeText("update", "AssignSub", {"i", "y"}) +
      NodeText("top", "TopK", {"i"}, "T=DT_FLOAT k=1") + VersionText(27);
  EXPECT_EQ(KindsOf(Convert(graph)), "");
  EXPECT_EQ(
      KindsOf(ValueOf(CheckModel(out_, {.strict = true, .fetches = {"top"}})), Severity::kNote),
      "");
  EXPECT_TRUE(ResultHas("loc:@c"));
  EXPECT_EQ(CompareWithStored(Fetch(out_, "top"), Tensor::FromValues<float>({1, 1, 2, 1}, {4, 3})),
            "");
}

TEST_F(ConvertTest, KeepsAnUnknownAttrThatMayMatterUnlessItIsToBeIgnored) {
  const std::string graph = values_ + NodeText("y", "Inv", {"c"}, "T=DT_FLOAT extra=1");
  EXPECT_EQ(KindsOf(Convert(graph)), "error unknown-attr");
  EXPECT_TRUE(ResultHas("extra"));
  EXPECT_EQ(KindsOf(Convert(graph, {.upgrade = true, .ignores_unknown_attrs = true})),
            "warning unknown-attr");
  EXPECT_FALSE(ResultHas("extra"));
}

TEST_F(ConvertTest, ReplacesOpsInFunctions) {
  const std::string body = ConstText("v", "[2]", "float_val: [1, 4]") +
                           WithFields(NodeText("g", "BatchNormWithGlobalNormalizationGrad",
                                               {"a", "v:output:0", "v:output:0", "v:output:0", "a"},
                                               "T=DT_FLOAT scale_after_normalization=true"),
                                      "attr { key: 'variance_epsilon' value { f: 0.5 } }") +
                           NodeText("m", "Mul", {"g:dv:0", "g:dx"}) +
                           NodeText("e", "SelfAdjointEig", {"m:z:0"}) +
                           NodeText("t", "TopK", {"e:output:0"}, "T=DT_FLOAT k=2") +
                           NodeText("r", "Inv", {"t:values:0"});
  for (const char* result : {"r:y:0", "g:dg:0"}) {
    EXPECT_EQ(KindsOf(Convert(values_ + NodeText("y", "F", {"c"}, "") + LibraryText(body, result))),
              "");
    EXPECT_EQ(KindsOf(ValueOf(CheckModel(out_, {}))), "");
    EXPECT_EQ(CompareWithStored(Fetch(out_, "y"), Fetch(folder_.PathOf("model.pbtxt"), "y")), "");
  }
}

TEST_F(ConvertTest, RandomCropBecomesASliceOfTheImage) {
  EXPECT_EQ(KindsOf(Convert(ConstText("c", "[2,3,1]", "float_val: [0, 1, 2, 3, 4, 5]") +
                            ConstText("size", "[2]", "int64_val: [2, 2]", "DT_INT64") +
                            NodeText("y", "RandomCrop", {"c", "size"}))),
            "warning deprecated-op");
  const Tensor crop = Fetch(out_, "y");
  const float left = crop.values<float>()[0];
  EXPECT_LE(left, 1);
  EXPECT_EQ(CompareWithStored(
                crop, Tensor::FromValues<float>({2, 2, 1}, {left, left + 1, left + 3, left + 4})),
            "");
}

TEST_F(ConvertTest, AReaderTakesItsQueueAlong) {
  const auto queue = [](const char* name) {
    return WithFields(NodeText(name, "FIFOQueue", {}, ""),
                      "attr { key: 'component_types' value { list { type: DT_STRING } } }");
  };
  const std::string pipeline = NodeText("r", "TextLineReader", {}, "") + queue("q") +
                               NodeText("read", "ReaderRead", {"r", "q"}, "") +
                               NodeText("size", "QueueSize", {"q"}, "") + queue("apart") +
                               VersionText(26);
  EXPECT_EQ(KindsOf(Convert(pipeline)), "");
  EXPECT_EQ(Ops(), "TextLineReaderV2 FIFOQueueV2 ReaderReadV2 QueueSizeV2 FIFOQueue");

  EXPECT_EQ(KindsOf(Convert(pipeline + NodeText("leak", "Shape", {"q"}, "T=DT_STRING"))),
            "error deprecated-op");
  EXPECT_EQ(Ops(), "TextLineReader FIFOQueue ReaderRead QueueSize FIFOQueue Shape");
}

TEST_F(ConvertTest, SaysWhichDeprecatedOpsAreLeft) {
  EXPECT_EQ(KindsOf(Convert(NodeText("s", "Skipgram", {}, "") + VersionText(18))),
            "warning deprecated-op");
  EXPECT_EQ(KindsOf(Convert(NodeText("s", "Skipgram", {}, "") + VersionText(19))),
            "error deprecated-op");
}

TEST_F(ConvertTest, AnUpgradedPlaceholderKeepsItsShapeUnderAnyVersion) {
  Convert(PlaceholderText("x", "[]") + VersionText(21));
  EXPECT_TRUE(ResultHas("unknown_rank"));
  Convert(PlaceholderText("x", "[]") + VersionText(22));
  EXPECT_FALSE(ResultHas("unknown_rank"));
}

TEST_F(ConvertTest, StripsOnlyDefaultsForAnOlderRuntime) {
  const std::string input = NodeText("x", "Placeholder", {}, "dtype=DT_FLOAT");
  const auto product = [](const char* attrs) { return NodeText("y", "MatMul", {"x", "x"}, attrs); };
  EXPECT_EQ(
      KindsOf(Convert(input + product("T=DT_FLOAT transpose_a=false"), {.target = OldRuntime()}),
              Severity::kNote),
      "note defaults; note unknown-attr");
  EXPECT_EQ(KindsOf(ValueOf(CheckModel(out_, {.against = OldRuntime()}))), "");

  EXPECT_EQ(
      KindsOf(Convert(input + product("T=DT_FLOAT transpose_a=true") + NodeText("z", "Relu", {"y"}),
                      {.target = OldRuntime()})),
      "error missing-op; error unknown-attr");
  EXPECT_TRUE(ResultHas("transpose_a"));
}

TEST_F(ConvertTest, NeverDropsAFieldSilently) {
  const std::string binary = folder_.PathOf("binary.pb");
  ASSERT_OK(ConvertModel(Write(x_), {.out = binary}).status());
  const std::string bytes = test::ReadFile(binary) + "\x78\x01";  // Field 15.
  const std::string model = folder_.Write("unknown.pb", bytes);
  ASSERT_OK(ConvertModel(model, {.out = binary, .upgrade = true}).status());
  EXPECT_EQ(test::ReadFile(binary), bytes);
  EXPECT_TRUE(errors::IsFailedPrecondition(ConvertModel(model, {.out = out_}).status()));
  EXPECT_FALSE(IsFile(out_));
  EXPECT_EQ(
      ValueOf(ConvertModel(model, {.out = out_, .drops_unknown = true})).Sorted().at(0).message,
      "dropped field 15 of GraphDef");

  for (const char* unknown :
       {"future: 1", "meta_info_def { any_info { [type.googleapis.com/a.B] { c: 1 } } }"}) {
    const std::string text = StrCat("graph_def { ", x_, " } ", unknown);
    EXPECT_FALSE(ConvertModel(Write(text), {.out = binary}).ok());
    EXPECT_EQ(KindsOf(Convert(text, {.drops_unknown = true})), "warning unknown-field");
  }
}

TEST_F(ConvertTest, NeverOverwritesItsInputByAccident) {
  const std::string model = Write(x_);
  std::filesystem::create_symlink(model, folder_.PathOf("soft"));
  std::filesystem::create_hard_link(model, folder_.PathOf("hard"));
  for (const char* name : {"./model.pbtxt", "soft", "hard"}) {
    EXPECT_TRUE(
        errors::IsInvalidArgument(ConvertModel(model, {.out = folder_.PathOf(name)}).status()))
        << name;
  }
  EXPECT_EQ(test::ReadFile(model), x_);
}

TEST_F(ConvertTest, KeepsASavedModelWhole) {
  const std::string original = test::SourcePath("testdata/graphs/tf1.5/saved_model");
  const std::string copy = folder_.PathOf("case");
  ASSERT_OK(CopyPath(original, copy));
  const std::string model = JoinPath(copy, "saved_model");
  EXPECT_FALSE(ConvertModel(model, {.out = JoinPath(model, "inner")}).ok());
  EXPECT_TRUE(errors::IsAlreadyExists(
      ConvertModel(JoinPath(original, "saved_model"), {.out = model}).status()));

  std::filesystem::remove_all(model);
  ASSERT_OK(ConvertModel(JoinPath(original, "saved_model"),
                         {.out = model, .encoding = GraphFile::Encoding::kText, .upgrade = true})
                .status());
  EXPECT_EQ(StrJoin(ListFolder(model), " "), "saved_model.pbtxt variables");
  EXPECT_EQ(VerifyCase(copy, {}).at(0).failure, "");
}

TEST_F(ConvertTest, RepairsALongChainOfRefsThatIsWrittenBackwards) {
  std::string graph = PlaceholderText("r0", "[]");
  for (int i = 20000; i > 0; --i)
    graph += NodeText(StrCat("r", i), "RefIdentity", {StrCat("r", i - 1)});
  EXPECT_EQ(KindsOf(Convert(graph)), "");
  EXPECT_FALSE(ResultHas("RefIdentity"));
}

TEST_F(ConvertTest, CopiesNoFolderTwice) {
  std::filesystem::create_directories(folder_.PathOf("from/shared"));
  std::filesystem::create_symlink(Write(x_), folder_.PathOf("from/file"));
  std::filesystem::create_directory_symlink("shared", folder_.PathOf("from/link"));
  EXPECT_ERROR(CopyPath(folder_.PathOf("from"), folder_.PathOf("a")), FailedPrecondition,
               "already");
  std::filesystem::remove(folder_.PathOf("from/link"));
  ASSERT_OK(CopyPath(folder_.PathOf("from"), folder_.PathOf("b")));
  EXPECT_EQ(test::ReadFile(folder_.PathOf("b/file")), x_);
}

TEST_F(ConvertTest, StagesBesideWhatAKilledProcessLeft) {
  const std::string target = folder_.PathOf("out");
  std::string first;
  const auto remember = [&first](const std::string& staging) {
    first = staging;
    return errors::Aborted("killed");
  };
  EXPECT_TRUE(errors::IsAborted(WriteFolderAtomically(target, remember)));
  std::filesystem::create_directory(first);
  ASSERT_OK(WriteFolderAtomically(target, [](const std::string&) { return OkStatus(); }));
  EXPECT_TRUE(IsFolder(target));
}

}  // namespace
}  // namespace graphrun::compat
