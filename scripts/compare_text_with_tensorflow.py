#!/usr/bin/env python3
"""Holds graphrun's tokenizers against TensorFlow Text's, on generated strings of many scripts.

It needs tensorflow-text and sentencepiece. Strings have only the characters that this Python knows,
since the two sides may have different releases of Unicode.
"""

import argparse
import gzip
import io
import random
import tempfile
import unicodedata
from collections.abc import Callable
from pathlib import Path
from typing import Any

import sentencepiece
import tensorflow as tf
import tensorflow_text as text
from side_by_side import Case, plain

SENTENCE = "the quick brown fox jumps over a lazy dog and runs unaffable tokens 2024 été naïve"
WORDS = SENTENCE.split()
ODD_PARTS = [
    *" \t\n\u00a0\u2003\u3000.,!'#—«。\0\u200b\u0301ﬁ①Ⅷİß㈱😀",
    "##",
    "  ",
    "[UNK]",
    "a" * 120,
]
INVALID_BYTES = [b"\xff", b"\x80", b"\xc3", b"\xe4\xb8", b"\xed\xa0\x80", b"\xf0\x9f", b"\xc0\xaf"]
SCRIPTS = [0xC0, 0x390, 0x410, 0x5D0, 0x620, 0x900, 0xE00, 0x1100, 0x3040, 0x4E00, 0xAC00, 0xFF00]


def character(dice: random.Random, first: int, count: int) -> str:
    while unicodedata.category(found := chr(first + dice.randrange(count))) in ("Cn", "Cs"):
        pass
    return found


def sentence(dice: random.Random, is_hard: bool) -> bytes:
    def part() -> bytes:
        kind = dice.random() if is_hard else 0
        if kind < 0.45:
            word = dice.choice(WORDS)
            return dice.choice([word, word, word.title(), word + "s", word + ","]).encode() + b" "
        if kind < 0.7:
            first = dice.choice(SCRIPTS)
            return "".join(character(dice, first, 40) for _ in range(dice.randint(1, 4))).encode()
        if kind < 0.9:
            return dice.choice(ODD_PARTS).encode()
        return character(dice, 0, 0x30000).encode() if kind < 0.96 else dice.choice(INVALID_BYTES)

    return b"".join(part() for _ in range(dice.randrange(12 if is_hard else 40))).rstrip(b"\0")


def vocabulary() -> list[str]:
    letters = [
        *"abcdefghijklmnoprstuvwy0123é",
        *(chr(s + i) for s in SCRIPTS for i in range(1, 30)),
    ]
    pieces = [*WORDS[:9], "un", "aff", "able", "to", "ken", *letters]
    return ["[UNK]", *dict.fromkeys([*pieces, *("##" + piece for piece in pieces), *".,#。"])]


def piece_model(folder: Path, has_nfkc: bool, **options: Any) -> bytes:
    dice = random.Random(0)
    lines = (
        sentence(dice, i % 4 == 0).decode(errors="ignore").replace("\0", "") for i in range(800)
    )
    if not has_nfkc:  # That table is large.
        (folder / "rules.tsv").write_text("54\t74\nFB01\t66 69\nA0\t20\n65 301\tE9\n200B\t\n")
        options["normalization_rule_tsv"] = str(folder / "rules.tsv")
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=lines,
        model_writer=model,
        vocab_size=480,
        hard_vocab_limit=False,
        character_coverage=0.98,
        user_defined_symbols=["[UNK]"],
        minloglevel=2,
        **options,
    )
    return model.getvalue()


def tokenizers(folder: Path, is_small: bool) -> dict[str, Callable[[Any], Any]]:
    words = vocabulary()
    unigram = piece_model(folder, has_nfkc=not is_small)
    bpe = piece_model(folder, has_nfkc=False, model_type="bpe", byte_fallback=True)

    def table() -> Any:
        ids = tf.range(len(words), dtype=tf.int64)
        return tf.lookup.StaticVocabularyTable(tf.lookup.KeyValueTensorInitializer(words, ids), 1)

    def there_and_back(tokenizer: Any, x: Any) -> Any:
        return tokenizer.tokenize_with_offsets(x), tokenizer.detokenize(tokenizer.tokenize(x))

    def pieces(model: bytes, **options: Any) -> Callable[[Any], Any]:
        return lambda x: there_and_back(text.SentencepieceTokenizer(model, **options), x)

    def fast_pieces(x: Any) -> Any:
        tokenizer = text.FastSentencepieceTokenizer(unigram, add_bos=True, add_eos=True)
        backwards = text.FastSentencepieceTokenizer(unigram, reverse=True).tokenize(x)
        return tokenizer.tokenize(x), backwards, tokenizer.detokenize(backwards)

    def piece_lists(x: Any) -> Any:
        tokenizer = text.SentencepieceTokenizer(unigram, nbest_size=3, return_nbest=True)
        names = tokenizer.id_to_string(tf.range(tokenizer.vocab_size()))
        # The ways to cut a run of one letter tie, and the library's releases differ on them.
        return (
            tokenizer.tokenize(tf.strings.regex_replace(x, "aa+", "a")),
            names,
            tokenizer.string_to_id(x),
        )

    def normalized(x: Any) -> Any:
        result, offsets_map = text.normalize_utf8_with_offsets_map(x, "NFKD")
        ends = tf.ragged.range(tf.cast(tf.strings.length(result), tf.int64) + 1)
        forms = [text.normalize_utf8(x, form) for form in ("NFC", "NFD", "nfkc")]
        return text.case_fold_utf8(x), forms, result, text.find_source_offsets(offsets_map, ends)

    def trimmed(x: Any) -> Any:
        lengths = tf.cast(tf.strings.length(x), tf.int64)
        segments = [tf.ragged.range(lengths * k % 11) for k in (1, 3, 7)]
        return text.RoundRobinTrimmer(11).trim(segments), text.RoundRobinTrimmer(8).generate_mask(
            segments
        )

    def ngrams(x: Any) -> Any:
        join, tokens = text.Reduction.STRING_JOIN, tf.strings.split(x)
        return [
            text.ngrams(t, 3, -1, join, "|") for t in (tokens, tokens.to_tensor(shape=[None, 4]))
        ]

    return {
        "bert": lambda x: text.BertTokenizer(table(), lower_case=True).tokenize(x),
        "bert_offsets": lambda x: text.BertTokenizer(
            table(), token_out_type=tf.string
        ).tokenize_with_offsets(x),
        "wordpiece": lambda x: text.WordpieceTokenizer(
            table(), token_out_type=tf.string, max_chars_per_token=4, split_unknown_characters=True
        ).tokenize_with_offsets(tf.strings.split(x)),
        "fast_bert": lambda x: text.FastBertTokenizer(
            words, lower_case_nfd_strip_accents=True
        ).tokenize(x),
        "fast_normalizer": lambda x: text.FastBertNormalizer(not is_small).normalize_with_offsets(
            x
        ),
        "fast_wordpiece": lambda x: there_and_back(
            text.FastWordpieceTokenizer(words, support_detokenization=True), x
        ),
        "fast_words": lambda x: text.FastWordpieceTokenizer(
            words, token_out_type=tf.string, no_pretokenization=True
        ).tokenize_with_offsets(tf.strings.split(x)),
        "unigram": pieces(unigram, add_bos=True, add_eos=True),
        "bpe": pieces(bpe, out_type=tf.string, reverse=True),
        "piece_lists": piece_lists,
        "fast_sentencepiece": fast_pieces,
        "whitespace": lambda x: text.WhitespaceTokenizer().tokenize_with_offsets(x),
        "script": lambda x: [
            text.UnicodeScriptTokenizer(keeps).tokenize_with_offsets(x) for keeps in (False, True)
        ],
        "regex": lambda x: text.regex_split_with_offsets(x, r"\s+|[.,#]|\bo", "[.#]"),
        "normalize": normalized,
        "trim": trimmed,
        "ngrams": ngrams,
    }


def compare(
    arguments: argparse.Namespace, folder: Path, build: Callable[[Any], Any], strings: Any
) -> bool:
    with tf.Graph().as_default() as graph, tf.compat.v1.Session() as session:
        results = build(tf.compat.v1.placeholder(tf.string, [None], "x"))
        fetches = [
            tf.identity(t, "y").name for t in tf.nest.flatten(results, expand_composites=True)
        ]
        session.run(tf.compat.v1.tables_initializer("init"))
        folder.mkdir(parents=True)
        model = gzip.compress(graph.as_graph_def().SerializeToString(), mtime=0)
        (folder / "graph.pb.gz").write_bytes(model)
        case = Case(arguments.graphrun, folder, "graph.pb.gz", ["init"])
        run = session.make_callable(fetches, ["x:0"])
        case.write(
            {"x:0": strings},
            dict(zip(fetches, run(strings), strict=True)),
            f"tensorflow-text {text.__version__}",
        )
        return case.report(lambda: run(strings), arguments.time)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graphrun", type=Path)
    parser.add_argument("names", nargs="*", help="the tokenizers; by default all")
    parser.add_argument("--count", type=int, default=100_000, help="how many strings")
    parser.add_argument("--time", action="store_true", help="time them, on plain sentences")
    parser.add_argument("--keep", type=Path, help="leave the cases in this folder")
    arguments = parser.parse_args()
    dice = random.Random(1)
    strings = [sentence(dice, not arguments.time) for _ in range(arguments.count)]
    with tempfile.TemporaryDirectory() as scratch:
        builds = tokenizers(Path(scratch), is_small=arguments.count < 100)
        agreed = [
            compare(
                arguments,
                (arguments.keep or Path(scratch)) / name,
                builds[name],
                plain(strings).astype(object),
            )
            for name in arguments.names or builds
        ]
    print(f"{sum(agreed)} of {len(agreed)} agree on {arguments.count} strings")
    return 0 if all(agreed) else 1


if __name__ == "__main__":
    raise SystemExit(main())
