// Has TensorFlow and graphrun, both linked into this program, read a digit with the demo's model.
#include <graphrun.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <fstream>
#include <iterator>

#include "tensorflow/c/c_api.h"

namespace {

using Drawing = std::array<float, 144>;
using Odds = std::array<float, 10>;

// It frees nothing.
Odds AskTensorFlow(const char* path, const Drawing& drawing) {
  std::ifstream file(path, std::ios::binary);
  const std::string bytes(std::istreambuf_iterator<char>(file), {});
  TF_Status* const status = TF_NewStatus();
  const auto check = [status] {
    if (TF_GetCode(status) != TF_OK) throw std::runtime_error(TF_Message(status));
  };
  TF_Graph* const graph = TF_NewGraph();
  TF_GraphImportGraphDef(graph, TF_NewBufferFromString(bytes.data(), bytes.size()),
                         TF_NewImportGraphDefOptions(), status);
  check();
  TF_Session* const session = TF_NewSession(graph, TF_NewSessionOptions(), status);
  check();

  constexpr std::array<int64_t, 3> kShape = {1, 12, 12};
  TF_Tensor* const input = TF_AllocateTensor(TF_FLOAT, kShape.data(), 3, sizeof drawing);
  std::copy(drawing.begin(), drawing.end(), static_cast<float*>(TF_TensorData(input)));
  const TF_Output feed = {TF_GraphOperationByName(graph, "drawing"), 0};
  const TF_Output fetch = {TF_GraphOperationByName(graph, "probabilities"), 0};
  TF_Tensor* output = nullptr;
  TF_SessionRun(session, nullptr, &feed, &input, 1, &fetch, &output, 1, nullptr, 0, nullptr,
                status);
  check();
  Odds odds;
  std::copy_n(static_cast<const float*>(TF_TensorData(output)), odds.size(), odds.begin());
  return odds;
}

Odds AskGraphrun(const char* path, const Drawing& drawing) {
  using graphrun::Tensor;
  graphrun::Session session = graphrun::CreateSession(graphrun::LoadModel(path).value()).value();
  Odds odds;
  graphrun::OrThrow(session.Prepare({{"drawing"}, {"probabilities"}})
                        .value()
                        ->RunInto({Tensor::Wrap({1, 12, 12}, drawing.data())},
                                  {Tensor::Wrap({1, 10}, odds.data())}));
  return odds;
}

std::ptrdiff_t Likeliest(const Odds& odds) {
  return std::max_element(odds.begin(), odds.end()) - odds.begin();
}

}  // namespace

int main(int argc, char** argv) try {
  const char* const path = argc > 1 ? argv[1] : "model.pb";
  Drawing stroke{};
  for (int row = 1; row < 11; ++row) stroke[12 * row + 6] = 1;
  std::printf("TensorFlow reads %td, ", Likeliest(AskTensorFlow(path, stroke)));
  std::printf("and graphrun %td.\n", Likeliest(AskGraphrun(path, stroke)));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
