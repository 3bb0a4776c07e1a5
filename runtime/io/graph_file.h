// Reads a graph from a model file, binary or text, leaving its large tensors where they lie.
#ifndef GRAPHRUN_RUNTIME_IO_GRAPH_FILE_H_
#define GRAPHRUN_RUNTIME_IO_GRAPH_FILE_H_

#include <memory>
#include <string>
#include <vector>

#include "runtime/core/constant.h"

namespace graphrun {

namespace proto {
class GraphDef;
class MetaGraphDef;
class TensorProto;
}  // namespace proto

class EncodedNodes;

// Immutable, and cheap to copy.
class GraphFile {
 public:
  enum class Encoding { kBinary, kText };
  enum class Format { kGraphDef, kMetaGraph, kSavedModel };

  // Reads a GraphDef, whose encoding, gzip included, is recognised by content. Errors name the path
  // and, where that is clear, say what the file is instead.
  static StatusOr<GraphFile> Read(const std::string& path);
  static StatusOr<GraphFile> Parse(std::string contents);

  // For bytes that are said to be a binary GraphDef. It need not have nodes.
  static StatusOr<GraphFile> ParseBinary(std::string contents);

  // Reads a file of any format, and gives each of its graphs: at least one. These need their
  // variables restored, so most callers want LoadModel instead.
  static StatusOr<std::vector<GraphFile>> ReadAll(const std::string& path);

  Encoding encoding() const;
  Format format() const;

  // What surrounds def(); null in a GraphDef file. Its `graph_def` is outline().
  const proto::MetaGraphDef* meta_graph() const { return meta_graph_; }

  // Its large tensors have an empty `tensor_content`: read them through MakeConstant. The first
  // call decodes all nodes, which then take ten times their size in the file.
  const proto::GraphDef& def() const;

  // def(), except that the nodes of the graph and of its functions are not to be read from it.
  // encoded_nodes() has them.
  const proto::GraphDef& outline() const;
  const EncodedNodes& encoded_nodes() const;

  // `tensor` is copied unless it is part of def(). Its dtype and shape are checked now, and its
  // elements at each load. The result keeps a large file open, and fails once that has changed.
  StatusOr<Constant> MakeConstant(const proto::TensorProto& tensor) const;

  // Makes `out` a copy of meta_graph(), which must not be null, with its large tensors.
  Status CopyMetaGraph(proto::MetaGraphDef* out) const;

 private:
  struct Contents;

  GraphFile(std::shared_ptr<const Contents> contents, const proto::MetaGraphDef* meta_graph)
      : contents_(std::move(contents)), meta_graph_(meta_graph) {}

  std::shared_ptr<const Contents> contents_;
  const proto::MetaGraphDef* meta_graph_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_GRAPH_FILE_H_
