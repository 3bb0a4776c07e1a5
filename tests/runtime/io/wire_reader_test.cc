#include "runtime/io/wire_reader.h"

#include "runtime/graph/export.h"
#include "runtime/io/binary_model_parser.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test_graph.h"

namespace graphrun::test {
namespace {

// The graph and the sizes of what was left out of it; none if it is malformed.
std::optional<std::string> Outline(const InputFile& file) {
  WireReader reader(file);
  LargeContents large;
  ScratchArena arena;
  EncodedNodes nodes(arena.get());
  proto::GraphDef& graph = *arena.New<proto::GraphDef>();
  const bool is_sound = BinaryModelParser(&reader, &nodes, &large).Parse(reader.whole(), &graph);
  EXPECT_OK(reader.status());
  if (!is_sound) return std::nullopt;
  nodes.FillLists();
  size_t left_out = 0;
  for (const auto& [tensor, extent] : large) left_out += ValueOf(file.Read(extent)).size();
  return StrCat(graph.SerializeAsString(), left_out);
}

TEST(WireReader, ADamagedGraphIsTheSameOnDiskAsInMemory) {
  std::mt19937 random(4);
  TestGraph g;
  for (int i = 0; i < 400; ++i) g.Const(Iota({i % 40 == 0 ? RandomInt(random, 500, 6000) : 3}));
  const std::string intact = ValueOf(ExportGraph(*g.get()));
  const ScratchFolder folder;
  int refused = 0;
  for (int trial = 0; trial < 200; ++trial) {
    std::string bytes = intact;
    if (trial % 10 == 9) bytes.resize(RandomInt(random, 0, std::ssize(bytes)));
    for (int i = 0; i < trial % 10 && !bytes.empty(); ++i) {
      bytes[RandomInt(random, 0, std::ssize(bytes) - 1)] = static_cast<char>(random());
    }
    const auto want = Outline(InputFile(bytes));
    EXPECT_TRUE(Outline(*ValueOf(InputFile::Open(folder.Write("m", bytes)))) == want) << trial;
    refused += want ? 0 : 1;
  }
  EXPECT_GT(refused, 20);
  EXPECT_LT(refused, 180);
}

}  // namespace
}  // namespace graphrun::test
