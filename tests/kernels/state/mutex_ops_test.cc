#include <future>
#include <latch>
#include <thread>

#include "runtime/core/cancellation.h"
#include "runtime/core/opaque_types.h"
#include "runtime/executor/step_observer.h"
#include "runtime/registry/step_context.h"
#include "tests/support/test_graph.h"

namespace graphrun::test {
namespace {

// A counter, and sections that raise it in several steps.
class MutexTest : public ::testing::Test {
 protected:
  MutexTest() {
    g_.Add("a", "MutexV2", {});
    g_.Add("b", "MutexV2", {});
    g_.Add("count", "VarHandleOp", {},
           {{"dtype", DT_INT32}, {"shape", PartialTensorShape(Dims{})}});
    g_.Add("reset", "AssignVariableOp", {"count", g_.Const(Scalar(0))});
    Read("read", {});
  }

  std::string Read(const std::string& name, std::vector<std::string> after) {
    after.insert(after.begin(), "count");
    return g_.Add(name, "ReadVariableOp", after, {{"dtype", DT_INT32}});
  }

  std::string Raise(const std::string& lock) {
    const std::string sum = g_.Op("AddV2", {Read("", {"^" + lock}), g_.Const(Scalar(1))});
    return g_.Op("AssignVariableOp", {"count", sum});
  }

  std::string End(const std::string& lock, const std::string& last) {
    return g_.Op("ConsumeMutexLock", {lock, "^" + last});
  }

  std::string Section(const std::string& mutex) {
    const std::string lock = g_.Op("MutexLock", {mutex});
    return End(lock, Raise(lock));
  }

  std::string Nested(const std::string& outer, const std::string& inner) {
    const std::string first = g_.Op("MutexLock", {outer});
    const std::string second = g_.Op("MutexLock", {inner, "^" + first});
    return End(first, End(second, Raise(second)));
  }

  void Start() {
    session_.emplace(g_.get());
    ASSERT_OK(Do({"reset"}));
  }

  Status Do(const std::vector<std::string>& targets, const RunOptions& options = {}) {
    return session_->Run({}, {}, targets, options).status();
  }

  Tensor Count() { return ValueOf(session_->Run({}, {"read"}))[0]; }

  TestGraph g_;
  std::optional<Session> session_;
};

// Does something before the first lock of a run but `skipped`.
class BeforeLock final : public StepObserver {
 public:
  BeforeLock(int skipped, std::function<void()> action)
      : skipped_(skipped), action_(std::move(action)) {}

  void Begin(StepContext& step) override {
    if (step.op_kernel().type_string() == "MutexLock" && skipped_-- == 0) action_();
  }
  Status End(StepContext& /*step*/) override { return OkStatus(); }

 private:
  int skipped_;
  std::function<void()> action_;
};

TEST_F(MutexTest, ConcurrentRunsLoseNoUpdate) {
  const std::string section = Section("a");
  Start();
  std::vector<std::jthread> threads;
  for (int i = 0; i < 4; ++i) {
    threads.emplace_back([&] {
      for (int run = 0; run < 500; ++run) EXPECT_OK(Do({section}));
    });
  }
  threads.clear();
  EXPECT_TENSOR(Count(), Scalar(2000));
}

TEST_F(MutexTest, TheSectionsOfOneRunFollowEachOther) {
  const std::vector<std::string> sections = {Section("a"), Nested("a", "b"), Nested("b", "a"),
                                             Section("a")};
  Start();
  EXPECT_OK(Do(sections));
  EXPECT_TENSOR(Count(), Scalar(4));
}

TEST_F(MutexTest, ASectionReadsWhatWasWrittenWhileItWaited) {
  const std::string writer = Section("a");
  const std::string value = Read("", {"^" + g_.Op("MutexLock", {"a"})});
  const std::string negated = g_.Op("Neg", {value});
  Start();
  BeforeLock write(0, [&] { EXPECT_OK(Do({writer})); });
  EXPECT_TENSOR(ValueOf(session_->Run({}, {negated}, {}, {.observer = &write}))[0], Scalar(-1));
}

TEST_F(MutexTest, ARunThatFailsLetsGo) {
  const std::string section = Section("a");
  const std::string within_itself = Nested("a", "a");
  Start();
  EXPECT_ERROR(Do({within_itself}), FailedPrecondition, "holds it already");
  EXPECT_OK(Do({section}));
}

TEST_F(MutexTest, WaitingObeysTheTimeout) {
  const std::string section = Section("a");
  const std::string lock = g_.Op("MutexLock", {"a"});
  Start();
  std::vector<Tensor> held = ValueOf(session_->Run({}, {lock}));
  const auto from_another_thread = [&] {
    const Cancellation timeout(std::chrono::milliseconds(30));
    return Do({section}, {.cancellation = &timeout});
  };
  EXPECT_ERROR(std::async(std::launch::async, from_another_thread).get(), DeadlineExceeded, "");
  held.clear();
  EXPECT_OK(Do({section}));
}

TEST_F(MutexTest, OfTwoRunsThatWaitForEachOtherOneFails) {
  const std::string forward = Nested("a", "b");
  const std::string backward = Nested("b", "a");
  Start();
  std::latch both_hold_one(2);
  const auto run = [&](const std::string& target) {
    BeforeLock meet(1, [&] { both_hold_one.arrive_and_wait(); });
    return Do({target}, {.observer = &meet});
  };
  std::future<Status> other = std::async(std::launch::async, run, backward);
  Status status = run(forward);
  status.Update(other.get());
  EXPECT_ERROR(status, Aborted, "same order");
  EXPECT_TENSOR(Count(), Scalar(1));
}

TEST(ConsumeMutexLockTest, TakesOnlyLocks) {
  const Tensor lock = RunOp("MutexLock", {RunOp("MutexV2", {})});
  EXPECT_OK(OpStatus("ConsumeMutexLock", {lock}));
  EXPECT_ERROR(OpStatus("ConsumeMutexLock", {Scalar(Variant())}), InvalidArgument,
               "lock of a mutex");
}

}  // namespace
}  // namespace graphrun::test
