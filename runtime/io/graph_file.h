// Reads a GraphDef, binary or text, leaving its large tensors where they lie in the file.
#ifndef GRAPHRUN_RUNTIME_IO_GRAPH_FILE_H_
#define GRAPHRUN_RUNTIME_IO_GRAPH_FILE_H_

#include <memory>
#include <string>

#include "runtime/core/constant.h"

namespace graphrun {

namespace proto {
class GraphDef;
class TensorProto;
}  // namespace proto

// Immutable, and cheap to copy.
class GraphFile {
 public:
  enum class Encoding { kBinary, kText };

  // The encoding is recognised by content. Errors name the path and, where that is clear, say what
  // the file is instead.
  static StatusOr<GraphFile> Read(const std::string& path);
  static StatusOr<GraphFile> Parse(std::string contents);

  Encoding encoding() const;

  // Its large tensors have an empty `tensor_content`: read them through MakeConstant.
  const proto::GraphDef& def() const;

  // `tensor` is part of def(). Its dtype and shape are checked now, and its elements when they are
  // loaded. The result keeps the file open.
  StatusOr<Constant> MakeConstant(const proto::TensorProto& tensor) const;

 private:
  struct Contents;

  explicit GraphFile(std::shared_ptr<const Contents> contents) : contents_(std::move(contents)) {}

  std::shared_ptr<const Contents> contents_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_GRAPH_FILE_H_
