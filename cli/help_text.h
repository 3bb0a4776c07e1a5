// What --help prints below the flags of each command.
#ifndef GRAPHRUN_CLI_HELP_TEXT_H_
#define GRAPHRUN_CLI_HELP_TEXT_H_

namespace graphrun::cli {

inline constexpr char kMainFooter[] = R"(Start with:
  graphrun inspect model.pb

'graphrun COMMAND --help' has the flags of a command, and examples.
Exit status: 0 done; 1 the model, an input or the run is at fault; 2 wrong usage.)";

inline constexpr char kRunFooter[] =
    R"(A TENSOR is a key of the signature, or 'node:1', or 'node' for output 0. A SOURCE is one of:
  in.npy               a NumPy array
  in.npz, in.npz:NAME  an archive's only array, the one named like the tensor, or NAME
  in.csv               a row of numbers for each example
  photo.jpg            for a string input, any file's bytes
  0.5, true, [[1,2]]   a literal; text needs quotes of its own: 'x="some text"'
'--feed in.npz' feeds each array to the tensor of its name.

The model is restored, each --init runs, the targets run --steps times, and the fetches run once.
Without a --fetch or a --target, the fetches are the signature's outputs.

Examples:
  graphrun run model.pb --feed x=in.npy --fetch y
  graphrun run model.pb --feed 'x=[[1,2]]' --feed keep_prob=1.0 --fetch y=out.npy
  graphrun run saved_model --feed features=rows.csv
  graphrun run mobilenet.pb --image cat.jpg --mean 127.5 --scale 1/127.5 --labels labels.txt
  graphrun run model.ckpt --feed data.npz --target train --steps 100 --fetch loss --save new)";

inline constexpr char kBenchFooter[] =
    R"(Times the targets and fetches together, after a warm-up. Without any, it times the signature's
outputs, or else the likeliest output. Inputs without a --feed are made up.
'graphrun run --help' describes feeds.

Examples:
  graphrun bench model.pb
  graphrun bench model.pb --shape x=8,224,224,3 --fetch y --threads 1 --json)";

inline constexpr char kInspectFooter[] =
    R"(Lists the signatures or likely outputs, the inputs and any missing ops, and suggests a 'run'
command.

Examples:
  graphrun inspect model.pb
  graphrun inspect model.pb --json)";

inline constexpr char kShapesFooter[] = R"(Exits with status 1 if the shapes contradict each other.

Examples:
  graphrun shapes model.pb
  graphrun shapes model.pb --shape x=1,224,224,3 --json)";

inline constexpr char kFreezeFooter[] =
    R"(Without --fetch or --target, the signature gives the inputs and outputs. The result needs no
checkpoint, asset or initialiser, and TensorFlow runs it too.

Examples:
  graphrun freeze exported/ -o frozen.pb
  graphrun freeze model.ckpt-1000.meta --fetch logits -o frozen.pb)";

inline constexpr char kGradFooter[] =
    R"(Writes the graph with the gradients added, and prints their names. --check compares them
with finite differences instead, and exits with status 1 if they differ.

--minimize writes a graph that trains the model, and suggests the 'run' command. Its --of is the
loss, or with --loss an output. Its --wrt are variables or constants, by name or by a pattern such
as 'dense/*'; the default is the trainable variables.

Examples:
  graphrun grad model.pb --of loss --wrt weights --wrt bias -o gradients.pb
  graphrun grad exported/ --of scores --wrt image -o saliency.pb --json
  graphrun grad model.pb --plugin my_op.so --of y --wrt x --check --order 2
  graphrun grad frozen.pb --minimize --of scores --loss cross-entropy --wrt 'dense/*' -o train.pb)";

}  // namespace graphrun::cli

#endif  // GRAPHRUN_CLI_HELP_TEXT_H_
