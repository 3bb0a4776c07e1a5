// One loaded version of a model, and calls of its signatures.
#ifndef GRAPHRUN_SERVER_MODELS_MODEL_VERSION_H_
#define GRAPHRUN_SERVER_MODELS_MODEL_VERSION_H_

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "graphrun.h"
#include "server/models/config_files.h"

namespace graphrun::server {

inline constexpr std::string_view kDefaultSignature = "serving_default";
inline constexpr std::string_view kPredictMethod = "tensorflow/serving/predict";
inline constexpr std::string_view kClassifyMethod = "tensorflow/serving/classify";
inline constexpr std::string_view kRegressMethod = "tensorflow/serving/regress";

struct VersionOptions {
  LoadOptions load;
  SessionOptions session;
  bool warms_up = true;
  std::optional<BatchingOptions> batching;
  bool has_own_batching =
      false;  // A version's batching_params.pbtxt takes the place of `batching`.
};

struct ServedSignature : Signature {
  // It has no effects, and no input or output fixes the number of rows.
  bool is_batchable = false;
};

// The position of the argument with this key, or -1.
int PositionOf(const std::vector<Signature::Argument>& arguments, std::string_view key);

// "'a', 'b'"
std::string ListKeys(const std::vector<Signature::Argument>& arguments);

using Tensors = std::vector<Tensor>;

// Thread-safe.
class ModelVersion {
 public:
  // Fails unless its default signature, or else its first, can run. A graph without signatures
  // gets one from its likely inputs and outputs.
  static StatusOr<std::shared_ptr<ModelVersion>> Load(std::string name, int64_t number,
                                                      const std::string& path,
                                                      const VersionOptions& options,
                                                      const Cancellation& cancellation);

  const std::string& name() const { return name_; }
  int64_t number() const { return number_; }
  const std::vector<ServedSignature>& signatures() const { return signatures_; }
  const std::optional<BatchingOptions>& batching() const { return batching_; }

  // An empty name is the default one. `code` is that of the error.
  StatusOr<const ServedSignature*> FindSignature(std::string_view name, StatusCode code) const;

  // `feeds` has a tensor for each input, which is without a value where the default is to hold.
  // `outputs` are positions among the signature's.
  StatusOr<Tensors> Run(const Signature& signature, const Tensors& feeds,
                        const std::vector<int>& outputs, const Cancellation& cancellation);

 private:
  ModelVersion(std::string name, int64_t number, Session session)
      : name_(std::move(name)), number_(number), session_(std::move(session)) {}

  std::string name_;
  int64_t number_;
  Session session_;
  std::vector<ServedSignature> signatures_;
  std::string default_signature_;
  std::optional<BatchingOptions> batching_;

  // TensorFlow Serving takes feeds of other shapes than a signature states, and clients rely on it.
  std::once_flag has_lenient_session_;
  std::optional<Session> lenient_session_;
};

struct Call {
  // Of all outputs, and with no feed yet.
  Call(std::shared_ptr<ModelVersion> of, const ServedSignature* called);

  // Each input has a value of its dtype, or a default.
  Status CheckFeeds() const;

  StatusOr<Tensors> Run(const Cancellation& cancellation) const {
    return version->Run(*signature, feeds, outputs, cancellation);
  }

  std::shared_ptr<ModelVersion> version;
  const ServedSignature* signature;
  Tensors feeds;
  std::vector<int> outputs;  // Ascending.
};

}  // namespace graphrun::server

#endif  // GRAPHRUN_SERVER_MODELS_MODEL_VERSION_H_
