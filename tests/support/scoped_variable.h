// Sets a variable of the environment for as long as it lives.
#ifndef GRAPHRUN_TESTS_SUPPORT_SCOPED_VARIABLE_H_
#define GRAPHRUN_TESTS_SUPPORT_SCOPED_VARIABLE_H_

#include <cstdlib>

namespace graphrun::test {

class ScopedVariable {
 public:
  ScopedVariable(const char* name, const char* value) : name_(name) { setenv(name, value, 1); }
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable() { unsetenv(name_); }

 private:
  const char* name_;
};

}  // namespace graphrun::test

#endif  // GRAPHRUN_TESTS_SUPPORT_SCOPED_VARIABLE_H_
