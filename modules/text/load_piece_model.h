// Checks a SentencePiece model, and has the library load it.
#ifndef GRAPHRUN_MODULES_TEXT_LOAD_PIECE_MODEL_H_
#define GRAPHRUN_MODULES_TEXT_LOAD_PIECE_MODEL_H_

#include <memory>
#include <string>

#include "modules/text/sentencepiece/piece_model.h"
#include "runtime/core/status.h"

namespace graphrun::text {

StatusOr<std::unique_ptr<PieceModel>> LoadPieceModel(const std::string& serialized);

}  // namespace graphrun::text

#endif  // GRAPHRUN_MODULES_TEXT_LOAD_PIECE_MODEL_H_
