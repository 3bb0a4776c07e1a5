// Makes a serialised tf.train.Example of a row.
#ifndef GRAPHRUN_RUNTIME_SCORING_EXAMPLE_FEED_H_
#define GRAPHRUN_RUNTIME_SCORING_EXAMPLE_FEED_H_

#include <memory>
#include <string>
#include <vector>

#include "runtime/scoring/row_feed.h"

namespace graphrun {

class ExampleFeed final : public RowFeed {
 public:
  // Its dtype is float, int64 or string. A row for which it has no value lacks the feature.
  struct Feature {
    std::string key;
    std::unique_ptr<RowFeed> values;
  };

  // `record`, which may be null, gives a message to which the features are added. `shape` has one
  // element, or an unknown rank.
  ExampleFeed(const PartialTensorShape& shape, std::unique_ptr<RowFeed> record,
              std::vector<Feature> features);

  StatusOr<Tensor> Value(const TableRow& row) const override;

 private:
  std::unique_ptr<RowFeed> record_;
  std::vector<Feature> features_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_SCORING_EXAMPLE_FEED_H_
