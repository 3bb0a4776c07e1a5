#include <map>

#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

using LabelValues = std::map<char, int64_t>;

TensorShape ShapeOf(const std::string& term, const LabelValues& sizes) {
  TensorShape shape;
  for (const char label : term) shape.AddDim(sizes.at(label));
  return shape;
}

// The last term is the output's. It tries every value of every label.
Tensor NaiveEinsum(const std::vector<std::string>& terms, const std::vector<Tensor>& inputs,
                   const LabelValues& sizes) {
  Tensor output(DT_FLOAT, ShapeOf(terms.back(), sizes));
  std::ranges::fill(output.values<float>(), 0);
  int64_t combinations = 1;
  for (const auto& [label, size] : sizes) combinations *= size;
  for (int64_t combination = 0; combination < combinations; ++combination) {
    LabelValues index;
    int64_t rest = combination;
    for (const auto& [label, size] : sizes) index[label] = std::exchange(rest, rest / size) % size;
    const auto position = [&](const std::string& term) {
      int64_t result = 0;
      for (const char label : term) result = result * sizes.at(label) + index[label];
      return result;
    };
    float product = 1;
    for (size_t i = 0; i < inputs.size(); ++i)
      product *= inputs[i].data<float>()[position(terms[i])];
    output.data<float>()[position(terms.back())] += product;
  }
  return output;
}

TEST(EinsumTest, MatchesNaiveSumsOnRandomEquations) {
  std::mt19937 random(1);
  const auto random_term = [&](const std::string& labels) {
    std::string term(labels.empty() ? 0 : RandomInt(random, 0, 4), ' ');
    for (char& label : term) label = labels[RandomInt(random, 0, std::ssize(labels) - 1)];
    return term;
  };
  for (int round = 0; round < 300; ++round) {
    std::vector<std::string> terms(RandomInt(random, 1, 2));
    for (std::string& term : terms) term = random_term("abcde");
    LabelValues sizes;
    for (const char label : StrJoin(terms, ""))
      sizes[label] = RandomInt(random, round % 10 == 0 ? 0 : 1, 3);
    std::vector<Tensor> inputs;
    for (const std::string& term : terms)
      inputs.push_back(RandomTensor(random, ShapeOf(term, sizes)));
    std::string equation = StrJoin(terms, ",") + "->";
    terms.push_back(random_term(StrJoin(terms, "")));
    equation += terms.back();
    EXPECT_TENSOR(RunOp("Einsum", inputs, {{"equation", equation}}),
                  NaiveEinsum(terms, inputs, sizes))
        << equation;
  }
}

TEST(EinsumTest, EllipsesBroadcast) {
  const std::vector inputs = {Iota({2, 1, 2, 3}), Iota({4, 3, 2})};
  EXPECT_TENSOR(RunOp("Einsum", inputs, {{"equation", "...ij,...jk->...ik"}}),
                RunOp("BatchMatMulV2", inputs));
}

TEST(EinsumTest, RejectsEquationsThatDoNotFit) {
  for (const auto& [equation, message] : {std::pair{"ij", "no '->'"},
                                          {"ij,j->i", "1 inputs"},
                                          {"i->i", "1 labels"},
                                          {"ii->i", "sizes 2 and 3"},
                                          {"ij->k", "no input has"},
                                          {"...i->i", "no '...'"},
                                          {"i..j->i", "misplaced"}}) {
    EXPECT_ERROR(OpStatus("Einsum", {Iota({2, 3})}, {{"equation", equation}}), InvalidArgument,
                 message);
  }
}

}  // namespace
}  // namespace graphrun::test
