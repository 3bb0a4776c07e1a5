"""Compares graphrun with TensorFlow on random calls of single ops."""

import argparse
import collections
import copy
import re
import sys
from pathlib import Path

import tensorflow as tf

from .case_folder import write_case
from .draw import Draw
from .graphs import Builder, Trial
from .judge import AGREE, BOTH_REFUSE, HARMLESS, Case, judge
from .oracle import Oracle
from .program import Program
from .recipes import Recipe, family_names, load_recipes


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m scripts.differential", description=__doc__)
    add = parser.add_argument
    add("graphrun", help="the program to test")
    add("--family", nargs="+", choices=family_names(), default=family_names())
    add("--op", nargs="+", help="only these ops")
    add("--calls", type=int, default=40, help="for each op; default 40")
    add("--seed", type=int, default=0)
    add("--spoil", type=float, default=0.2, help="the share of calls to damage; default 0.2")
    add("--keep", type=Path, metavar="FOLDER", help="write each failing call as a case")
    add("--show", type=int, default=2, help="calls to print for each op and verdict; default 2")
    add("-v", "--verbose", action="store_true", help="print harmless verdicts too")
    return parser.parse_args()


def for_tensorflow(recipe: Recipe, trial: Trial) -> Trial:
    if recipe.stand_in:
        trial = copy.deepcopy(trial)
        for node in list(trial.graph.node):
            if node.op == recipe.op:
                recipe.stand_in(node, trial.graph)
    return trial


def draw_cases(recipe: Recipe, oracle: Oracle, arguments: argparse.Namespace) -> list[Case]:
    cases = []
    for number in range(arguments.calls):
        d = Draw(recipe.op, arguments.seed, number)
        results = recipe.draw(d)
        spoiled = d.flip(arguments.spoil) and recipe.spoil
        trial = Builder(d, f"call{number}", spoiled).build(results)
        if trial.spoiled or not recipe.gradient:
            trial.sources.clear()
        answer = oracle.ask(for_tensorflow(recipe, trial), recipe.op, recipe.equivalent)
        if recipe.excuse and re.search(recipe.excuse, answer.message):
            answer.status = ""
        cases.append(Case(trial, answer, recipe.rtol))
    return cases


def report(recipe: Recipe, cases: list[Case], arguments: argparse.Namespace) -> None:
    seen: collections.Counter[str] = collections.Counter()
    for case in cases:
        name = f"{recipe.op}.{recipe.draw.__name__}.{arguments.seed}.{case.trial.scope}"
        failed = case.verdict not in HARMLESS
        if failed and arguments.keep:
            write_case(case, arguments.keep / name)
        expected = case.verdict == AGREE or (case.verdict == BOTH_REFUSE and case.trial.spoiled)
        if failed or (arguments.verbose and not expected):
            seen[case.verdict] += 1
            if seen[case.verdict] <= arguments.show:
                print(f"{name}: {case.verdict}{' (spoiled)' if case.trial.spoiled else ''}")
                print(f"    {'; '.join(case.trial.summary)[:400]}\n    {case.reason[:400]}")
    if seen:
        print(f"{recipe.op}: {tally(collections.Counter(case.verdict for case in cases))}")
    sys.stdout.flush()


def tally(verdicts: collections.Counter[str]) -> str:
    return ", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common())


def main() -> int:
    arguments = parse_arguments()
    recipes = load_recipes(arguments.family)
    if arguments.op:
        if unknown := set(arguments.op) - {recipe.op for recipe in recipes}:
            sys.exit(f"no family draws {', '.join(sorted(unknown))}")
        recipes = [recipe for recipe in recipes if recipe.op in arguments.op]

    oracle = Oracle()
    verdicts: collections.Counter[str] = collections.Counter()
    program = Program(arguments.graphrun)
    for recipe in recipes:
        cases = draw_cases(recipe, oracle, arguments)
        judge(program, cases)
        report(recipe, cases, arguments)
        verdicts.update(case.verdict for case in cases)
        # Otherwise a recipe that draws nothing valid would pass unnoticed.
        if not any(case.answer.values for case in cases):
            print(f"{recipe.op}: TensorFlow ran no call: {cases[0].answer.message[:400]}")
            verdicts["untested"] += 1
    print(f"TensorFlow {tf.__version__}, {len({r.op for r in recipes})} ops: {tally(verdicts)}")
    return 0 if set(verdicts) <= set(HARMLESS) else 1


if __name__ == "__main__":
    sys.exit(main())
