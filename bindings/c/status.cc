// TF_Status.
#include <map>
#include <string>
#include <system_error>

#include "bindings/c/boundary.h"
#include "runtime/core/exceptions.h"

struct TF_Status {
  TF_Code code = TF_OK;
  std::string message;
  std::map<std::string, std::string> payloads;
};

namespace graphrun::c {
namespace {

// The codes have the numbers of Abseil's.
template <typename MakeStatus>
void Store(TF_Status* status, const MakeStatus& make_status) noexcept {
  if (status == nullptr) return;
  status->payloads.clear();
  try {
    const Status made = make_status();
    status->code = static_cast<TF_Code>(made.code());
    status->message = made.message();
  } catch (...) {
    status->code = TF_RESOURCE_EXHAUSTED;
    status->message.clear();
  }
}

}  // namespace

void ReportSuccess(TF_Status* status) noexcept {
  if (status != nullptr && status->code != TF_OK) Store(status, OkStatus);
}

void ReportCurrentException(TF_Status* status) noexcept {
  Store(status, errors::FromCurrentException);
}

extern "C" {

TF_Status* TF_NewStatus() { return new (std::nothrow) TF_Status; }
void TF_DeleteStatus(TF_Status* status) { delete status; }

TF_Code TF_GetCode(const TF_Status* status) { return status->code; }
const char* TF_Message(const TF_Status* status) { return status->message.c_str(); }

void TF_SetStatus(TF_Status* status, TF_Code code, const char* message) {
  Store(status, [&] { return Status(static_cast<StatusCode>(code), TextOf(message)); });
}

void TF_SetStatusFromIOError(TF_Status* status, int error_code, const char* context) {
  Store(status, [&] {
    return Status(absl::ErrnoToStatusCode(error_code),
                  StrCat(TextOf(context), "; ", std::generic_category().message(error_code)));
  });
}

void TF_SetPayload(TF_Status* status, const char* key, const char* value) {
  if (status->code == TF_OK) return;
  Guard(nullptr, [&] { status->payloads[TextOf(key)] = TextOf(value); });
}

void TF_ForEachPayload(const TF_Status* status, TF_PayloadVisitor visitor, void* capture) {
  for (const auto& [key, value] : status->payloads) visitor(key.c_str(), value.c_str(), capture);
}
}
}  // namespace graphrun::c
