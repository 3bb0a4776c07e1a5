// A NodeDef as the bytes that its file has, which take a tenth of the memory of the message.
#ifndef GRAPHRUN_RUNTIME_IO_ENCODED_NODE_H_
#define GRAPHRUN_RUNTIME_IO_ENCODED_NODE_H_

#include <google/protobuf/arena.h>

#include <array>
#include <optional>
#include <string_view>

#include "absl/container/inlined_vector.h"
#include "graphrun/proto/graph.pb.h"
#include "runtime/core/protobuf_releases.h"

namespace graphrun {

// Views of the fields that can be read without decoding.
struct NodeFields {
  std::string_view name;
  std::string_view op;
  std::string_view device;
  absl::InlinedVector<std::string_view, 8> inputs;

  // Nodes that have the same bytes here have the same attrs. Absent for one that is a message.
  std::optional<std::string_view> attrs;
  bool has_other_fields = false;
};

// Absent for bytes that are malformed, long or spelled in an unusual way. It does not look into the
// attrs or the other fields.
std::optional<NodeFields> SplitNode(std::string_view bytes);

// Refers to bytes or to a message, which must outlive it.
class EncodedNode {
 public:
  // `bytes` are a sound NodeDef that SplitNode takes.
  explicit EncodedNode(std::string_view bytes) : data_(bytes.data()), size_(std::ssize(bytes)) {}
  explicit EncodedNode(const proto::NodeDef* message) : data_(message) {}

  NodeFields Fields() const;

  // The message that it refers to, or else a new one in `arena`.
  const proto::NodeDef& Decode(google::protobuf::Arena* arena) const;

 private:
  static constexpr int64_t kIsMessage = -1;

  const void* data_;
  int64_t size_ = kIsMessage;
};

// An arena on the stack, for a small message that is needed for a moment.
class ScratchArena {
 public:
  google::protobuf::Arena* get() { return &arena_; }

  template <typename Message>
  Message* New() {
    return NewMessage<Message>(&arena_);
  }

 private:
  alignas(8) std::array<char, 4096> block_;
  google::protobuf::Arena arena_{block_.data(), block_.size()};
};

// For bytes that have been parsed before, under whichever limit on nesting held then.
void ParseAgain(std::string_view bytes, google::protobuf::MessageLite* message);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_ENCODED_NODE_H_
