#include "runtime/io/graph_file.h"

#include <fstream>

#include "graphrun/proto/graph.pb.h"
#include "tests/support/test_tensors.h"

namespace graphrun::test {
namespace {

void AddConstant(const std::string& name, const Tensor& value, proto::GraphDef* graph) {
  proto::NodeDef& node = *graph->add_node();
  node.set_name(name);
  node.set_op("Const");
  proto::AttrEntry& attr = *node.add_attr();
  attr.set_key("value");
  proto::TensorProto& tensor = *attr.mutable_value()->mutable_tensor();
  tensor.set_dtype(proto::DT_FLOAT);
  tensor.mutable_tensor_shape()->add_dim()->set_size(value.NumElements());
  tensor.set_tensor_content(std::string(value.tensor_data()));
}

// Names of different lengths put the large tensors at every alignment.
std::string MixedGraph() {
  proto::GraphDef graph;
  for (int i = 1; i <= 8; ++i)
    AddConstant(std::string(i, 'n'), Iota({i % 3 == 0 ? 2 : 5000}), &graph);
  graph.mutable_versions()->set_producer(26);
  return graph.SerializeAsString();
}

// Wraps `message` as field 2 of another.
std::string AsField2(const std::string& message) {
  proto::NodeDef wrapper;
  wrapper.set_op(message);
  return wrapper.SerializeAsString();
}

TEST(GraphFile, LeavesLargeTensorsInTheFileAndKeepsTheOrder) {
  const std::string path = ::testing::TempDir() + "graph_file_test.bytes";
  std::ofstream(path, std::ios::binary) << MixedGraph();
  std::vector<Constant> constants;
  {
    const GraphFile file = ValueOf(GraphFile::Read(path));
    EXPECT_EQ(file.encoding(), GraphFile::Encoding::kBinary);
    EXPECT_EQ(file.def().versions().producer(), 26);
    EXPECT_LT(file.def().ByteSizeLong(), 1000);
    for (const proto::NodeDef& node : file.def().node()) {
      constants.push_back(ValueOf(file.MakeConstant(node.attr(0).value().tensor())));
      EXPECT_EQ(node.name().size(), constants.size());
    }
  }
  std::remove(path.c_str());
  ASSERT_EQ(constants.size(), 8);
  for (int load = 0; load < 2; ++load) {
    for (const Constant& constant : constants) {
      EXPECT_TENSOR(ValueOf(constant.Load()), Iota(constant.shape()));
    }
  }
}

TEST(GraphFile, KeepsUnknownFields) {
  const std::string field_15 = "\x7a\x02hi";
  const GraphFile file = ValueOf(GraphFile::Parse(field_15 + MixedGraph()));
  EXPECT_TRUE(file.def().SerializeAsString().ends_with(field_15));
}

TEST(GraphFile, ReadsText) {
  const GraphFile file = ValueOf(GraphFile::Parse("\n# A comment.\nnode { name: 'a' op: 'NoOp' }"));
  EXPECT_EQ(file.encoding(), GraphFile::Encoding::kText);
  EXPECT_EQ(file.def().node(0).op(), "NoOp");
  EXPECT_ERROR(GraphFile::Parse("node {\n  nome: 'a' }").status(), InvalidArgument, "line 2");
}

TEST(GraphFile, SaysWhatIsWrongWithOtherFiles) {
  const std::string graph = MixedGraph();
  EXPECT_ERROR(GraphFile::Parse("").status(), InvalidArgument, "empty");
  EXPECT_ERROR(GraphFile::Parse(graph.substr(0, graph.size() / 2 + 100)).status(), InvalidArgument,
               "truncated");
  EXPECT_ERROR(GraphFile::Parse(AsField2(graph)).status(), Unimplemented, "MetaGraph");
  EXPECT_ERROR(GraphFile::Parse(AsField2(AsField2(graph))).status(), Unimplemented, "SavedModel");
  EXPECT_ERROR(GraphFile::Parse("meta_graphs { }").status(), Unimplemented, "SavedModel");
  EXPECT_ERROR(GraphFile::Read("no/such.pb").status(), NotFound, "'no/such.pb'");
}

}  // namespace
}  // namespace graphrun::test
