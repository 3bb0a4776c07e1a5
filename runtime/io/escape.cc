#include "runtime/io/escape.h"

#include <algorithm>
#include <bit>

#include "absl/strings/ascii.h"
#include "runtime/core/strings.h"

namespace graphrun {
namespace {

bool IsPrintable(char32_t code) {
  const bool is_control = code < 0x20 || (code >= 0x7f && code < 0xa0);
  const bool reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  const bool is_surrogate = code >= 0xd800 && code < 0xe000;
  return !is_control && !reorders && !is_surrogate && code <= 0x10ffff;
}

// The length of the printable UTF-8 character that `bytes` starts with, or 0.
size_t PrintableLength(std::string_view bytes) {
  const auto lead = static_cast<unsigned char>(bytes.front());
  const size_t length = std::countl_one(lead);
  if (length == 0) return IsPrintable(lead) ? 1 : 0;
  if (length == 1 || length > 4 || length > bytes.size()) return 0;
  char32_t code = lead & (0x7f >> length);
  for (const char next : bytes.substr(1, length - 1)) {
    if ((next & 0xc0) != 0x80) return 0;
    code = code << 6 | (next & 0x3f);
  }
  constexpr char32_t kLeastOfLength[] = {0, 0, 0x80, 0x800, 0x10000};
  return code >= kLeastOfLength[length] && IsPrintable(code) ? length : 0;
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
