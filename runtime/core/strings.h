// String building for messages. Unlike Abseil's StrCat it takes std::string_view on every platform,
// and prints dtypes, shapes and anything else that has a DebugString().
#ifndef GRAPHRUN_RUNTIME_CORE_STRINGS_H_
#define GRAPHRUN_RUNTIME_CORE_STRINGS_H_

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace graphrun {

enum DataType : int;

namespace strings {

// One argument of StrCat. It may point into the value that it was made from.
class Piece {
 public:
  Piece(const char* text) : borrowed_(text) {}
  Piece(std::string_view text) : borrowed_(text) {}
  Piece(const std::string& text) : borrowed_(text) {}
  // Abseil's own string_view, where that is not the standard one.
  template <typename T, typename = typename T::traits_type, typename = decltype(T().length())>
  Piece(const T& text) : borrowed_(text.data(), text.size()) {}
  Piece(DataType dtype);
  Piece(double number);
  template <typename T, std::enable_if_t<std::is_integral_v<T>, int> = 0>
  Piece(T number) : Piece(static_cast<uint64_t>(number), std::is_signed_v<T>) {}
  template <typename T, typename = decltype(std::declval<const T&>().DebugString())>
  Piece(const T& value) : owned_(value.DebugString()) {}

  std::string_view text() const { return owned_.empty() ? borrowed_ : owned_; }

 private:
  Piece(uint64_t bits, bool is_signed);

  std::string_view borrowed_;
  std::string owned_;
};

std::string CatPieces(std::initializer_list<Piece> pieces);

template <typename... Args>
std::string StrCat(const Args&... args) {
  return CatPieces({Piece(args)...});
}

template <typename... Args>
void StrAppend(std::string* out, const Args&... args) {
  *out += StrCat(args...);
}

// The items of `range`, each as StrCat prints it, with `separator` between them. It is an object so
// that a call with one of Abseil's containers does not also find absl::StrJoin.
inline constexpr auto StrJoin = [](const auto& range, std::string_view separator) {
  std::string out;
  std::string_view before;
  for (const auto& item : range) {
    StrAppend(&out, before, item);
    before = separator;
  }
  return out;
};

}  // namespace strings

using strings::StrAppend;
using strings::StrCat;
using strings::StrJoin;

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_CORE_STRINGS_H_
