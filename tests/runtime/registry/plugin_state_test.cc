// What a plugin can reach beyond its tensors: resources, variables and files.
#include <thread>

#include "runtime/registry/plugin.h"
#include "runtime/registry/resource_handle.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test_graph.h"

namespace graphrun::test {
namespace {

class PluginStateTest : public ::testing::Test {
 protected:
  void SetUp() override { ASSERT_OK(LoadPlugin(GRAPHRUN_STATEFUL_PLUGIN)); }

  static int Fetch(Session& session, const std::string& name) {
    return *ValueOf(session.Run({}, {name})).at(0).data<int32>();
  }

  // "load" reads the file "path" into a lexicon, in which "find" looks for "word".
  void AddLexicon() {
    g_.Add("lexicon", "LexiconHandleOp", {});
    g_.Add("load", "LoadLexicon", {"lexicon", g_.Placeholder("path", {}, DT_STRING)});
    g_.Add("find", "InLexicon", {"lexicon", g_.Placeholder("word", {}, DT_STRING)});
  }
  static Status Load(Session& session, const std::string& path) {
    return session.Run({{"path", Scalar<tstring>(path)}}, {}, {"load"}).status();
  }
  static StatusOr<bool> Find(Session& session, const std::string& word) {
    TF_ASSIGN_OR_RETURN(const std::vector<Tensor> results,
                        session.Run({{"word", Scalar<tstring>(word)}}, {"find"}));
    return *results.at(0).data<bool>();
  }

  void AddVariable() {
    g_.Add("v", "VarHandleOp", {}, {{"dtype", DT_FLOAT}, {"shape", TensorShape({2})}});
  }

  TestGraph g_;
  ScratchFolder folder_;
  const std::string words_ = folder_.Write("words.txt", "ash birch");
  const SessionOptions reading_{.files = {.readable = {folder_.path()}}};
};

TEST_F(PluginStateTest, AResourceOutlivesItsRunAndPlanButIsOneSessions) {
  AddLexicon();
  Session session(g_.get(), reading_);
  EXPECT_ERROR(Find(session, "ash").status(), NotFound, "'lexicon' does not exist");
  ASSERT_OK(Load(session, words_));
  EXPECT_TRUE(ValueOf(Find(session, "ash")));
  EXPECT_FALSE(ValueOf(Find(session, "oak")));
  EXPECT_ERROR(Load(session, words_), AlreadyExists, "'lexicon'");

  Session sharing = session.WithGraph(g_.get());
  EXPECT_TRUE(ValueOf(Find(sharing, "birch")));
  Session other(g_.get(), reading_);
  EXPECT_ERROR(Find(other, "ash").status(), NotFound, "'lexicon'");
}

TEST_F(PluginStateTest, DestroyResourceOpFreesTheName) {
  AddLexicon();
  g_.Add("destroy", "DestroyResourceOp", {"lexicon"}, {{"ignore_lookup_error", false}});
  Session session(g_.get(), reading_);
  EXPECT_ERROR(session.Run({}, {}, {"destroy"}).status(), NotFound, "'lexicon'");
  ASSERT_OK(Load(session, words_));
  ASSERT_OK(session.Run({}, {}, {"destroy"}).status());
  EXPECT_ERROR(Find(session, "ash").status(), NotFound, "'lexicon'");
  ASSERT_OK(Load(session, words_));
}

TEST_F(PluginStateTest, ConcurrentRunsCreateOneResourceWhichEndsWithTheSession) {
  constexpr int kThreads = 4;
  constexpr int kRuns = 25;
  g_.Add("count", "Test>Count", {}, {{"shared_name", "t"}});
  g_.Add("by_handle", "Test>CountByHandle", {g_.Op("TallyHandleOp", {}, {{"shared_name", "t"}})});
  g_.Add("live", "Test>LiveTallies", {});
  {
    Session session(g_.get());
    std::vector<std::jthread> callers;
    for (int i = 0; i < kThreads; ++i) {
      callers.emplace_back([&session] {
        for (int run = 0; run < kRuns; ++run) Fetch(session, "count");
      });
    }
    callers.clear();
    EXPECT_EQ(Fetch(session, "by_handle"), kThreads * kRuns + 1);
    EXPECT_EQ(Fetch(session, "live"), 1);
  }
  Session later(g_.get());
  EXPECT_EQ(Fetch(later, "live"), 0);
}

TEST_F(PluginStateTest, AnAnonymousHandleIsNewAtEachRun) {
  const AttrMap anonymous = {{"shared_name", std::string(kAnonymousName)}};
  g_.Add("count", "Test>CountByHandle", {g_.Op("TallyHandleOp", {}, anonymous)});
  Session session(g_.get());
  EXPECT_EQ(Fetch(session, "count"), 1);
  EXPECT_EQ(Fetch(session, "count"), 1);
}

TEST_F(PluginStateTest, AHandleOfAnotherTypeIsRefused) {
  AddLexicon();
  AddVariable();
  for (const char* handle : {"lexicon", "v"}) {
    EXPECT_ERROR(g_.Run({}, {g_.Op("Test>CountByHandle", {handle})}).status(), InvalidArgument,
                 "refers to no resource of the type");
  }
  EXPECT_ERROR(g_.Run({}, {g_.Op("FirstElement", {"lexicon"})}).status(), InvalidArgument,
               "refers to no variable");
}

TEST_F(PluginStateTest, TheNameOfAVariableDoesNotLeadToIt) {
  AddVariable();
  g_.Add("count", "Test>Count", {}, {{"container", "resource:"}, {"shared_name", "v"}});
  Session session(g_.get());
  const Node& variable = *g_.get()->NodeNamed("v");
  ASSERT_OK(session.AssignVariable(variable, Vector<float>({1, 2})));
  EXPECT_EQ(Fetch(session, "count"), 1);
  EXPECT_TENSOR(ValueOf(session.ReadVariable(variable)), Vector<float>({1, 2}));
}

TEST_F(PluginStateTest, AKernelReadsAndAssignsTheVariableWhoseHandleItTakes) {
  AddVariable();
  g_.Add("set", "Test>SetVariable", {"v", g_.Placeholder("x", {2})});
  g_.Add("first", "FirstElement", {"v"});
  g_.Add("read", "ReadVariableOp", {"v"}, {{"dtype", DT_FLOAT}});
  Session session(g_.get());
  EXPECT_ERROR(session.Run({}, {"first"}).status(), FailedPrecondition, "'v'");
  for (const float value : {3, 5, 7}) {
    float fed[] = {value, 1};
    ASSERT_OK(session.Run({{"x", Tensor::Wrap({2}, fed)}}, {}, {"set"}).status());
    fed[0] = 0;
    const std::vector<Tensor> results = ValueOf(session.Run({}, {"first", "read"}));
    EXPECT_TENSOR(results[0], Scalar(value));
    EXPECT_TENSOR(results[1], Vector<float>({value, 1}));
  }
}

TEST_F(PluginStateTest, AWrongAssignmentIsRefused) {
  AddVariable();
  g_.Add("integers", "Test>SetVariable", {"v", g_.Const(Vector<int32>({1, 2}))});
  g_.Add("secret", "Test>SetVariableSecretly", {"v", g_.Const(Vector<float>({1, 2}))});
  Session session(g_.get());
  EXPECT_ERROR(session.Run({}, {}, {"integers"}).status(), InvalidArgument, "has dtype float");
  EXPECT_ERROR(session.Run({}, {}, {"secret"}).status(), Internal, "only reads variables");
}

TEST_F(PluginStateTest, FilesNeedTheSessionsPermission) {
  AddLexicon();
  g_.Add("size", "Test>FileSize", {"path"});
  const auto size_of = [this](const std::string& path, const SessionOptions& options) {
    return g_.Run({{"path", Scalar<tstring>(path)}}, {"size"}, options);
  };
  EXPECT_TENSOR(ValueOf(size_of(words_, reading_))[0], Scalar<uint64>(9));
  EXPECT_ERROR(size_of(folder_.PathOf("absent"), reading_).status(), NotFound, "absent");
  EXPECT_ERROR(size_of(words_, {}).status(), PermissionDenied, "--allow-read");
  EXPECT_ERROR(size_of(folder_.PathOf("absent"), {}).status(), PermissionDenied, "absent");

  const ScratchFolder elsewhere;
  Session session(g_.get(), reading_);
  EXPECT_ERROR(Load(session, elsewhere.Write("words.txt", "oak")), PermissionDenied,
               "may not read");
}

}  // namespace
}  // namespace graphrun::test
