#include "runtime/io/encoded_nodes.h"

#include "runtime/core/text_proto.h"
#include "tests/support/test_graph.h"

namespace graphrun::test {
namespace {

std::string EncodedNodeOf(const std::string& text) {
  proto::NodeDef node;
  EXPECT_FALSE(ParseTextProto(text, &node));
  return node.SerializeAsString();
}

TEST(EncodedNodes, TakeAndReadWhatProtobufDoes) {
  const std::string intact = EncodedNodeOf(StrCat(
      "name: 'n' op: 'Op' input: 'a' input: '", std::string(130, 'b'), "' device: 'cpu' ",
      "attr { key: 'T' value { type: DT_FLOAT } } attr { key: 'k' value { list { i: 1 } } }"));
  const std::string origin = EncodedNodeOf("experimental_debug_info { original_node_names: 'o' }");
  std::mt19937 random(9);
  ScratchArena arena;
  EncodedNodes nodes(arena.get());
  auto* const graph = arena.New<proto::GraphDef>();
  proto::GraphDef wanted;
  for (int trial = 0; trial < 20'000; ++trial) {
    std::string bytes = trial % 2 == 0 ? intact : intact + origin;
    if (trial % 7 == 6) bytes.resize(RandomInt(random, 0, std::ssize(bytes)));
    for (int i = 0; i < trial % 5 && !bytes.empty(); ++i) {
      bytes[RandomInt(random, 0, std::ssize(bytes) - 1)] = static_cast<char>(random());
    }
    proto::NodeDef def;
    const bool is_sound = def.ParseFromString(bytes);
    ASSERT_EQ(nodes.Add(graph->mutable_node(), bytes, /*are_lasting=*/false), is_sound) << trial;
    if (!is_sound) continue;
    const NodeFields fields = nodes.Of(*graph).back().Fields();
    EXPECT_TRUE(fields.name == def.name() && fields.op == def.op() &&
                fields.device == def.device() && std::ranges::equal(fields.inputs, def.input()))
        << trial;
    *wanted.add_node() = def;
  }
  EXPECT_GT(wanted.node_size(), 5000);
  EXPECT_LT(wanted.node_size(), 18'000);
  EXPECT_EQ(graph->node_size(), 0);
  nodes.FillLists();
  EXPECT_TRUE(graph->SerializeAsString() == wanted.SerializeAsString());
}

TEST(EncodedNodes, ThoseThatAreAlikeKeepTheirNamesInputsAndDevices) {
  const std::string attrs = " attr { key: 'T' value { type: DT_FLOAT } }";
  proto::GraphDef def;
  ASSERT_FALSE(ParseTextProto(
      StrCat("node { name: 'c' op: 'Neg' input: 'b' input: '^a' device: '/cpu:0'", attrs, " }",
             "node { name: 'b' op: 'Neg' input: 'a'", attrs, " }",
             "node { name: 'a' op: 'Abs' input: 'x'", attrs, " }",
             "node { name: 'x' op: 'Placeholder' attr { key: 'dtype' value { type: DT_FLOAT } } }"),
      &def));
  const Graph graph = ValueOf(ImportText(def.SerializeAsString()));
  std::vector<std::string> described;
  for (const Node* node : graph.nodes()) {
    described.push_back(StrCat(*node, node->requested_device()));
    for (int i = 0; i < node->num_sources(); ++i) described.back() += " " + node->source(i)->name();
  }
  EXPECT_EQ(StrJoin(described, "; "),
            "node 'x' (Placeholder); node 'a' (Abs) x; node 'b' (Neg) a; node 'c' (Neg)/cpu:0 b a");
}

}  // namespace
}  // namespace graphrun::test
