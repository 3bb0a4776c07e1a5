// The ops of TensorFlow Decision Forests. testdata/modules/forest has trained models, with its
// results.
#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <random>
#include <set>

#include "tests/support/instruction_sets.h"
#include "tests/support/record_files.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test_graph.h"
#include "tests/support/test_tensors.h"

namespace graphrun::test {
namespace {

std::string Varint(uint64_t value) {
  return value < 0x80 ? std::string(1, static_cast<char>(value))
                      : static_cast<char>(value | 0x80) + Varint(value >> 7);
}
std::string Integer(int field, uint64_t value) { return Varint(field << 3) + Varint(value); }
std::string Real(int field, float value) {
  return Varint(field << 3 | 5) + FixedBytes(std::bit_cast<uint32_t>(value));
}
std::string Nested(int field, const std::string& bytes) {
  return Varint(field << 3 | 2) + Varint(bytes.size()) + bytes;
}

// A regression tree on two numbers and a category, with its naive evaluation.
struct NaiveTree {
  static constexpr int kCategories = 9000;

  static NaiveTree Random(std::mt19937& random, int depth) {
    const auto draw = [&random](int64_t high) {
      return static_cast<int>(RandomInt(random, 0, high));
    };
    NaiveTree tree{.value = static_cast<float>(draw(20) - 10),
                   .kind = draw(3),
                   .holds_if_missing = draw(1) == 1};
    if (depth == 0 || draw(12) == 0) return tree;
    const int highest = std::array{20, 100, 1000, kCategories - 1}[draw(3)];
    for (int i = 0; i < 30; ++i) tree.categories.insert(draw(i % 2 == 0 ? 20 : highest));
    tree.children = {Random(random, depth - 1), Random(random, depth - 1)};
    return tree;
  }

  float Predict(const float* x, int category) const {
    if (children.empty()) return value;
    const auto or_one = [](float number) { return std::isnan(number) ? 1 : number; };
    bool holds = 2 * or_one(x[0]) - or_one(x[1]) >= value;
    if (kind < 2) holds = std::isnan(x[kind]) ? holds_if_missing : x[kind] >= value;
    if (category < -1 || category >= kCategories) category = 0;
    if (kind == 2) holds = category == -1 ? holds_if_missing : categories.contains(category);
    return children[holds ? 1 : 0].Predict(x, category);
  }

  std::string Encoded() const {
    std::string test = Nested(2, Real(1, value));
    if (kind == 2) {
      std::string list;
      for (const int category : categories) list += Integer(1, category);
      test = Nested(4, list);
    } else if (kind == 3) {
      test = Nested(7, Integer(1, 0) + Integer(1, 1) + Real(2, 2) + Real(2, -1) + Real(3, value) +
                           Real(4, 1) + Real(4, 1));
    }
    const std::string node =
        children.empty()
            ? Nested(2, Real(1, value))
            : Nested(3, Integer(1, holds_if_missing ? 1 : 0) + Integer(2, kind) + Nested(3, test));
    std::string bytes = FixedBytes<uint32_t>(node.size()) + node;
    for (const NaiveTree& child : children) bytes += child.Encoded();
    return bytes;
  }

  float value;
  int kind;  // The column, or 3 for an oblique test.
  bool holds_if_missing;
  std::set<int> categories;
  std::vector<NaiveTree> children;
};

class ForestTest : public InstructionSetTest {
 protected:
  void WriteTrees(const std::vector<NaiveTree>& trees) const {
    folder_.Write("header.pb", Nested(1, "GRADIENT_BOOSTED_TREES") + Integer(2, 2) + Integer(5, 0) +
                                   Integer(5, 1) + Integer(5, 2));
    folder_.Write("data_spec.pb",
                  Nested(1, Integer(1, 1)) + Nested(1, Integer(1, 1)) +
                      Nested(1, Integer(1, 4) + Nested(6, Integer(2, NaiveTree::kCategories))));
    folder_.Write("gradient_boosted_trees_header.pb",
                  Integer(1, 1) + Integer(2, trees.size()) + Real(4, 0.5));
    std::string nodes("BS\0\0\0\0\0\0", 8);
    for (const NaiveTree& tree : trees) nodes += tree.Encoded();
    folder_.Write(kNodes, nodes);
  }

  // "load" reads the folder, and "y" predicts from "numbers" and "categories".
  Session NewSession(bool may_read = true) const {
    TestGraph graph;
    const AttrMap named = {{"model_identifier", "m"}};
    graph.Add("load", "SimpleMLLoadModelFromPath", {graph.Const(Scalar(folder_.path()))}, named);
    const std::string no_splits = graph.Const(Vector<int64>({0}));
    graph.Add(
        "y", "SimpleMLInferenceOp",
        {graph.Placeholder("numbers", PartialTensorShape()), graph.Const(Tensor(DT_FLOAT, {0, 0})),
         graph.Placeholder("categories", PartialTensorShape(), DT_INT32),
         graph.Const(Tensor(DT_INT32, {0})), no_splits, no_splits},
        {{"model_identifier", "m"}, {"dense_output_dim", 1}});
    return Session(graph.get(),
                   {.threads = 2, .files = {.readable = {may_read ? folder_.path() : "/nowhere"}}});
  }

  Status Load() const { return NewSession().Run({}, {}, {"load"}).status(); }

  static constexpr char kNodes[] = "nodes-00000-of-00001";
  const Feeds one_row_ = {{"numbers", Values<float>({1, 2}, {1, 2})},
                          {"categories", Values<int32>({1, 1}, {3})}};
  ScratchFolder folder_;
  std::mt19937 random_{1};
};

TEST_P(ForestTest, AgreesWithItsNaiveTwinInBatchesOfAnySize) {
  std::vector<NaiveTree> trees;
  for (const int depth : {0, 1, 3, 5, 5, 6, 7, 11, 11, 2})
    trees.push_back(NaiveTree::Random(random_, depth));
  WriteTrees(trees);
  Session session = NewSession();
  ASSERT_TRUE(IsOk(session.Run({}, {}, {"load"}).status()));
  for (const int64_t rows : {0, 1, 17, 64, 1000}) {
    Tensor numbers(DT_FLOAT, {rows, 2});
    Tensor categories(DT_INT32, {rows, 1});
    Tensor want(DT_FLOAT, {rows, 1});
    for (float& x : numbers.values<float>())
      x = RandomInt(random_, 0, 5) == 0 ? NAN : static_cast<float>(RandomInt(random_, -11, 11));
    for (int64_t row = 0; row < rows; ++row) {
      const int32 category = categories.data<int32>()[row] =
          static_cast<int32>(RandomInt(random_, -2, row % 3 == 0 ? 10'000 : 100));
      float& sum = want.data<float>()[row] = 0.5;
      for (const NaiveTree& tree : trees)
        sum += tree.Predict(numbers.data<float>() + 2 * row, category);
    }
    EXPECT_TRUE(TensorsMatch(
        ValueOf(session.Run({{"numbers", numbers}, {"categories", categories}}, {"y"}))[0], want,
        0));
  }
}

TEST_P(ForestTest, ItsStateGoesToASessionThatCannotReadItsFiles) {
  WriteTrees({NaiveTree::Random(random_, 4)});
  Session first = NewSession();
  Session second = NewSession(/*may_read=*/false);
  EXPECT_ERROR(first.Run(one_row_, {"y"}).status(), FailedPrecondition, "not loaded");
  ASSERT_TRUE(IsOk(first.Run({}, {}, {"load"}).status()));
  ASSERT_TRUE(IsOk(second.LoadState(ValueOf(first.SaveState()))));
  EXPECT_TENSOR(ValueOf(second.Run(one_row_, {"y"}))[0], ValueOf(first.Run(one_row_, {"y"}))[0]);
  EXPECT_ERROR(second.Run({}, {}, {"load"}).status(), PermissionDenied, "header.pb");
  EXPECT_ERROR(first.Run({{"numbers", Iota({1, 3})}, one_row_[1]}, {"y"}).status(), InvalidArgument,
               "numerical_features has the shape [1,3], but the forest takes [1,2]");
}

TEST_P(ForestTest, NamesWhatIsWrongWithItsFiles) {
  const NaiveTree leaf{.value = 1};
  WriteTrees({{.kind = 5, .children = {leaf, leaf}}});
  EXPECT_ERROR(Load(), InvalidArgument, "tests column 5");
  WriteTrees({{.children = {leaf}}});
  EXPECT_ERROR(Load(), DataLoss, "end within a tree");
  WriteTrees({leaf, leaf});
  const std::string nodes = ReadFile(folder_.PathOf(kNodes));
  folder_.Write(kNodes, nodes.substr(0, nodes.size() - 1));
  EXPECT_ERROR(Load(), DataLoss, "cut off");
  folder_.Write(kNodes, nodes.substr(0, nodes.size() - leaf.Encoded().size()));
  EXPECT_ERROR(Load(), DataLoss, "1 of its 2 trees");
  folder_.Write("header.pb", Nested(1, "MULTITASKER") + Integer(2, 2));
  EXPECT_ERROR(Load(), Unimplemented, "'MULTITASKER'");
}

ON_EACH_INSTRUCTION_SET(ForestTest);

}  // namespace
}  // namespace graphrun::test
