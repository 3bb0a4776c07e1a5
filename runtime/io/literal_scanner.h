// The tokens of Python-style literals, which both .npy headers and tensor literals are made of.
#ifndef GRAPHRUN_RUNTIME_IO_LITERAL_SCANNER_H_
#define GRAPHRUN_RUNTIME_IO_LITERAL_SCANNER_H_

#include <string>
#include <string_view>

#include "runtime/core/status.h"

namespace graphrun {

// Skips white space between tokens. The text must outlive the scanner.
class LiteralScanner {
 public:
  explicit LiteralScanner(std::string_view text);

  bool AtEnd() const { return rest_.empty(); }
  bool At(char symbol) const { return rest_.starts_with(symbol); }
  bool AtString() const { return At('"') || At('\''); }

  // Takes `symbol` if it comes next.
  bool Accept(char symbol);
  Status Expect(char symbol);

  // Takes a run of letters, digits, signs and points, which may be empty: "True", "-1.5e3".
  std::string_view TakeWord();

  // Takes a string in single or double quotes, with C's escapes.
  StatusOr<std::string> TakeString();

  // "expected <what> at column 7"
  Status Expected(std::string_view what) const;

 private:
  void Advance(size_t count);

  size_t size_;
  std::string_view rest_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_LITERAL_SCANNER_H_
