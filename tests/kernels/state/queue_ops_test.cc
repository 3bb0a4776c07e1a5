#include <algorithm>
#include <numeric>
#include <thread>

#include "runtime/core/cancellation.h"
#include "tests/support/test_graph.h"

namespace graphrun::test {
namespace {

using Shapes = std::vector<PartialTensorShape>;

// A queue of one int32 component in a session of its own, with a node for each use.
class TestQueue {
 public:
  explicit TestQueue(const std::string& op = "FIFOQueueV2", AttrMap attrs = {},
                     std::chrono::seconds wait = {}) {
    const std::string version = op.ends_with("V2") ? "V2" : "";
    const AttrMap typed = {{"component_types", std::vector{DT_INT32}}};
    attrs.Set("component_types", std::vector{DT_INT32});
    if (attrs.Find("shapes") == nullptr) attrs.Set("shapes", Shapes{TensorShape()});
    g.Add("queue", op, {}, attrs);
    g.Placeholder("x", PartialTensorShape(), DT_INT32);
    g.Placeholder("n", TensorShape(), DT_INT32);
    g.Add("Dequeue", "QueueDequeue" + version, {"queue"}, typed);
    for (const std::string use : {"DequeueMany", "DequeueUpTo"}) {
      g.Add(use, StrCat("Queue", use, version), {"queue", "n"}, typed);
    }
    for (const std::string use : {"Close", "Size", "IsClosed"}) {
      g.Add(use, StrCat("Queue", use, version), {"queue"});
    }
    for (const std::string use : {"Enqueue", "EnqueueMany"}) {
      g.Add(use, StrCat("Queue", use, version), {"queue", "x"});
    }
    g.Add("Cancel", "QueueClose" + version, {"queue"}, {{"cancel_pending_enqueues", true}});
    session.emplace(g.get(), SessionOptions{.queue_wait = wait});
  }

  Status Run(const std::string& use, const Tensor& x = Scalar(0)) {
    return session->Run({{"x", x}}, {}, {use}).status();
  }

  StatusOr<Tensor> Fetch(const std::string& use, int32 n = 0, const RunOptions& options = {}) {
    TF_ASSIGN_OR_RETURN(const auto results, session->Run({{"n", Scalar(n)}}, {use}, {}, options));
    return results[0];
  }

  TestGraph g;
  std::optional<Session> session;
};

TEST(QueueTest, GivesElementsInOrderUntilItIsClosedAndEmpty) {
  for (const char* op : {"FIFOQueue", "FIFOQueueV2", "PaddingFIFOQueue", "PaddingFIFOQueueV2"}) {
    TestQueue queue(op);
    ASSERT_OK(queue.Run("EnqueueMany", Vector<int32>({1, 2, 3, 4})));
    ASSERT_OK(queue.Run("Enqueue", Scalar(5)));
    EXPECT_TENSOR(ValueOf(queue.Fetch("Dequeue")), Scalar(1));
    EXPECT_TENSOR(ValueOf(queue.Fetch("DequeueMany", 2)), Vector<int32>({2, 3}));
    EXPECT_TENSOR(ValueOf(queue.Fetch("IsClosed")), Scalar(false));
    ASSERT_OK(queue.Run("Close"));
    EXPECT_TENSOR(ValueOf(queue.Fetch("IsClosed")), Scalar(true));
    EXPECT_ERROR(queue.Run("Enqueue"), Cancelled, "is closed");
    EXPECT_ERROR(queue.Fetch("DequeueMany", 3).status(), OutOfRange, "has 2 of the 3");
    EXPECT_TENSOR(ValueOf(queue.Fetch("Size")), Scalar(2));
    EXPECT_TENSOR(ValueOf(queue.Fetch("DequeueUpTo", 3)), Vector<int32>({4, 5}));
    EXPECT_ERROR(queue.Fetch("DequeueUpTo", 3).status(), OutOfRange, "is closed");
    EXPECT_ERROR(queue.Fetch("Dequeue").status(), OutOfRange, "is closed");
  }
}

TEST(QueueTest, PadsToTheLargestElement) {
  TestQueue queue("PaddingFIFOQueueV2", {{"shapes", Shapes{PartialTensorShape({-1, 1})}}});
  ASSERT_OK(queue.Run("Enqueue", Values<int32>({1, 1}, {1})));
  ASSERT_OK(queue.Run("Enqueue", Values<int32>({2, 1}, {2, 3})));
  EXPECT_ERROR(queue.Run("Enqueue", Vector<int32>({1})), InvalidArgument, "component 0");
  EXPECT_EQ(ValueOf(queue.Fetch("DequeueMany", 0)).shape(), TensorShape({0, 0, 1}));
  EXPECT_TENSOR(ValueOf(queue.Fetch("DequeueMany", 2)), Values<int32>({2, 2, 1}, {1, 0, 2, 3}));
}

TEST(QueueTest, ShufflesAsTensorFlowDoes) {
  TestQueue queue("RandomShuffleQueueV2", {{"seed", 1}, {"seed2", 2}, {"min_after_dequeue", 2}});
  ASSERT_OK(queue.Run("EnqueueMany", Iota({6}, DT_INT32)));
  EXPECT_TENSOR(ValueOf(queue.Fetch("DequeueMany", 4)), Vector<int32>({5, 0, 2, 3}));
  EXPECT_ERROR(queue.Fetch("Dequeue").status(), FailedPrecondition, "has 2 of the 3");
  ASSERT_OK(queue.Run("Close"));
  EXPECT_TENSOR(ValueOf(queue.Fetch("DequeueUpTo", 4)), Vector<int32>({1, 4}));
}

TEST(QueueTest, ADequeueThatNobodyCanSatisfyFailsAndTakesNothing) {
  TestQueue queue;
  std::thread([&] { EXPECT_OK(queue.Run("Enqueue", Scalar(7))); }).join();
  EXPECT_ERROR(queue.Fetch("DequeueMany", 2).status(), FailedPrecondition,
               "no other thread fills it");
  EXPECT_TENSOR(ValueOf(queue.Fetch("Dequeue")), Scalar(7));
}

TEST(QueueTest, ARunEnqueuesBeforeItDequeuesEvenWhenTheQueueIsFull) {
  TestQueue queue("FIFOQueueV2", {{"capacity", 1}});
  const auto exchange = [&](int32 x) {
    return ValueOf(queue.session->Run({{"x", Scalar(x)}}, {"Dequeue"}, {"Enqueue"}))[0];
  };
  EXPECT_TENSOR(exchange(1), Scalar(1));
  ASSERT_OK(queue.Run("Enqueue", Scalar(2)));
  EXPECT_TENSOR(exchange(3), Scalar(2));
  EXPECT_TENSOR(exchange(4), Scalar(3));
}

TEST(QueueTest, OneEnqueueMayStayPendingUntilItIsCancelled) {
  TestQueue queue("FIFOQueueV2", {{"capacity", 2}});
  ASSERT_OK(queue.Run("EnqueueMany", Iota({6}, DT_INT32)));
  EXPECT_TENSOR(ValueOf(queue.Fetch("Size")), Scalar(2));
  EXPECT_ERROR(queue.Run("Enqueue"), FailedPrecondition, "no other thread takes from it");
  EXPECT_TENSOR(ValueOf(queue.Fetch("DequeueMany", 3)), Vector<int32>({0, 1, 2}));
  ASSERT_OK(queue.Run("Cancel"));
  EXPECT_TENSOR(ValueOf(queue.Fetch("DequeueUpTo", 9)), Vector<int32>({3, 4}));
}

TEST(QueueTest, ThreadsHandElementsOverThroughASmallQueue) {
  constexpr int kCount = 300;
  TestQueue queue("FIFOQueueV2", {{"capacity", 3}}, std::chrono::hours(1));
  std::thread producer([&] {
    for (int32 i = 0; i < kCount; ++i) EXPECT_OK(queue.Run("Enqueue", Scalar(i)));
    EXPECT_OK(queue.Run("Close"));
  });
  std::vector<int32> received;
  for (StatusOr<Tensor> batch; (batch = queue.Fetch("DequeueUpTo", 7)).ok();) {
    std::ranges::copy(batch->values<int32>(), std::back_inserter(received));
  }
  producer.join();
  EXPECT_TENSOR(Tensor::FromValues<int32>({std::ssize(received)}, received),
                Iota({kCount}, DT_INT32));
}

TEST(QueueTest, WaitingObeysTheTimeout) {
  TestQueue queue("FIFOQueueV2", {}, std::chrono::hours(1));
  const Cancellation soon(std::chrono::milliseconds(50));
  EXPECT_ERROR(queue.Fetch("Dequeue", 0, {.cancellation = &soon}).status(), DeadlineExceeded, "");
}

TEST(QueueTest, KeepsACopyOfAFeed) {
  TestQueue queue;
  int32 fed = 1;
  ASSERT_OK(queue.Run("Enqueue", Tensor::Wrap({}, &fed)));
  fed = 2;
  EXPECT_TENSOR(ValueOf(queue.Fetch("Dequeue")), Scalar(1));
}

TEST(QueueTest, ItsElementsAreAPartOfTheSavedState) {
  TestQueue first;
  ASSERT_OK(first.Run("EnqueueMany", Vector<int32>({1, 2})));
  ASSERT_OK(first.Run("Close"));
  TestQueue second;
  ASSERT_OK(second.session->LoadState(ValueOf(first.session->SaveState())));
  EXPECT_TENSOR(ValueOf(second.Fetch("DequeueUpTo", 3)), Vector<int32>({1, 2}));
}

TEST(QueueTest, RefusesWhatDoesNotFit) {
  EXPECT_ERROR(TestQueue("FIFOQueueV2", {{"shapes", Shapes{PartialTensorShape({-1})}}}).Run("Size"),
               InvalidArgument, "known size");
  EXPECT_ERROR(TestQueue("PaddingFIFOQueueV2", {{"shapes", Shapes()}}).Run("Size"), InvalidArgument,
               "but 0 shapes");
  EXPECT_ERROR(
      TestQueue("RandomShuffleQueueV2", {{"capacity", 2}, {"min_after_dequeue", 2}}).Run("Size"),
      InvalidArgument, "below the capacity");
  TestQueue shapeless("FIFOQueueV2", {{"shapes", Shapes()}});
  EXPECT_ERROR(shapeless.Fetch("DequeueMany", 1).status(), InvalidArgument, "that has shapes");
  EXPECT_ERROR(shapeless.Run("EnqueueMany", Scalar(1)), InvalidArgument, "first size");
  EXPECT_ERROR(TestQueue().Fetch("DequeueUpTo", -1).status(), InvalidArgument, "negative");
}

}  // namespace
}  // namespace graphrun::test
