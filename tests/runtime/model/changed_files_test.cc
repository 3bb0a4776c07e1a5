// What happens to a loaded model when its files change.
#include <filesystem>

#include "graphrun.h"
#include "runtime/io/checkpoint/checkpoint.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test_graph.h"

namespace graphrun::test {
namespace {

namespace fs = std::filesystem;

// Too large to be read whole. "y" has packed and plain weights, and "table" is read only for
// itself.
std::string LargeGraph(int seed) {
  std::mt19937 random(seed);
  TestGraph g;
  const AttrMap window = {{"strides", std::vector<int64_t>{1, 1, 1, 1}}, {"padding", "SAME"}};
  const std::string x = g.Placeholder("x", {kUnknownDim, kUnknownDim, kUnknownDim, 32});
  const std::string conv =
      g.Op("Conv2D", {x, g.Const(RandomTensor(random, {3, 3, 32, 1024}))}, window);
  const std::string scaled = g.Op("Mul", {conv, g.Const(RandomTensor(random, {1024}))});
  const std::string rows = g.Op("Reshape", {scaled, g.Const(Vector<int32>({-1, 1024}))});
  const std::string folded =
      g.Op("Mul", {g.Const(RandomTensor(random, {1024, 8})), g.Const(Scalar(0.02F))});
  g.Add("y", "MatMul", {rows, folded});
  g.Add("table", "Identity", {g.Const(RandomTensor(random, {1 << 20}))});
  return ValueOf(ExportGraph(*g.get()));
}

Tensor RunOnImage(Session& session, int64_t side, float corner = 0) {
  std::mt19937 random(1);
  Tensor x = RandomTensor(random, {1, side, side, 32});
  x.data<float>()[0] = corner;
  return ValueOf(session.Run({{"x", x}}, {"y"})).at(0);
}

class ChangedFilesTest : public ::testing::Test {
 protected:
  Session Load() const { return ValueOf(CreateSession(ValueOf(LoadModel(path_)))); }

  ScratchFolder folder_;
  std::string path_ = folder_.Write("model.pb", LargeGraph(1));
};

TEST_F(ChangedFilesTest, AModelThatHasRunKeepsItsAnswersForAnyInput) {
  // The sizes choose different algorithms, and the outlier makes Winograd's fall back.
  const std::pair<int64_t, float> inputs[] = {{24, 0}, {24, 1e20F}, {2, 0}, {6, 0}, {3, 0}};
  Session intact = ValueOf(CreateSession(ValueOf(LoadModel(folder_.Write("twin", LargeGraph(1))))));
  for (const std::string& replacement : {LargeGraph(2), std::string()}) {
    for (const int64_t first_side : {24, 3}) {
      folder_.Write("model.pb", LargeGraph(1));
      Session session = Load();
      const Tensor first = RunOnImage(session, first_side);
      folder_.Write("model.pb", replacement);
      EXPECT_TENSOR(RunOnImage(session, first_side), first, 0);
      for (const auto& [side, corner] : inputs) {
        EXPECT_TENSOR(RunOnImage(session, side, corner), RunOnImage(intact, side, corner));
      }
      EXPECT_ERROR(session.Run({}, {"table"}).status(), DataLoss, "model.pb' has changed");
    }
  }
}

TEST_F(ChangedFilesTest, AWriterThatSetsTheTimeBackIsNoticed) {
  Session session = Load();
  const fs::file_time_type written = fs::last_write_time(path_);
  folder_.Write("model.pb", LargeGraph(2));
  fs::last_write_time(path_, written);
  EXPECT_ERROR(session.Run({}, {"table"}).status(), DataLoss, "has changed");
}

TEST_F(ChangedFilesTest, MovingLinkingReplacingAndRemovingDoNoHarm) {
  const Tensor want = ValueOf(Load().Run({}, {"table"})).at(0);
  const std::function<void()> changes[] = {
      [&] { fs::permissions(path_, fs::perms::owner_all); },
      [&] { fs::create_hard_link(path_, folder_.PathOf("link")); },
      [&] { fs::rename(path_, folder_.PathOf("moved")); },
      [&] { fs::rename(folder_.Write("new", LargeGraph(2)), path_); }, [&] { fs::remove(path_); }};
  for (const auto& change : changes) {
    folder_.Write("model.pb", LargeGraph(1));
    Session session = Load();
    change();
    EXPECT_TENSOR(ValueOf(session.Run({}, {"table"})).at(0), want, 0);
  }
}

TEST_F(ChangedFilesTest, RestoredVariablesAndSmallGraphsNeedNoFile) {
  const std::string exported = folder_.PathOf("exported");
  fs::copy(SourcePath("testdata/models/tf2"), exported, fs::copy_options::recursive);
  const auto answer = [](const Model& model, Session& session) {
    const Signature* signature = ValueOf(model.FindSignature("serving_default"));
    return ValueOf(session.Run({{signature->inputs[0].tensor, Iota({1, 3})}},
                               {signature->outputs[0].tensor}))[0];
  };
  const Model model = ValueOf(LoadModel(exported));
  Session session = ValueOf(CreateSession(model));
  Session earlier = ValueOf(CreateSession(model));
  const Tensor want = answer(model, earlier);
  for (const auto& entry : fs::recursive_directory_iterator(exported)) {
    if (entry.is_regular_file()) fs::resize_file(entry, 0);
  }
  EXPECT_TENSOR(answer(model, session), want, 0);
}

TEST_F(ChangedFilesTest, ALaterSessionDoesNotTakeOtherVariablesInSilence) {
  const std::string exported = folder_.PathOf("exported");
  fs::copy(SourcePath("testdata/models/tf2"), exported, fs::copy_options::recursive);
  const Model model = ValueOf(LoadModel(exported));
  Session session = ValueOf(CreateSession(model));
  ASSERT_OK(SaveCheckpoint(model, session, exported + "/variables/variables"));
  EXPECT_ERROR(CreateSession(model).status(), DataLoss, "variables.index' has changed");
  EXPECT_OK(CreateSession(ValueOf(LoadModel(exported))).status());
}

// Its one variable is large enough to leave memory once it is packed.
class RestoredWeightsTest : public ::testing::Test {
 protected:
  RestoredWeightsTest() {
    g_.Add("v", "VarHandleOp", {}, {{"dtype", DT_FLOAT}, {"shape", value_.shape()}});
    g_.Add("y", "MatMul",
           {g_.Placeholder("x", {-1, 128}), g_.Op("ReadVariableOp", {"v"}, {{"dtype", DT_FLOAT}})});
    const std::string restored =
        g_.Op("RestoreV2",
              {g_.Const(Scalar<tstring>(prefix_)), g_.Const(Vector<tstring>({"v"})),
               g_.Const(Vector<tstring>({""}))},
              {{"dtypes", DataTypeVector{DT_FLOAT}}});
    g_.Add("restore", "AssignVariableOp", {"v", restored});
    g_.Add("double", "AssignAddVariableOp", {"v", g_.Const(value_)});
    Save(value_);
  }

  void Save(const Tensor& value) {
    OrThrow(WriteCheckpoint(prefix_, {{"v", TensorSlice(value.shape()), value}},
                            {.writable = {folder_.path()}}));
  }

  // It has run once.
  Session Restored() {
    Session session(g_.get(), {.files = {.readable = {folder_.path()}}});
    OrThrow(session.Run({}, {}, {"restore"}).status());
    Product(session, 1);
    return session;
  }

  static Tensor Product(Session& session, int64_t rows) {
    return ValueOf(session.Run({{"x", Iota({rows, 128})}}, {"y"})).at(0);
  }

  StatusOr<Tensor> Read(Session& session) {
    return session.ReadVariable(*g_.get()->NodeNamed("v"));
  }

  ScratchFolder folder_;
  std::string prefix_ = folder_.PathOf("weights");
  Tensor value_ = Iota({128, 64});
  TestGraph g_;
};

TEST_F(RestoredWeightsTest, ThePlainValueIsReadAgainEvenAfterANewSave) {
  Session session = Restored();
  Save(Iota({2}));
  ASSERT_OK(session.Run({}, {}, {"double"}).status());
  EXPECT_EQ(ValueOf(Read(session)).values<float>().back(), 2 * value_.values<float>().back());
}

TEST_F(RestoredWeightsTest, WritingOverTheFileMattersOnlyIfTheBytesDiffer) {
  const std::string shard = "weights.data-00000-of-00001";
  std::string bytes = ReadFile(folder_.PathOf(shard));
  Session same = Restored();
  Session other = Restored();
  folder_.Write(shard, bytes);
  EXPECT_TENSOR(ValueOf(Read(same)), value_, 0);
  ++bytes[100];
  folder_.Write(shard, bytes);
  EXPECT_ERROR(Read(other).status(), DataLoss, "has changed");
}

TEST_F(RestoredWeightsTest, ANewShapeNeedsNoFileButThePlainValueDoes) {
  Session intact = Restored();
  const Tensor want[] = {Product(intact, 2), Product(intact, 40)};
  Session session = Restored();
  fs::resize_file(prefix_ + ".data-00000-of-00001", 0);
  EXPECT_TENSOR(Product(session, 2), want[0]);
  EXPECT_TENSOR(Product(session, 40), want[1]);
  EXPECT_ERROR(Read(session).status(), DataLoss, "has changed");
}

}  // namespace
}  // namespace graphrun::test
