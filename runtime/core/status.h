// The result of anything that can fail, the functions that make errors, and the macros that pass
// them on.
//
// There is one rule. A function that can fail returns a Status or a StatusOr, and throws nothing.
// Code that graphrun calls, such as a kernel, a gradient or a builder's callback, may throw as
// well: graphrun catches that at the call, and its own caller gets a status. Anywhere else an
// exception means a mistake in the program; see ThrowLogicError.
#ifndef GRAPHRUN_RUNTIME_CORE_STATUS_H_
#define GRAPHRUN_RUNTIME_CORE_STATUS_H_

#include <exception>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "runtime/core/strings.h"

namespace graphrun {

using StatusCode = absl::StatusCode;

// Converts to and from absl::Status, and adds the spellings that TensorFlow's op authors use.
class [[nodiscard]] Status {
 public:
  Status() = default;
  Status(absl::Status status) : status_(std::move(status)) {}
  Status(StatusCode code, std::string_view message);
  static Status OK() { return {}; }

  operator const absl::Status&() const { return status_; }

  bool ok() const { return status_.ok(); }
  StatusCode code() const { return status_.code(); }
  std::string_view message() const { return {status_.message().data(), status_.message().size()}; }
  std::string error_message() const { return std::string(message()); }

  // "INVALID_ARGUMENT: the message"
  std::string ToString() const { return status_.ToString(); }

  // Becomes `other` unless it is an error already.
  void Update(const absl::Status& other) { status_.Update(other); }
  void IgnoreError() const {}

 private:
  absl::Status status_;
};

inline Status OkStatus() { return {}; }

template <typename T>
using StatusOr = absl::StatusOr<T>;

// Each function joins its arguments as StrCat does. A missing op or kernel is Unimplemented, and
// Internal always means a bug in graphrun or in a plugin.
namespace errors {

[[gnu::cold]] Status Make(StatusCode code, std::initializer_list<strings::Piece> pieces);

#define GRAPHRUN_DEFINE_ERROR(Name)                               \
  template <typename... Args>                                     \
  [[gnu::cold, gnu::noinline]] Status Name(const Args&... args) { \
    return Make(StatusCode::k##Name, {strings::Piece(args)...});  \
  }                                                               \
  inline bool Is##Name(const absl::Status& status) { return status.code() == StatusCode::k##Name; }

GRAPHRUN_DEFINE_ERROR(Aborted)
GRAPHRUN_DEFINE_ERROR(AlreadyExists)
GRAPHRUN_DEFINE_ERROR(Cancelled)
GRAPHRUN_DEFINE_ERROR(DataLoss)
GRAPHRUN_DEFINE_ERROR(DeadlineExceeded)
GRAPHRUN_DEFINE_ERROR(FailedPrecondition)
GRAPHRUN_DEFINE_ERROR(Internal)
GRAPHRUN_DEFINE_ERROR(InvalidArgument)
GRAPHRUN_DEFINE_ERROR(NotFound)
GRAPHRUN_DEFINE_ERROR(OutOfRange)
GRAPHRUN_DEFINE_ERROR(PermissionDenied)
GRAPHRUN_DEFINE_ERROR(ResourceExhausted)
GRAPHRUN_DEFINE_ERROR(Unauthenticated)
GRAPHRUN_DEFINE_ERROR(Unavailable)
GRAPHRUN_DEFINE_ERROR(Unimplemented)
GRAPHRUN_DEFINE_ERROR(Unknown)

#undef GRAPHRUN_DEFINE_ERROR

// `status` with "context: " before its message. OK stays OK.
template <typename... Args>
Status WithContext(const absl::Status& status, const Args&... context) {
  if (status.ok()) return status;
  return Make(status.code(), {strings::Piece(context)..., ": ", std::string(status.message())});
}

}  // namespace errors

// Carries an error out of code that cannot return one, up to where graphrun called that code.
struct StatusError : std::exception {
  explicit StatusError(Status status) : status(std::move(status)), text_(this->status.ToString()) {}

  const char* what() const noexcept override { return text_.c_str(); }

  Status status;

 private:
  std::string text_;
};

inline void OrThrow(const Status& status) {
  if (!status.ok()) throw StatusError(status);
}

// The value, unless there is an error to throw.
template <typename T>
T OrThrow(StatusOr<T> result) {
  if (!result.ok()) throw StatusError(result.status());
  return *std::move(result);
}

// Reports a broken precondition. It throws, so that the executor can turn a kernel's mistake into
// an INTERNAL error; nothing that a model or an input holds may lead here.
[[noreturn]] void ThrowLogicError(const std::string& message);

}  // namespace graphrun

#define TF_RETURN_IF_ERROR(...)                                            \
  do {                                                                     \
    ::graphrun::Status graphrun_status = (__VA_ARGS__);                    \
    if (ABSL_PREDICT_FALSE(!graphrun_status.ok())) return graphrun_status; \
  } while (false)

#define GRAPHRUN_CONCAT_EXPANDED(a, b) a##b
#define GRAPHRUN_CONCAT(a, b) GRAPHRUN_CONCAT_EXPANDED(a, b)
#define GRAPHRUN_UNIQUE_NAME(prefix) GRAPHRUN_CONCAT(prefix, __COUNTER__)

// TF_ASSIGN_OR_RETURN(auto value, FunctionThatReturnsStatusOr());
#define TF_ASSIGN_OR_RETURN(target, ...) \
  GRAPHRUN_ASSIGN_OR_RETURN(GRAPHRUN_UNIQUE_NAME(graphrun_result), target, __VA_ARGS__)
#define GRAPHRUN_ASSIGN_OR_RETURN(result, target, ...)          \
  auto result = (__VA_ARGS__);                                  \
  if (ABSL_PREDICT_FALSE(!result.ok())) return result.status(); \
  target = *std::move(result)

#endif  // GRAPHRUN_RUNTIME_CORE_STATUS_H_
