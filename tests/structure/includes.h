// Reads the #include lines of the source tree.
#ifndef GRAPHRUN_TESTS_STRUCTURE_INCLUDES_H_
#define GRAPHRUN_TESTS_STRUCTURE_INCLUDES_H_

#include <initializer_list>
#include <map>
#include <string>
#include <vector>

namespace graphrun::test {

// What the file includes, as it spells that. `path` is relative to the root of the tree.
std::vector<std::string> IncludesOf(const std::string& path);

// The same for each file below these folders.
std::map<std::string, std::vector<std::string>> IncludesBelow(
    std::initializer_list<const char*> folders);

}  // namespace graphrun::test

#endif  // GRAPHRUN_TESTS_STRUCTURE_INCLUDES_H_
