#include "runtime/model/model.h"

#include <filesystem>

#include "graphrun/proto/graph.pb.h"
#include "runtime/io/checkpoint/checkpoint.h"
#include "runtime/io/little_endian.h"
#include "tests/support/node_text.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test_tensors.h"

namespace graphrun::test {
namespace {

namespace fs = std::filesystem;

using Names = std::vector<std::string>;

std::string VariableText(std::string_view name, std::string_view shape) {
  return NodeText(name, "VariableV2", {}, StrCat("dtype=DT_FLOAT shape=", shape));
}

// The folder starts with the models tf1/ and tf2/, which compute x * [1, 2, 3].
class ModelTest : public ::testing::Test {
 protected:
  ModelTest() {
    fs::copy(SourcePath("testdata/models"), folder_.path(), fs::copy_options::recursive);
  }

  std::string Path(std::string_view name) const { return folder_.PathOf(name); }

  StatusOr<Model> Load(std::string_view name, const char* checkpoint = nullptr) const {
    LoadOptions options;
    if (checkpoint != nullptr) options.checkpoint = Path(checkpoint);
    return LoadModel(Path(name), options);
  }

  // The weights of either model, by way of its output.
  StatusOr<Tensor> Weights(std::string_view name, const char* checkpoint = nullptr) const {
    TF_ASSIGN_OR_RETURN(const Model model, Load(name, checkpoint));
    TF_ASSIGN_OR_RETURN(Session session, CreateSession(model));
    const Signature* signature = model.DefaultSignature();
    const Tensor ones = Vector<float>({1, 1, 1});
    TF_ASSIGN_OR_RETURN(const auto results,
                        signature == nullptr
                            ? session.Run({{"x", ones}}, {"y"})
                            : session.Run({{signature->inputs[0].tensor, ones.Reshaped({1, 3})}},
                                          {signature->outputs[0].tensor}));
    return results[0].Reshaped({3});
  }

  StatusOr<Tensor> Note(std::string_view name, const SessionOptions& options = {}) const {
    TF_ASSIGN_OR_RETURN(const Model model, Load(name));
    TF_ASSIGN_OR_RETURN(Session session, CreateSession(model, options));
    TF_ASSIGN_OR_RETURN(const Signature* signature, model.FindSignature("note"));
    TF_ASSIGN_OR_RETURN(const auto results, session.Run({}, {signature->outputs[0].tensor}));
    return results[0];
  }

  // A text SavedModel whose init op reads its asset.
  void WriteAssetModel(const std::string& filename) const {
    fs::create_directories(Path("text/assets"));
    folder_.Write("text/saved_model.pbtxt",
                  StrCat("# A comment.\nmeta_graphs { graph_def {",
                         ConstText("path", "[]", "string_val: 'old'", "DT_STRING"),
                         NodeText("read", "ReadFile", {"path"}, ""), R"(}
      object_graph_def { nodes { user_object { identifier: "x" } } }
      collection_def { key: "legacy_init_op" value { node_list { value: "read:0" } } }
      collection_def { key: "other" value { any_list { value { [a.b/c.D] { e { f: 1 } } } } } }
      collection_def { key: "saved_model_assets" value { any_list { value {
        [type.googleapis.com/tensorflow.AssetFileDef] {
          tensor_info { name: "path:0" } filename: ")",
                         filename, "\" } } } } } }"));
  }

  ScratchFolder folder_;
  const Tensor trained_ = Vector<float>({1, 2, 3});
};

TEST_F(ModelTest, DescribesASavedModel) {
  const Model model = ValueOf(Load("tf2"));
  EXPECT_EQ(model.kind, ModelKind::kSavedModel);
  EXPECT_EQ(model.tags, Names{"serve"});
  EXPECT_EQ(model.checkpoint, Path("tf2/variables/variables"));
  EXPECT_EQ(model.init_targets, Names{"NoOp"});
  ASSERT_EQ(model.assets.size(), 1);
  EXPECT_EQ(model.assets[0].path, Path("tf2/assets/note.txt"));
  const Signature::Argument& input = model.DefaultSignature()->inputs.at(0);
  EXPECT_EQ(input.key, "x");
  EXPECT_EQ(input.shape, PartialTensorShape({-1, 3}));
  EXPECT_ERROR(model.FindSignature("x").status(), NotFound, "'note', 'serving_default', 'train'");
  EXPECT_EQ(ValueOf(Load("tf1")).train_targets, Names{"train"});
}

TEST_F(ModelTest, AnyOfAModelsFilesNamesIt) {
  fs::create_directories(Path("versions/9"));
  folder_.Write("versions/9/saved_model.pb", "an older one");
  fs::copy(Path("tf2"), Path("versions/10"), fs::copy_options::recursive);
  for (const char* name : {"tf1", "tf1/", "tf1/checkpoint", "tf1/model-7", "tf1/model-7.meta",
                           "tf2", "tf2/saved_model.pb", "tf2/variables", "tf2/variables/variables",
                           "tf2/variables/variables.index",
                           "tf2/variables/variables.data-00000-of-00001", "versions"}) {
    EXPECT_TENSOR(ValueOf(Weights(name)), trained_) << name;
    const char* graph = std::string_view(name).starts_with("tf1") ? "tf1/graph.pb" : "tf2";
    EXPECT_TENSOR(ValueOf(Weights(graph, name)), trained_) << name;
  }
  fs::rename(Path("tf1/model-7"), Path("elsewhere-7"));
  EXPECT_TENSOR(ValueOf(Weights("tf1/graph.pb", "else*")), trained_);
  EXPECT_ERROR(Weights("tf1/graph.pb").status(), FailedPrecondition, "no value");
}

TEST_F(ModelTest, AStateFileMayComeFromAnotherMachine) {
  fs::rename(Path("tf1/model-7.meta"), Path("tf1/model.meta"));
  folder_.Write("tf1/model-3.index", "an older one");
  folder_.Write("tf1/checkpoint", R"(model_checkpoint_path: "C:\\runs\\model-7")");
  EXPECT_TENSOR(ValueOf(Weights("tf1")), trained_);
  EXPECT_TENSOR(ValueOf(Weights("tf1/model.meta")), trained_);
  fs::remove(Path("tf1/checkpoint"));
  EXPECT_ERROR(Load("tf1/graph.pb", "tf1").status(), InvalidArgument, "model-3, model-7");
}

TEST_F(ModelTest, SaysWhatIsWrongWithTheFiles) {
  fs::create_directory(Path("empty"));
  folder_.Write("lfs.pb", "version https://git-lfs.github.com/spec/v1\nsize 5\n");
  folder_.Write("cut.pb", ReadFile(Path("tf2/saved_model.pb")).substr(0, 999));
  folder_.Write("typo.pbtxt", "node { nmae: 'a' }");
  EXPECT_ERROR(Load("empty").status(), NotFound, "no saved_model.pb");
  EXPECT_ERROR(Load("lfs.pb").status(), DataLoss, "Git LFS");
  EXPECT_ERROR(Load("cut.pb").status(), InvalidArgument, "truncated");
  EXPECT_ERROR(Load("typo.pbtxt").status(), InvalidArgument, "nmae");
  EXPECT_ERROR(Load("v2.index").status(), NotFound, "holds no graph");
  EXPECT_ERROR(Weights("tf1", "v2").status(), NotFound, "has no tensor 'w'");
  fs::remove(Path("tf2/variables/variables.index"));
  EXPECT_OK(Load("tf2").status());
  EXPECT_ERROR(Weights("tf2").status(), NotFound, "variables.index");
}

TEST_F(ModelTest, TagsAreNeededOnlyWhereTheChoiceIsOpen) {
  const auto choose = [&](const Names& graphs, std::optional<Names> tags = {}) -> StatusOr<Names> {
    std::string text;
    for (const std::string& list : graphs) {
      StrAppend(&text, "meta_graphs { meta_info_def { tags: [", list, "] } }");
    }
    TF_ASSIGN_OR_RETURN(const Model model, LoadModel(folder_.Write("m", text), {.tags = tags}));
    return model.tags;
  };
  EXPECT_EQ(ValueOf(choose({"'train'"})), Names{"train"});
  EXPECT_EQ(ValueOf(choose({"'serve','gpu'", "'serve'"})), Names{"serve"});
  EXPECT_EQ(ValueOf(choose({"'train'", "'serve','gpu'"})), (Names{"gpu", "serve"}));
  EXPECT_EQ(ValueOf(choose({"'train'", ""})), Names{});
  EXPECT_EQ(ValueOf(choose({"'train'", "'serve'"}, Names{"train"})), Names{"train"});
  EXPECT_ERROR(choose({"'train'", "'eval'"}).status(), InvalidArgument, "--tags 'eval'");
  EXPECT_ERROR(choose({"'train'"}, Names{"serve"}).status(), NotFound, "--tags 'train'");
}

TEST_F(ModelTest, AGraphBesideAnUnrelatedMetaFileIsAGraph) {
  folder_.Write("tf1/graph.pb.meta", "fileFormatVersion: 2");
  EXPECT_EQ(ValueOf(Load("tf1/graph.pb")).kind, ModelKind::kGraphDef);
}

TEST_F(ModelTest, InitialisesWhatItCanWhenAnOpIsMissing) {
  const std::string nodes = VariableText("w", "[]") + ConstText("one", "[]", "float_val: 1") +
                            NodeText("set", "Assign", {"w", "one"}) +
                            NodeText("start", "MakeUnheardOfIterator", {}, "") +
                            NodeText("init", "NoOp", {"^set", "^start"}, "");
  folder_.Write("m", StrCat("meta_graphs { graph_def {", nodes, R"(}
      collection_def { key: "saved_model_main_op" value { node_list { value: "init" } } } })"));
  std::string warning;
  Session session =
      ValueOf(CreateSession(ValueOf(Load("m")), {}, {}, [&](const auto& text) { warning = text; }));
  EXPECT_TENSOR(ValueOf(session.Run({}, {"w"}))[0], Scalar(1.0F));
  EXPECT_NE(warning.find("MakeUnheardOfIterator"), std::string::npos) << warning;
}

TEST_F(ModelTest, ReadsASessionBundle) {
  folder_.Write("export.meta", StrCat("graph_def {", PlaceholderText("x", "[]"), R"(}
      collection_def { key: "serving_signatures" value { any_list { value {
        [type.googleapis.com/tensorflow.serving.Signatures] {
          named_signatures { key: "inputs" value { generic_signature {
            map { key: "in" value { tensor_name: "x:0" } } } } }
          named_signatures { key: "outputs" value { generic_signature {
            map { key: "out" value { tensor_name: "x:0" } } } } } } } } } })"));
  const Model model = ValueOf(Load("export.meta"));
  EXPECT_EQ(model.kind, ModelKind::kSessionBundle);
  EXPECT_EQ(ValueOf(model.FindSignature("serving_default"))->outputs.at(0).key, "out");
}

TEST_F(ModelTest, AssetsAreFedAndChecked) {
  const auto create = [&](const std::string& filename) {
    WriteAssetModel(filename);
    return CreateSession(ValueOf(Load("text"))).status();
  };
  EXPECT_TENSOR(ValueOf(Note("tf2")), Scalar<tstring>("hello"));
  EXPECT_ERROR(create("a.txt"), NotFound, "a.txt' is missing");
  folder_.Write("text/assets/a.txt", "a");
  EXPECT_OK(create("a.txt"));
  folder_.Write("text/assets/a.txt", "version https://git-lfs.github.com/spec/v1\n");
  EXPECT_ERROR(create("a.txt"), DataLoss, "Git LFS");
  EXPECT_ERROR(create("../../tf2/assets/note.txt"), PermissionDenied, "--allow-read");
}

TEST_F(ModelTest, ALinkMayNotLeadOutOfTheFolder) {
  fs::rename(Path("tf2/assets/note.txt"), Path("private.txt"));
  fs::create_symlink(Path("private.txt"), Path("tf2/assets/note.txt"));
  EXPECT_ERROR(Note("tf2").status(), PermissionDenied, "private.txt");
  EXPECT_OK(Note("tf2", {.files = {.readable = {Path("private.txt")}}}).status());
}

TEST_F(ModelTest, AFolderOfLinksIntoACacheWorks) {
  fs::create_directory(Path("blobs"));
  for (const fs::path file : {"saved_model.pb", "assets/note.txt", "variables/variables.index",
                              "variables/variables.data-00000-of-00001"}) {
    fs::rename(Path("tf2") / file, Path("blobs") / file.filename());
    fs::create_symlink(Path("blobs") / file.filename(), Path("tf2") / file);
  }
  EXPECT_TENSOR(ValueOf(Weights("tf2")), trained_);
  EXPECT_TENSOR(ValueOf(Note("tf2")), Scalar<tstring>("hello"));
}

TEST_F(ModelTest, SavesUnderTheKeysOfTheModelsSaver) {
  for (const std::string name : {"tf1", "tf1/graph.pb", "tf2"}) {
    const Model model = ValueOf(Load(name, name.substr(0, 3).c_str()));
    Session session = ValueOf(CreateSession(model));
    const std::string train = name == "tf2" ? model.signatures[2].outputs[0].tensor : "train";
    ASSERT_OK(session.Run({}, {}, {train.substr(0, train.find(':'))}).status());
    ASSERT_OK(SaveCheckpoint(model, session, Path("out/new")));
    EXPECT_TENSOR(ValueOf(Weights(name, "out")), Vector<float>({2, 3, 4})) << name;
    const Checkpoint saved = ValueOf(Checkpoint::Open(Path("out/new")));
    EXPECT_EQ(saved.version, 2);
    EXPECT_TRUE(saved.entries.contains(name == "tf2" ? "_CHECKPOINTABLE_OBJECT_GRAPH" : "w"));
    EXPECT_ERROR(CheckSavable(model, session, Path("out")), InvalidArgument, "out/model'");
  }
}

TEST_F(ModelTest, AGraphWithoutASaverGoesByTheNamesOfItsVariables) {
  folder_.Write("parts", VariableText("w/part_0", "[2]") + VariableText("w/part_1", "[1]") +
                             VariableText("other", "[]"));
  const Model model = ValueOf(Load("parts", "tf1"));
  std::string warning;
  Session session =
      ValueOf(CreateSession(model, {}, {}, [&](const auto& text) { warning = text; }));
  EXPECT_TRUE(warning.ends_with("has no value for 'other'")) << warning;
  EXPECT_TENSOR(ValueOf(session.Run({}, {"w/part_1"}))[0], Vector<float>({3}));
  ASSERT_OK(SaveCheckpoint(model, session, Path("new")));
  EXPECT_TENSOR(ValueOf(Weights("tf1", "new")), trained_);

  folder_.Write("whole", VariableText("w", "[3]"));
  Session from_objects = ValueOf(CreateSession(ValueOf(Load("whole", "tf2"))));
  EXPECT_TENSOR(ValueOf(from_objects.Run({}, {"w"}))[0], trained_);
  EXPECT_ERROR(CreateSession(ValueOf(Load("whole", "v2"))).status(), NotFound, "none of");
}

TEST_F(ModelTest, LargeConstantsOfAMetaGraphStayInTheFile) {
  const auto field = [](int number, const std::string& payload) {
    std::string bytes(1, static_cast<char>(number << 3 | 2));
    AppendVarint(payload.size(), &bytes);
    return bytes + payload;
  };
  const Tensor value = Iota({1000});
  const std::string tensor =
      "\x08\x01" + field(2, field(2, "\x08\xe8\x07")) + field(4, std::string(value.tensor_data()));
  const std::string node = field(1, "c") + field(2, "Const") +
                           field(5, field(1, "dtype") + field(2, "\x30\x01")) +
                           field(5, field(1, "value") + field(2, field(8, tensor)));
  folder_.Write("m", field(2, field(2, field(1, node))));
  const Model model = ValueOf(Load("m"));
  EXPECT_EQ(model.file.def().node(0).attr(1).value().tensor().tensor_content(), "");
  EXPECT_TENSOR(ValueOf(model.graph->NodeNamed("c")->constant()->Load()), value);
}

}  // namespace
}  // namespace graphrun::test
