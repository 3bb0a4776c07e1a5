// What happens to a loaded model when its files change.
#include <filesystem>

#include "graphrun.h"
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

}  // namespace
}  // namespace graphrun::test
