// The models that the text and forest modules read.
#include <cmath>
#include <filesystem>

#include "absl/strings/str_split.h"
#include "tests/fuzz/bytes.h"
#include "tests/fuzz/target.h"
#include "tests/support/module_models.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test_graph.h"
#include "tests/support/test_tensors.h"

namespace graphrun::fuzz {
namespace {

// The first byte of an input says which of these the rest is.
enum TokenizerKind {
  kWordpieces,
  kNormalizer,
  kEncoder,
  kDecoder,
  kSentencePiece,
  kTokenizerKinds
};

// Returns the names to fetch.
std::vector<std::string> AddTokenizer(int kind, std::string_view model, test::TestGraph& graph) {
  const std::string text =
      graph.Const(test::Vector<tstring>({"The quick ## unaffable ﬁ,e\u0301  été。", "", "##",
                                         "tokens", tstring("a\0\xff\xe4\xb8 😀", 10)}));
  const std::string ids = graph.Const(test::Vector<int32>({5, 0, 1, 40}));
  const std::string splits = graph.Const(test::Vector<int64>({0, 3, 4}));
  const std::string yes = graph.Const(test::Scalar(true));
  const std::string alpha = graph.Const(test::Scalar(0.5F));
  const std::string best = graph.Const(test::Vector<int32>({0, 0, -1, 3, 1}));
  if (kind == kSentencePiece) {
    const std::string handle = graph.Op("SentencepieceOp", {}, {{"model", std::string(model)}});
    return {
        graph.Op("SentencepieceTokenizeWithOffsetsOp", {handle, text, best, alpha, yes, yes, yes}),
        graph.Op("SentencepieceDetokenizeOp", {handle, ids, splits, yes, yes, yes}),
        graph.Op("SentencepieceStringToIdOp", {handle, text})};
  }
  const std::string bytes = graph.Const(test::TensorOfBytes(model));
  if (kind == kNormalizer)
    return {graph.Op("FastBertNormalize", {text, bytes}, {{"get_offsets", true}})};
  if (kind == kDecoder)
    return {graph.Op("TFText>FastSentencepieceDetokenize", {bytes, ids, splits})};
  if (kind == kEncoder)
    return {
        graph.Op("TFText>FastSentencepieceTokenize", {bytes, text, best, alpha, yes, yes, yes})};
  return {graph.Op("FastWordpieceTokenizeWithOffsets", {text, bytes}),
          graph.Op("TFText>FastWordpieceDetokenize", {ids, splits, bytes})};
}

// It counts as accepted if the first op runs.
Status RunTokenizer(std::string_view input) {
  if (input.empty()) return errors::InvalidArgument("it is empty");
  test::TestGraph graph;
  const auto fetches =
      AddTokenizer(static_cast<uint8_t>(input[0]) % kTokenizerKinds, input.substr(1), graph);
  Session session(graph.get(), {.threads = 1, .optimize = false});
  std::vector<Status> results;
  for (const std::string& fetch : fetches)
    results.push_back(Checked(session.Run({}, {fetch}).status()));
  return results.front();
}

std::vector<std::string> TokenizerSeeds() {
  const auto seed = [](TokenizerKind kind, const char* name, const char* op = "") {
    return static_cast<char>(kind) + test::TokenizerModelOf(name, op);
  };
  return {seed(kWordpieces, "fast_words"),
          seed(kWordpieces, "fast_wordpiece"),
          seed(kNormalizer, "fast_normalizer"),
          seed(kEncoder, "fast_sentencepiece", "TFText>FastSentencepieceTokenize"),
          seed(kDecoder, "fast_sentencepiece", "TFText>FastSentencepieceDetokenize"),
          seed(kSentencePiece, "unigram"),
          seed(kSentencePiece, "bpe")};
}

std::string MutateTokenizer(std::string_view input, Dice& dice) {
  if (input.empty() || input[0] != kSentencePiece) return MutateBytes(input, dice);
  return input[0] + MutateMessage(input.substr(1), dice);
}

// An input is the contents of these, with this between them. The kind's own header has two names.
constexpr const char* kForestFiles[] = {"data_spec.pb", "header.pb", "nodes-00000-of-00001",
                                        "gradient_boosted_trees_header.pb",
                                        "random_forest_header.pb"};
constexpr char kBetweenFiles[] = "\n<next file>\n";

// Tries the features of each seed, in more rows than one block has.
void PredictWithAnyFeatures(test::TestGraph& graph, const std::string& handle,
                            std::vector<std::string>& fetches) {
  constexpr int64_t kRows = 70;
  std::mt19937 random(1);
  const auto floats = [&](int64_t width) {
    Tensor values = test::RandomTensor(random, {kRows, width});
    if (width > 0) *values.data<float>() = NAN;
    return graph.Const(values);
  };
  const std::string items = graph.Const(test::Iota({kRows}, DT_INT32));
  const std::string splits = graph.Const(test::Iota({kRows + 1}, DT_INT64));
  for (const int64_t others : {0, 1}) {
    const std::vector<std::string> inputs = {floats(others == 0 ? 1 : 6),
                                             floats(others),
                                             graph.Const(test::Iota({kRows, others}, DT_INT32)),
                                             items,
                                             splits,
                                             splits,
                                             handle};
    fetches.push_back(graph.Op("SimpleMLInferenceLeafIndexOpWithHandle", inputs));
    for (const int width : {1, 2, 3})
      fetches.push_back(
          graph.Op("SimpleMLInferenceOpWithHandle", inputs, {{"dense_output_dim", width}}));
  }
}

Status RunForest(std::string_view input) {
  static const test::ScratchFolder folder;
  std::vector<std::string> contents = absl::StrSplit(std::string(input), kBetweenFiles);
  contents.resize(std::size(kForestFiles));
  contents[4] = contents[3];
  for (size_t i = 0; i < contents.size(); ++i) {
    std::filesystem::remove(
        folder.PathOf(kForestFiles[i]));  // To overwrite would wait for the disk.
    folder.Write(kForestFiles[i], contents[i]);
  }

  test::TestGraph graph;
  const std::string handle = graph.Op("SimpleMLCreateModelResource", {});
  graph.Add("load", "SimpleMLLoadModelFromPathWithHandle",
            {handle, graph.Const(test::Scalar(folder.path()))});
  Session session(graph.get(),
                  {.threads = 1, .optimize = false, .files = {.readable = {folder.path()}}});
  TF_RETURN_IF_ERROR(Checked(session.Run({}, {}, {"load"}).status()));
  test::TestGraph calls;
  std::vector<std::string> fetches;
  PredictWithAnyFeatures(calls, calls.Add(handle, "SimpleMLCreateModelResource", {}), fetches);
  session = session.WithGraph(calls.get());
  for (const std::string& fetch : fetches) Succeeds(session.Run({}, {fetch}));
  return OkStatus();
}

std::vector<std::string> ForestSeeds() {
  std::vector<std::string> seeds;
  for (const char* name : {"boosted_bins", "boosted_classes", "boosted_missing", "boosted_oblique",
                           "keras_sets", "random_shares", "random_votes"}) {
    std::map<std::string, std::string> files = test::ForestFilesOf(name);
    seeds.push_back(
        StrJoin(std::array{files[kForestFiles[0]], files[kForestFiles[1]], files[kForestFiles[2]],
                           files[kForestFiles[3]] + files[kForestFiles[4]]},
                kBetweenFiles));
  }
  return seeds;
}

}  // namespace

const Target kTokenizerTarget = {"tokenizers", RunTokenizer, TokenizerSeeds, MutateTokenizer};
const Target kForestTarget = {"forests", RunForest, ForestSeeds};

}  // namespace graphrun::fuzz
