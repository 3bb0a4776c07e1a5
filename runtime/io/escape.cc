#include "runtime/io/escape.h"

#include <unistr.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "runtime/core/strings.h"

namespace graphrun {
namespace {

bool IsPrintable(char32_t code) {
  const bool is_control = code < 0x20 || (code >= 0x7f && code < 0xa0);
  const bool reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return !is_control && !reorders;
}

// The length of the printable UTF-8 character that `bytes` starts with, or 0.
size_t PrintableLength(std::string_view bytes) {
  ucs4_t code = 0;
  const int length =
      u8_mbtoucr(&code, reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
  return length > 0 && IsPrintable(code) ? length : 0;
}

std::string EscapeSequence(unsigned char byte) {
  if (byte == '\n') return "\\n";
  if (byte == '\t') return "\\t";
  if (byte == '\r') return "\\r";
  constexpr char kDigits[] = "0123456789abcdef";
  return {'\\', 'x', kDigits[byte / 16], kDigits[byte % 16]};
}

// Also puts a backslash before each character of `special`.
std::string Escape(std::string_view bytes, std::string_view special) {
  std::string out;
  while (!bytes.empty()) {
    const size_t length = PrintableLength(bytes);
    if (length == 0) {
      out += EscapeSequence(bytes.front());
      bytes.remove_prefix(1);
      continue;
    }
    if (special.find(bytes.front()) != std::string_view::npos) out += '\\';
    out += bytes.substr(0, length);
    bytes.remove_prefix(length);
  }
  return out;
}

bool IsPlainInShell(char c) {
  return absl::ascii_isalnum(c) || std::string_view("_-./:=,+@%").find(c) != std::string_view::npos;
}

}  // namespace

std::string Printable(std::string_view bytes) { return Escape(bytes, ""); }

std::string Escaped(std::string_view bytes) { return Escape(bytes, "\\"); }

std::string Quoted(std::string_view bytes) { return StrCat("\"", Escape(bytes, "\\\""), "\""); }

std::string ShellWord(std::string_view bytes) {
  if (!bytes.empty() && std::all_of(bytes.begin(), bytes.end(), IsPlainInShell)) {
    return std::string(bytes);
  }
  if (Printable(bytes) != bytes) return StrCat("$'", Escape(bytes, "\\'"), "'");
  std::string out = "'";
  for (const char c : bytes) out += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return out + "'";
}

}  // namespace graphrun
