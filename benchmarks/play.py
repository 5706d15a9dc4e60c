"""The cost of a float round beside a plain NumPy loop, and how time grows with T. Run `python -m benchmarks.play`."""

import math
import secrets
import time

import numpy as np

from verify.cli.play_report import watch
from verify.online import Orthogonal, Random, Replay, Setting, play, standings
from verify.online.learners import LEARNERS

REPEATS = 9


def plain_ogd(gradients):
    rounds, dimension = gradients.shape
    rate, point, total, loss = 1 / math.sqrt(rounds), np.zeros(dimension), np.zeros(dimension), 0.0
    for gradient in gradients:
        loss += gradient @ point
        total += gradient
        point -= rate * gradient
    return loss + math.sqrt(total @ total)


def plain_projected_ogd(gradients):
    rounds, dimension = gradients.shape
    rate, point, total, loss = 1 / math.sqrt(rounds), np.zeros(dimension), np.zeros(dimension), 0.0
    for gradient in gradients:
        loss += gradient @ point
        total += gradient
        point -= rate * gradient
        if (square := point @ point) > 1:
            point /= math.sqrt(square)
    return loss + math.sqrt(total @ total)


def plain_adaptive_ogd(gradients):
    rounds, dimension = gradients.shape
    total, loss = np.zeros(dimension), 0.0
    for played, gradient in enumerate(gradients):
        point = total * (-1 / math.sqrt(total @ total + rounds - played))
        loss += gradient @ point
        total += gradient
    return loss + math.sqrt(total @ total)


def plain_gradient_ascent(gradients):
    rounds, dimension = gradients.shape
    rate, point, total, loss = math.sqrt(2 / rounds), np.full(dimension, 1 / dimension), np.zeros(dimension), 0.0
    counts = np.arange(1.0, dimension + 1)
    for gradient in gradients:
        loss += gradient @ point
        total += gradient
        point -= rate * gradient
        point = np.maximum(point - ((np.sort(point)[::-1].cumsum() - 1) / counts).max(), 0)
    return loss - total.min()


def plain_hedge(gradients):
    rounds, dimension = gradients.shape
    rate, total, loss = math.sqrt(2 * math.log(dimension) / rounds), np.zeros(dimension), 0.0
    for gradient in gradients:
        weights = np.exp(rate * (total.min() - total))
        loss += gradient @ (weights / weights.sum())
        total += gradient
    return loss - total.min()


def plain_follow_the_leader(gradients):
    total, loss = np.zeros(gradients.shape[1]), 0.0
    for gradient in gradients:
        point = total * (-1 / (math.sqrt(total @ total) or 1))
        loss += gradient @ point
        total += gradient
    return loss + math.sqrt(total @ total)


PLAIN = {
    "ogd": plain_ogd,
    "projected-ogd": plain_projected_ogd,
    "adaptive-ogd": plain_adaptive_ogd,
    "gradient-ascent": plain_gradient_ascent,
    "hedge": plain_hedge,
    "follow-the-leader": plain_follow_the_leader,
}


def timed(function, *arguments):
    start = time.thread_time()
    result = function(*arguments)
    return time.thread_time() - start, result


def compare_rounds(seed):
    print("| Learner | d | verify, µs a round | Plain NumPy | Ratio |\n| --- | ---: | ---: | ---: | ---: |")
    for dimension, rounds in ((10, 20_000), (10_000, 1_000)):
        gradients = np.random.default_rng(seed).standard_normal((rounds, dimension))
        gradients /= np.linalg.norm(gradients, axis=1, keepdims=True)
        for name, kind in LEARNERS.items():
            setting = Setting(rounds, dimension, domain=kind.domains[0])
            ours = plain = math.inf
            for _ in range(REPEATS):
                our_time, final = timed(play, kind(setting), Replay(setting, gradients), setting)
                plain_time, regret = timed(PLAIN[name], gradients)
                assert math.isclose(final.regret, regret, rel_tol=1e-6)
                ours, plain = min(ours, our_time / rounds * 1e6), min(plain, plain_time / rounds * 1e6)
            print(f"| {name} | {dimension:,} | {ours:.2f} | {plain:.2f} | {ours / plain:.2f} |", flush=True)


def compare_horizons(seed):
    print("| OGD at d = 10 against | T | Seconds | µs a round |\n| --- | ---: | ---: | ---: |")
    for name in ("random", "orthogonal"):
        for rounds in (10**3, 10**4, 10**5, 10**6):
            setting = Setting(rounds, 10)
            adversary = Random(setting, seed) if name == "random" else Orthogonal(setting)
            run = standings(LEARNERS["ogd"](setting), adversary, setting, 100)
            seconds, _ = timed(list, watch(run, rounds))
            print(f"| {name} | {rounds:,} | {seconds:.3f} | {seconds / rounds * 1e6:.2f} |", flush=True)


if __name__ == "__main__":
    fresh_seed = secrets.randbits(32)
    print(f"Seed {fresh_seed}. CPU time; a round's cost is the best of {REPEATS} alternating runs.\n")
    compare_rounds(fresh_seed)
    print()
    compare_horizons(fresh_seed)
