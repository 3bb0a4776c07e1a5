// The names by which a user may call a model's tensors: their own, and the keys of one signature.
#ifndef GRAPHRUN_CLI_TENSOR_NAMES_H_
#define GRAPHRUN_CLI_TENSOR_NAMES_H_

#include <memory>
#include <optional>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "runtime/io/feed_source.h"
#include "runtime/model/model.h"

namespace graphrun::cli {

// An input and an output may have the same key.
enum class Role { kInput, kOutput };

struct NamedTensor {
  Output tensor;
  std::string name;  // The key, if that is how it was found, or else "node:0".
};

class TensorNames {
 public:
  // Without a name, the model's default signature, if it has one.
  static StatusOr<TensorNames> Of(const Model& model, const std::optional<std::string>& signature);

  const Graph& graph() const { return *graph_; }
  const std::optional<Signature>& signature() const { return signature_; }

  // A key comes before a node of the same name, but "node:0" is always the graph's own tensor.
  StatusOr<NamedTensor> Find(const std::string& name, Role role) const;

  // By its key, if it has one.
  NamedTensor NameInput(Output tensor) const;

  FeedTarget TargetOf(const NamedTensor& input) const;

 private:
  // Null unless the chosen signature has it.
  const Signature::Argument* FindKey(Role role, const std::string& key) const;
  Status UnknownName(const std::string& name, Role role) const;

  std::shared_ptr<const Graph> graph_;
  std::optional<Signature> signature_;
  std::vector<Signature> others_;
  absl::flat_hash_map<std::pair<Role, std::string>, size_t> positions_;  // Of the signature's keys.
  absl::flat_hash_map<Output, std::string> input_keys_;
};

}  // namespace graphrun::cli

#endif  // GRAPHRUN_CLI_TENSOR_NAMES_H_
