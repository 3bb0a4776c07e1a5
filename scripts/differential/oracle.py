"""Runs trials in TensorFlow, in a process of its own, since bad input can make it abort."""

import contextlib
import multiprocessing
import os
import re
import signal
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from typing import Any

import numpy as np
import tensorflow as tf

from .dtypes import INEXACT, Array, array
from .equivalents import Equivalent, replace_op
from .graphs import Trial

TIME_LIMIT_SECONDS = 60
NO_KERNEL = re.compile("OpKernel|Unsupported data type|type not supported")
REFUSALS = {
    tf.errors.InvalidArgumentError: "INVALID_ARGUMENT",
    tf.errors.OutOfRangeError: "OUT_OF_RANGE",
    tf.errors.DataLossError: "DATA_LOSS",
    tf.errors.FailedPreconditionError: "FAILED_PRECONDITION",
}

Shape = list[int | None] | None


@dataclass
class Answer:
    """Results, or a refusal with its status, or neither if TensorFlow cannot judge the call."""

    values: dict[str, Array] = field(default_factory=dict)
    shapes: dict[str, Shape] = field(default_factory=dict)
    status: str = ""
    message: str = ""
    # The tensor whose sum was differentiated, the nodes that were added for it, and the gradients.
    objective: str = ""
    objective_graph: bytes = b""
    gradients: dict[str, Array] = field(default_factory=dict)


def session_config() -> Any:
    config = tf.compat.v1.ConfigProto(
        intra_op_parallelism_threads=1, inter_op_parallelism_threads=-1
    )
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    config.graph_options.optimizer_options.opt_level = tf.compat.v1.OptimizerOptions.L0
    return config


def add_gradients(trial: Trial, session: Any, answer: Answer) -> None:
    """Differentiates a randomly weighted sum of one result, where TensorFlow can."""
    candidates = [name for name, dtype in trial.fetches.items() if dtype in INEXACT]
    if not candidates or not trial.sources:
        return
    rng = np.random.default_rng(list(trial.scope.encode()))
    name = candidates[rng.integers(len(candidates))]
    weights = array(rng.uniform(-1, 2, np.shape(answer.values[name])), trial.fetches[name])
    graph = session.graph
    with graph.name_scope(f"{trial.scope}/"):
        factor = tf.constant(weights, name="weights")
        objective = tf.raw_ops.Mul(x=graph.get_tensor_by_name(name), y=factor, name="objective")
    try:
        found = tf.gradients(objective, [graph.get_tensor_by_name(x) for x in trial.sources])
        pairs = zip(trial.sources, found, strict=True)
        dense = {x: tf.convert_to_tensor(gradient) for x, gradient in pairs if gradient is not None}
        gradients = session.run(dense, trial.feeds) if dense else {}
    except Exception:  # Gradient functions raise errors of every kind.
        return
    answer.gradients = {x: value for x, value in gradients.items() if np.isfinite(value).all()}
    answer.objective = objective.name
    nodes = [factor.op.node_def, objective.op.node_def]
    answer.objective_graph = tf.compat.v1.GraphDef(node=nodes).SerializeToString()


def reason_of(message: str) -> str:
    """Without the stack trace before it, and the node after it."""
    reason = re.split(r"Node: '.*'", message)[-1]
    return re.split(r"\[\[|for '\{\{node|Original stack trace", reason)[0]


def evaluate(trial: Trial) -> Answer:
    with tf.Graph().as_default() as graph:
        try:
            tf.import_graph_def(trial.graph, name="")
        except ValueError as error:
            return Answer(status="INVALID_ARGUMENT", message=reason_of(str(error)))
        except tf.errors.OpError as error:
            return Answer(message=error.message)
        with tf.compat.v1.Session(config=session_config()) as session:
            try:
                values = session.run({name: name for name in trial.fetches}, trial.feeds)
            except tf.errors.OpError as error:
                status = "" if NO_KERNEL.search(error.message) else REFUSALS.get(type(error), "")
                return Answer(status=status, message=reason_of(error.message))
            except UnicodeDecodeError as error:
                return Answer(message=str(error))
            answer = Answer(values)
            for name in trial.fetches:
                shape = graph.get_tensor_by_name(name).shape
                answer.shapes[name] = None if shape.rank is None else shape.as_list()
            add_gradients(trial, session, answer)
            return answer


def serve(connection: Connection) -> None:
    """Answers until the other end closes. The alarm ends the process if TensorFlow hangs."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    with contextlib.suppress(EOFError, ConnectionError):
        while True:
            trial, op, equivalent = connection.recv()
            signal.alarm(TIME_LIMIT_SECONDS)
            try:
                if equivalent:
                    replace_op(trial, op, equivalent)
                answer = evaluate(trial)
            except Exception as error:
                answer = Answer(message=repr(error))
            signal.alarm(0)
            connection.send(answer)


def supervise(connection: Connection, other_end: Connection) -> None:
    """Forks a server, and another whenever that dies."""
    other_end.close()
    while True:
        server = os.fork()
        if server == 0:
            serve(connection)
            os._exit(0)
        if os.waitpid(server, 0)[1] == 0:
            return
        connection.send(Answer(message="TensorFlow aborted or hung"))


class Oracle:
    """Its processes are forked, to import TensorFlow only once.

    A fork lacks the threads that TensorFlow has started, even just to trace a function. So make the
    oracle first: all of its servers descend from this process as it is then.
    """

    def __init__(self) -> None:
        context = multiprocessing.get_context("fork")
        self._connection, theirs = context.Pipe()
        context.Process(target=supervise, args=(theirs, self._connection), daemon=True).start()
        theirs.close()

    def ask(self, trial: Trial, op: str, equivalent: Equivalent | None) -> Answer:
        self._connection.send((trial, op, equivalent))
        answer: Answer = self._connection.recv()
        return answer
