// Parses the binary form of a graph, and leaves its nodes encoded and its large tensors unread.
#ifndef GRAPHRUN_RUNTIME_IO_BINARY_MODEL_PARSER_H_
#define GRAPHRUN_RUNTIME_IO_BINARY_MODEL_PARSER_H_

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "graphrun/proto/meta_graph.pb.h"
#include "runtime/io/encoded_nodes.h"
#include "runtime/io/wire_reader.h"

namespace graphrun {

// Where in the file each `tensor_content` lies that was left out.
using LargeContents = absl::flat_hash_map<const proto::TensorProto*, Extent>;

// Each method merges these bytes into a message, and returns false if they are malformed. The
// message is in the arena of `nodes`.
class BinaryModelParser {
 public:
  BinaryModelParser(WireReader* reader, EncodedNodes* nodes, LargeContents* large_contents)
      : reader_(reader), nodes_(nodes), large_contents_(large_contents) {}

  bool Parse(Extent bytes, proto::SavedModel* model);
  bool Parse(Extent bytes, proto::MetaGraphDef* meta_graph);
  bool Parse(Extent bytes, proto::GraphDef* graph);

 private:
  bool Parse(Extent bytes, proto::FunctionDefLibrary* library);
  bool Parse(Extent bytes, proto::FunctionDef* function);
  bool Parse(Extent bytes, proto::NodeDef* node);
  bool Parse(Extent bytes, proto::AttrEntry* attr);
  bool Parse(Extent bytes, proto::AttrValue* value);
  bool Parse(Extent bytes, proto::TensorProto* tensor);

  bool AddEncodedNode(Extent bytes, EncodedNodes::List* list);

  bool MergeExcept(Extent bytes, google::protobuf::MessageLite* message,
                   absl::FunctionRef<bool(int number, size_t size)> is_taken,
                   absl::FunctionRef<bool(int number, Extent payload)> take);
  bool MergeExceptAll(Extent bytes, int number, google::protobuf::MessageLite* message,
                      absl::FunctionRef<bool(Extent)> take);
  bool MergeExceptLarge(Extent bytes, int number, google::protobuf::MessageLite* message,
                        absl::FunctionRef<bool(Extent)> take_large);

  WireReader* reader_;
  EncodedNodes* nodes_;
  LargeContents* large_contents_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_BINARY_MODEL_PARSER_H_
