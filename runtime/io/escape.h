// Makes arbitrary bytes, such as the names in a graph, safe to show and to paste.
#ifndef GRAPHRUN_RUNTIME_IO_ESCAPE_H_
#define GRAPHRUN_RUNTIME_IO_ESCAPE_H_

#include <string>
#include <string_view>

namespace graphrun {

// Valid UTF-8 that cannot steer a terminal: control characters, characters that reorder text and
// bytes that are not UTF-8 become \n, \t, \r or \xNN. Everything else stays as it is.
std::string Printable(std::string_view bytes);

// Printable, with backslashes doubled, so that different inputs give different results.
std::string Escaped(std::string_view bytes);

// Escaped, in double quotes: a string literal that ParseTensorLiteral reads back.
std::string Quoted(std::string_view bytes);

// One word that a shell reads back as `bytes`. Unprintable bytes take the form $'\xNN'.
std::string ShellWord(std::string_view bytes);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_ESCAPE_H_
