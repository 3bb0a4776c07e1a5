#!/usr/bin/env bash
# Stocks the current folder with the files that the docs' commands name, for docs_test.cc. The folder
# also passes for a checkout after `make`.
#
#   tests/cli/docs_files.sh BUILD_FOLDER ZERO_OUT_PLUGIN TENSOR_PAIR_PLUGIN
set -euo pipefail
root=$(dirname "$0")/../..
build=$1

mkdir build compat released
ln -s "$build"/{graphrun,bindings,tests} build
ln -s "$root/testdata" .
cp -R "$root/examples" .
cp "$root/compat/op_history.pbtxt" compat
for copy in my_op.so {build,released}/my_op.so zero_out.so; do cp "$2" "$copy"; done
cp "$3" tensor_pair.so

# Each of these takes an x of three numbers, and gives y.
cp -R testdata/models/tf2 exported
cp -R exported retrained
build/graphrun run retrained --signature train --target StatefulPartitionedCall_1 \
  --save retrained/variables/variables
cp testdata/models/tf1/model-7 model.ckpt-1000
cp testdata/models/tf1/model-7.meta model.ckpt-1000.meta
printf 'a,b,c\n1,1,2\n' >rows.csv

cp testdata/graphs/tf1.1/mlp/graph.pb old.pb
cp testdata/models/noise.jpg cat.jpg
mkdir -p photos/cats
cp cat.jpg photos/cats/tom.jpg
cp -R testdata/scoring shop
cp -R testdata/keras_twice pets
printf '%s\n' cats dogs >folders.txt
printf '%s\n' cat dog >labels.txt
build/graphrun ops --out their_ops.pb

float='value { type: DT_FLOAT }'
placeholder() {
  echo "node { name: '$1' op: 'Placeholder' attr { key: 'dtype' value { type: $2 } } ${3:-} }"
}
constant() {
  echo "node { name: '$1' op: 'Const' attr { key: 'dtype' value { type: $2 } }"
  echo "  attr { key: 'value' value { tensor { dtype: $2 tensor_shape { dim: [$3] } $4 } } } }"
}
float_node() {
  echo "node { name: '$1' op: '$2' input: [$3] attr { key: 'T' $float } }"
}

# model.pb tells cats from dogs by the mean colour of the images x.
{
  placeholder x DT_FLOAT \
    "attr { key: 'shape' value { shape { dim: [{size: -1}, {size: -1}, {size: -1}, {size: 3}] } } }"
  constant axes DT_INT32 '{size: 2}' 'int_val: [1, 2]'
  constant dense/kernel DT_FLOAT '{size: 3}, {size: 2}' 'float_val: [1, 0, 0, 1, 0.5, -0.5]'
  constant dense/bias DT_FLOAT '{size: 2}' 'float_val: [0.25, 0]'
  float_node colour Mean "'x', 'axes'"
  float_node dense/MatMul MatMul "'colour', 'dense/kernel'"
  float_node logits BiasAdd "'dense/MatMul', 'dense/bias'"
  float_node y Softmax "'logits'"
  float_node loss L2Loss "'logits'"
} >stock.pbtxt
build/graphrun convert stock.pbtxt -o model.pb
sed 's/0.25, 0/0.5, 0/' stock.pbtxt >changed.pbtxt

{
  placeholder x DT_FLOAT
  float_node y Sign "'x'"
} >sign.pbtxt

{
  placeholder images DT_FLOAT
  placeholder classes DT_INT64
} >stock.pbtxt
build/graphrun run stock.pbtxt --feed 'images=[[[[1,0,0]]],[[[0,1,0]]]]' --fetch images=in.npy
# Thirty-two examples, for a batch.
build/graphrun run stock.pbtxt --fetch images=x.npy --fetch classes=labels.npy \
  --feed "images=[$(printf '[[[1,0,0]]],[[[0,1,0]]],%.0s' {1..15})[[[1,1,0]]],[[[0,1,1]]]]" \
  --feed "classes=[$(printf '0,1,%.0s' {1..15})0,1]"
rm stock.pbtxt
