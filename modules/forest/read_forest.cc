#include "modules/forest/read_forest.h"

#include <bit>
#include <cstring>

#include "absl/strings/str_format.h"
#include "modules/forest/tree_builder.h"
#include "runtime/io/records/byte_stream.h"

namespace graphrun::forest {
namespace {

using Header = stored::ModelHeader;

constexpr int64_t kMaxClasses = 1 << 16;

template <typename Message>
StatusOr<Message> ReadMessage(const FileReader& read, const std::string& name) {
  TF_ASSIGN_OR_RETURN(const std::string bytes, read(name));
  Message message;
  if (message.ParseFromString(bytes)) return message;
  return errors::DataLoss(name, " is damaged");
}

Status ForEachNode(std::string file, absl::FunctionRef<Status(const stored::Node&)> use) {
  constexpr size_t kHeaderBytes = 8;
  if (file.size() < kHeaderBytes || !file.starts_with("BS") || file[2] > 1 || file[3] != 0)
    return errors::DataLoss("it is no sequence of nodes, or one of a later version");
  const bool is_zipped = file[2] == 1 && file[4] == 1;
  file.erase(0, kHeaderBytes);
  const auto give_once = [&file](std::string* bytes) {
    bytes->append(file);
    return !std::exchange(file, {}).empty();
  };
  ByteStream stream(give_once, is_zipped ? Compression::kGzip : Compression::kNone);
  stored::Node node;
  while (true) {
    uint32_t size = 0;
    TF_ASSIGN_OR_RETURN(std::string_view bytes, stream.Peek(sizeof(size)));
    if (bytes.empty()) return OkStatus();
    std::memcpy(&size, bytes.data(), std::min(sizeof(size), bytes.size()));
    const uint64_t whole = sizeof(size) + uint64_t{size};
    TF_ASSIGN_OR_RETURN(bytes, stream.Peek(whole));
    if (bytes.size() < whole || size > INT32_MAX ||
        !node.ParseFromArray(bytes.data() + sizeof(size), static_cast<int>(size))) {
      return errors::DataLoss("a node is cut off or damaged");
    }
    stream.Consume(whole);
    TF_RETURN_IF_ERROR(use(node));
  }
}

class ForestReader {
 public:
  explicit ForestReader(const FileReader& read) : read_(read) {}

  StatusOr<Forest> Read() {
    TF_ASSIGN_OR_RETURN(header_, ReadMessage<Header>(read_, "header.pb"));
    TF_ASSIGN_OR_RETURN(spec_, ReadMessage<stored::DataSpec>(read_, "data_spec.pb"));
    if (!header_.has_task()) return errors::Unimplemented("its task is of an unknown kind");
    TF_RETURN_IF_ERROR(NameOutputs());
    const std::string& kind = header_.kind();
    if (kind == "GRADIENT_BOOSTED_TREES") {
      TF_RETURN_IF_ERROR(ReadBoosted());
    } else if (kind == "RANDOM_FOREST") {
      TF_RETURN_IF_ERROR(ReadRandomForest());
    } else {
      return errors::Unimplemented("it is of the kind '", kind, "'");
    }
    if (forest_.output_width() != std::ssize(forest_.output_names)) {
      return errors::InvalidArgument("its trees give ", forest_.output_width(),
                                     " values, but its label has ", forest_.output_names.size());
    }
    return std::move(forest_);
  }

 private:
  bool classifies() const { return header_.task() == Header::CLASSIFICATION; }

  Status NameOutputs() {
    std::vector<std::string>& names = forest_.output_names;
    names = {""};
    if (!classifies()) return OkStatus();
    if (header_.label_column() < 0 || header_.label_column() >= spec_.columns_size())
      return errors::InvalidArgument("its label is none of its columns");
    const auto& categories = spec_.columns(header_.label_column()).categories();
    if (categories.count() < 2 || categories.count() > kMaxClasses)
      return errors::InvalidArgument("its label must have from 1 to ", kMaxClasses - 1, " classes");
    names.clear();
    for (int64_t i = 1; i < categories.count(); ++i) names.push_back(StrCat(i));
    for (const auto& item : categories.items()) {
      const int64_t index = item.place().index();
      if (!categories.are_integers() && index > 0 && index < categories.count())
        names[index - 1] = item.name();
    }
    if (names.size() == 2 && !header_.gives_probabilities()) names = {"logit"};
    return OkStatus();
  }

  Status ReadBoosted() {
    using Boosted = stored::BoostedHeader;
    TF_ASSIGN_OR_RETURN(const auto boosted,
                        ReadMessage<Boosted>(read_, "gradient_boosted_trees_header.pb"));
    forest_.initial_sums.assign(boosted.initial_predictions().begin(),
                                boosted.initial_predictions().end());
    if (forest_.initial_sums.empty() ||
        std::ssize(forest_.initial_sums) != boosted.trees_in_a_round())
      return errors::InvalidArgument("it lacks an initial prediction for each tree of a round");
    const bool has_link = !boosted.gives_logits();
    if (has_link && boosted.loss() == Boosted::MULTINOMIAL) {
      forest_.link = Forest::Link::kSoftmax;
    } else if (has_link && boosted.loss() != Boosted::OTHER) {
      forest_.link =
          boosted.loss() == Boosted::POISSON ? Forest::Link::kExp : Forest::Link::kTwoClasses;
      if (boosted.trees_in_a_round() != 1)
        return errors::InvalidArgument("its loss takes one tree a round");
    }
    return ReadTrees(boosted, [](const stored::Node& leaf) {
      return std::bit_cast<uint32_t>(leaf.number().value());
    });
  }

  Status ReadRandomForest() {
    TF_ASSIGN_OR_RETURN(const auto random,
                        ReadMessage<stored::RandomForestHeader>(read_, "random_forest_header.pb"));
    const int width = static_cast<int>(forest_.output_names.size());
    forest_.initial_sums.resize(width);
    forest_.scale = 1 / static_cast<float>(random.trees());
    if (classifies())
      forest_.kind_of_leaves =
          random.trees_vote() ? Forest::Leaves::kVotes : Forest::Leaves::kVectors;
    return ReadTrees(random, [&](const stored::Node& leaf) -> StatusOr<uint32_t> {
      if (classifies()) return random.trees_vote() ? VoteOf(leaf, width) : SharesOf(leaf, width);
      if (!leaf.has_uplift()) return std::bit_cast<uint32_t>(leaf.number().value());
      if (leaf.uplift().effects_size() == 1)
        return std::bit_cast<uint32_t>(leaf.uplift().effects(0));
      return errors::Unimplemented("it has more than one treatment");
    });
  }

  // Classes count from 1.
  static StatusOr<uint32_t> VoteOf(const stored::Node& leaf, int width) {
    const int winner = leaf.classes().winner();
    if (winner >= 1 && winner <= width) return winner - 1;
    return errors::InvalidArgument("a leaf votes for class ", winner, " of ", width);
  }

  StatusOr<uint32_t> SharesOf(const stored::Node& leaf, int width) {
    const stored::Node::Classes::Counts& counts = leaf.classes().counts();
    const size_t place = forest_.vectors.size();
    if (counts.counts_size() != width + 1 || place > INT32_MAX)
      return errors::InvalidArgument("a leaf lacks a count for each of ", width, " classes");
    for (int i = 1; i <= width; ++i)
      forest_.vectors.push_back(
          counts.sum() > 0 ? static_cast<float>(counts.counts(i) / counts.sum()) : 0);
    return place;
  }

  template <typename KindsHeader>
  Status ReadTrees(const KindsHeader& header,
                   absl::FunctionRef<StatusOr<uint32_t>(const stored::Node& leaf)> value_of) {
    TF_ASSIGN_OR_RETURN(TreeBuilder builder, TreeBuilder::For(header_, spec_));
    int32 leaves_of_tree = 0;
    const auto add = [&](const stored::Node& node) -> Status {
      TF_ASSIGN_OR_RETURN(const TreeBuilder::Place place, builder.Add(node));
      if (place.depth == 0) leaves_of_tree = 0;
      if (node.has_condition()) return OkStatus();
      const size_t size = std::max<size_t>(forest_.leaf_values.size(), place.node + 1);
      forest_.leaf_values.resize(size);
      forest_.leaf_numbers.resize(size);
      forest_.leaf_numbers[place.node] = leaves_of_tree++;
      TF_ASSIGN_OR_RETURN(forest_.leaf_values[place.node], value_of(node));
      return OkStatus();
    };
    for (int shard = 0; shard < header.shards(); ++shard) {
      const std::string name = absl::StrFormat("nodes-%05d-of-%05d", shard, header.shards());
      TF_ASSIGN_OR_RETURN(std::string file, read_(name));
      TF_RETURN_IF_ERROR(errors::WithContext(ForEachNode(std::move(file), add), name));
    }
    forest_.widths = builder.widths();
    TF_ASSIGN_OR_RETURN(forest_.trees, builder.Finish());
    if (std::ssize(forest_.trees.trees) == header.trees()) return OkStatus();
    return errors::DataLoss("it has ", forest_.trees.trees.size(), " of its ", header.trees(),
                            " trees");
  }

  const FileReader& read_;
  Header header_;
  stored::DataSpec spec_;
  Forest forest_;
};

}  // namespace

StatusOr<Forest> ReadForest(const FileReader& read) { return ForestReader(read).Read(); }

}  // namespace graphrun::forest
