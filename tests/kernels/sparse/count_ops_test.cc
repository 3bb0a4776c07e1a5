#include <cmath>

#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

// The rows [1, 1, 5], [] and [2], with their weights.
class CountOpsTest : public ::testing::Test {
 protected:
  const Tensor values_ = Vector({1, 1, 5, 2});
  const Tensor splits_ = Vector<int64>({0, 3, 3, 4});
  const Tensor indices_ = Values<int64>({4, 2}, {0, 0, 0, 1, 0, 2, 2, 0});
  const Tensor shape_ = Vector<int64>({3, 3});
  const Tensor weights_ = Vector<float>({0.5, 2, 4, 8});
  const Tensor no_weights_ = Vector<float>({});
};

TEST_F(CountOpsTest, BincountsCountEachRowAndDropWhatIsBeyondTheBins) {
  const auto expect = [&](const Tensor& weights, bool is_binary, float ones, float twos) {
    const AttrMap attrs = {{"binary_output", is_binary}};
    const Tensor want = Values<float>({3, 3}, {0, ones, 0, 0, 0, 0, 0, 0, twos});
    EXPECT_TENSOR(RunOp("RaggedBincount", {splits_, values_, Scalar(3), weights}, attrs), want);
    EXPECT_TENSOR(RunOp("SparseBincount", {indices_, values_, shape_, Scalar(3), weights}, attrs),
                  want);
  };
  expect(no_weights_, false, 2, 1);
  expect(weights_, false, 2.5, 8);
  expect(weights_, true, 1, 1);
  EXPECT_TENSOR(RunOp("SparseBincount", {Iota({4, 1}, DT_INT64), values_, Vector<int64>({4}),
                                         Scalar(3), no_weights_}),
                Vector<float>({0, 2, 1}));
}

TEST_F(CountOpsTest, OnlyTheRowsOfASparseTensorMayHoldNegativeValues) {
  const Tensor values = Vector({0, -1, 0, -3});
  EXPECT_TENSOR(RunOp("SparseBincount", {indices_, values, shape_, Scalar(1), no_weights_}),
                Values<float>({3, 1}, {2, 0, 0}));
  EXPECT_ERROR(OpStatus("SparseBincount", {Iota({4, 1}, DT_INT64), values, Vector<int64>({4}),
                                           Scalar(1), no_weights_}),
               InvalidArgument, "negative, found -1");
  EXPECT_ERROR(OpStatus("RaggedBincount", {splits_, values, Scalar(1), no_weights_}),
               InvalidArgument, "negative, found -1");
}

TEST_F(CountOpsTest, SparseOutputsHaveAnEntryForEachValueOfEachRow) {
  const AttrMap attrs = {{"binary_output", false}};
  for (const auto& outputs :
       {RunOpOutputs("RaggedCountSparseOutput", {splits_, values_, weights_}, attrs),
        RunOpOutputs("SparseCountSparseOutput", {indices_, values_, shape_, weights_}, attrs)}) {
    EXPECT_TENSOR(outputs[0], Values<int64>({3, 2}, {0, 1, 0, 5, 2, 2}));
    EXPECT_TENSOR(outputs[1], Vector<float>({2.5, 4, 8}));
    EXPECT_TENSOR(outputs[2], Vector<int64>({3, 6}));
  }
}

TEST_F(CountOpsTest, MaxlengthCutsTheOutputAndMinlengthWidensIt) {
  auto outputs = RunOpOutputs("DenseCountSparseOutput", {values_, no_weights_},
                              {{"binary_output", false}, {"maxlength", 4}, {"minlength", 9}});
  EXPECT_TENSOR(outputs[0], Values<int64>({2, 1}, {1, 2}));
  EXPECT_TENSOR(outputs[1], Vector<float>({2, 1}));
  EXPECT_TENSOR(outputs[2], Vector<int64>({4}));
  outputs = RunOpOutputs("DenseCountSparseOutput", {values_.Reshaped({2, 2}), no_weights_},
                         {{"binary_output", true}, {"minlength", 9}});
  EXPECT_TENSOR(outputs[0], Values<int64>({3, 2}, {0, 1, 1, 2, 1, 5}));
  EXPECT_TENSOR(outputs[1], Vector<float>({1, 1, 1}));
  EXPECT_TENSOR(outputs[2], Vector<int64>({2, 9}));
}

TEST_F(CountOpsTest, RejectsBadInput) {
  const AttrMap attrs = {{"binary_output", false}};
  EXPECT_ERROR(OpStatus("RaggedBincount", {Vector<int64>({0, 5, 4}), values_, Scalar(3), weights_}),
               InvalidArgument, "must not decrease");
  EXPECT_ERROR(OpStatus("RaggedBincount", {splits_, values_, Scalar(3), Iota({3})}),
               InvalidArgument, "weights");
  EXPECT_ERROR(
      OpStatus("SparseBincount", {indices_, values_, Vector<int64>({2, 3}), Scalar(3), weights_}),
      InvalidArgument, "out of bounds");
  EXPECT_ERROR(OpStatus("DenseCountSparseOutput", {Scalar(1), no_weights_}, attrs), InvalidArgument,
               "rank 1 or 2");
  EXPECT_ERROR(OpStatus("DenseCountSparseOutput", {Iota({0, 2}, DT_INT32), no_weights_}, attrs),
               InvalidArgument, "at least one row");
  EXPECT_FALSE(
      OpStatus("DenseCountSparseOutput", {Vector<int64>({INT64_MAX}), no_weights_}, attrs).ok());
}

// The three parts of a sparse tensor for each of two lists of words, with a symbol for each letter.
std::vector<Tensor> SpelledOut(const std::vector<std::string>& hypotheses,
                               const std::vector<std::string>& truths, DataType dtype = DT_INT32) {
  std::vector<Tensor> parts;
  for (const auto* words : {&hypotheses, &truths}) {
    std::vector<double> indices;
    std::vector<double> letters;
    int64_t longest = 0;
    for (int row = 0; row < std::ssize(*words); ++row) {
      int column = 0;
      for (const char letter : (*words)[row]) {
        indices.push_back(row);
        indices.push_back(column++);
        letters.push_back(letter);
      }
      longest = std::max<int64_t>(longest, column);
    }
    parts.push_back(Numbers(DT_INT64, {std::ssize(letters), 2}, indices));
    parts.push_back(Numbers(dtype, {std::ssize(letters)}, letters));
    parts.push_back(Vector<int64>({std::ssize(*words), longest}));
  }
  return parts;
}

TEST(EditDistanceTest, CountsEditsAndDividesByTheLengthOfTheTruth) {
  for (const DataType dtype : {DT_INT32, DT_UINT8, DT_HALF, DT_COMPLEX64}) {
    const auto inputs =
        SpelledOut({"kitten", "ab", "", ""}, {"sitting", "", "abc", "", "z"}, dtype);
    EXPECT_TENSOR(RunOp("EditDistance", inputs, {{"normalize", false}}),
                  Vector<float>({3, 2, 3, 0, 1}));
    EXPECT_TENSOR(RunOp("EditDistance", inputs), Vector<float>({3.0F / 7, INFINITY, 1, 0, 1}));
  }
}

TEST(EditDistanceTest, ComparesStringsAlongTheLastOfThreeAxes) {
  const Tensor indices = Values<int64>({2, 3}, {0, 1, 0, 0, 1, 1});
  EXPECT_TENSOR(
      RunOp("EditDistance", {indices, Vector<tstring>({"a", "cat"}), Vector<int64>({1, 2, 2}),
                             indices, Vector<tstring>({"the", "cat"}), Vector<int64>({2, 2, 2})}),
      Values<float>({2, 2}, {0, 0.5, 0, 0}));
}

TEST(EditDistanceTest, RejectsBadIndices) {
  auto inputs = SpelledOut({"a", "b"}, {"a", "b"});
  inputs[0] = Values<int64>({2, 2}, {1, 0, 0, 0});
  EXPECT_ERROR(OpStatus("EditDistance", inputs), InvalidArgument, "row-major order");
  inputs[0] = Values<int64>({2, 2}, {0, 0, 2, 0});
  EXPECT_ERROR(OpStatus("EditDistance", inputs), InvalidArgument, "outside");
  inputs[0] = Values<int64>({2, 1}, {0, 1});
  inputs[2] = Vector<int64>({2});
  EXPECT_ERROR(OpStatus("EditDistance", inputs), InvalidArgument, "hypothesis has rank 1");
}

}  // namespace
}  // namespace graphrun::test
