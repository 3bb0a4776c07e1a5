// How the library behaves in the process of its host.
#include <malloc.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <stdexcept>

#include "graphrun.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test_graph.h"

namespace graphrun::test {
namespace {

Model Digits() { return ValueOf(LoadModel(SourcePath("examples/digits/model.pb"))); }

Tensor ReadDigits(Session& session, int count) {
  std::mt19937 random(5);
  const Tensor drawings = RandomTensor(random, {count, 12, 12});
  return ValueOf(session.Run({{"drawing", drawings}}, {"probabilities"})).at(0);
}

int64_t EntriesOf(const char* folder) {
  return std::distance(std::filesystem::directory_iterator(folder), {});
}

TEST(Process, AChildOfForkRunsOnThreadsOfItsOwn) {
  Session session = ValueOf(CreateSession(Digits(), {.threads = 3}));
  const Tensor want = ReadDigits(session, 64);
  const pid_t child = fork();
  if (child == 0) {
    alarm(1200);  // So that a child that hangs does not outlive the test.
    Session fresh = ValueOf(CreateSession(Digits(), {.threads = 3}));
    const bool is_right =
        TensorsMatch(ReadDigits(session, 64), want) && TensorsMatch(ReadDigits(fresh, 64), want);
    _exit(is_right && EntriesOf("/proc/self/task") > 1 ? 0 : 1);
  }
  EXPECT_TENSOR(ReadDigits(session, 64), want);
  int status = -1;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
}

TEST(Process, LoadingRunningAndDeletingLeavesNothingBehind) {
  const auto cycle = [] {
    Session digits = ValueOf(CreateSession(Digits(), {.threads = 2}));
    ReadDigits(digits, 8);
    EXPECT_FALSE(digits.Run({}, {"probabilities"}).ok());
    const std::string saved = SourcePath("testdata/graphs/tf2.22/saved_model/saved_model");
    EXPECT_OK(CreateSession(ValueOf(LoadModel(saved))).status());
  };
  const auto heap_bytes = [] {
    return static_cast<int64_t>(mallinfo2().uordblks + mallinfo2().hblkhd);
  };
  const auto mappings = [] { return std::ranges::count(ReadFile("/proc/self/maps"), '\n'); };
  for (int i = 0; i < 30; ++i) cycle();  // Op specs, oneDNN's code and malloc's caches fill once.
  const int64_t maps = mappings();
  const int64_t files = EntriesOf("/proc/self/fd");
  const int64_t bytes = heap_bytes();
  constexpr int kCycles = 200;
  for (int i = 0; i < kCycles; ++i) cycle();
  // What malloc caches counts as in use, and varies by some kilobytes.
  EXPECT_LT((heap_bytes() - bytes) / kCycles, 100);
  EXPECT_EQ(EntriesOf("/proc/self/fd"), files);
  EXPECT_LT(mappings() - maps, kCycles / 10);
}

constexpr char kNoisyGraph[] = R"(
  node { name: 'text' op: 'Placeholder' attr { key: 'dtype' value { type: DT_STRING } }
         attr { key: 'invented' value { i: 1 } } }
  node { name: 'print' op: 'PrintV2' input: 'text' })";

TEST(Process, WarningsAndPrintNodesGoToTheirCallbacks) {
  const ScratchFolder folder;
  const std::string path = folder.Write("m", kNoisyGraph);
  std::string warned;
  std::string printed;
  ::testing::internal::CaptureStdout();
  ::testing::internal::CaptureStderr();
  EXPECT_OK(LoadModel(path).status());
  EXPECT_FALSE(LoadModel(folder.Write("bad", "node { nmae: 1 }")).ok());
  const Model model =
      ValueOf(LoadModel(path, {.import = {.warn = [&](const auto& text) { warned += text; }}}));
  Session session =
      ValueOf(CreateSession(model, {.print = [&](const auto& text) { printed += text; }}));
  EXPECT_OK(session.Run({{"text", Scalar<tstring>("hello")}}, {}, {"print"}).status());
  EXPECT_EQ(::testing::internal::GetCapturedStderr() + ::testing::internal::GetCapturedStdout(),
            "");
  EXPECT_NE(warned.find("invented"), std::string::npos);
  EXPECT_EQ(printed, "hello\n");
}

TEST(Process, AnExceptionFromACallbackComesBackAsAStatus) {
  const ScratchFolder folder;
  const std::string path = folder.Write("m", kNoisyGraph);
  const auto complain = [](const std::string& /*text*/) { throw std::runtime_error("not now"); };
  EXPECT_ERROR(LoadModel(path, {.import = {.warn = complain}}).status(), Internal, "not now");
  Session session = ValueOf(CreateSession(ValueOf(LoadModel(path)), {.print = complain}));
  EXPECT_ERROR(session.Run({{"text", Scalar<tstring>("")}}, {}, {"print"}).status(), Internal,
               "not now");
}

}  // namespace
}  // namespace graphrun::test
