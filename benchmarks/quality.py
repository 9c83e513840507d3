"""`python -m benchmarks.quality [SECTION]...` prints the tables of docs/default-optimiser.md.

Our runs are made by `pisa study`, in a temporary folder or, to resume, in $QUALITY_OUT.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import moocore
import numpy as np
from scipy import stats

from benchmarks import peers
from benchmarks.scores import HELD_OUT, OTHER, STANDARD, TRIALS, WFG
from benchmarks.timing import marked, table
from monitor import minimize
from monitor.assessment.sources import from_study
from pisa_variators.models.blend import PARTS

SEEDS = 5
FULL = {"population": 210, "evaluations": 50_000}
CLASSIC = {name: {"variator": "sbx", "selector": name} for name in ("nsga2", "nsga3", "ibea")}
SAMPLE = (
    "wfg4-3 wfg6-5 wfg8-3 wfg8-7 wfg9-5 wfg1-3 dtlz1-3 dtlz7-3 rotated-3 curved-3 wide-3".split()
)


def _toml(values):
    return "".join(f"{key} = {json.dumps(value)}\n" for key, value in values.items())


def _describe(trial, folder):
    """The keys by which a study names the trial's problem."""
    problem = trial.problem
    if problem.builtin:
        sizes = {"objectives": trial.dim, "variables": problem.n_variables}
        return {"problems": trial.name, **sizes} | ({"k": problem.k} if problem.k else {})
    source = "from benchmarks.awkward import HELD_OUT, TUNING\n"
    (folder / "model.py").write_text(f"{source}evaluate = (TUNING | HELD_OUT)[{trial.name!r}]\n")
    keys = {"function": "model.py:evaluate", "vectorized": True, "journal": False}
    keys |= {"objectives": trial.dim, "constraints": problem.n_constraints}
    keys |= {"lower": problem.lower.tolist(), "upper": problem.upper.tolist()}
    (folder / "problem.toml").write_text(_toml(keys | {"integers": problem.integers}))
    return {"problems": "problem.toml"}


def fronts(trial, algorithms, runs=SEEDS, **settings):
    """Each algorithm's final fronts."""
    folder = ROOT / f"{trial.label}-{'-'.join(map(str, settings.values()))}"
    folder.mkdir(parents=True, exist_ok=True)
    text = _toml({"runs": runs, "seed": 1, **_describe(trial, folder), **settings})
    text += "".join(f"[algorithms.{name}]\n{_toml(keys)}" for name, keys in algorithms.items())
    (folder / "study.toml").write_text(text)
    command = [sys.executable, "-m", "monitor.cli", "study", folder / "study.toml", "--no-report"]
    done = subprocess.run([*command, "--out", folder / "out"], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    found = from_study(folder / "out")[1][0].algorithms
    return {each.name: [each.load(run)[0] for run in each.runs] for each in found}


def median(trial, runs):
    return float(np.median([trial.score(front) for front in runs]))


def _igd_plus(trial, runs):
    reference = trial.scale(trial.problem.front(5000))
    return np.median([moocore.igd_plus(trial.scale(front), ref=reference) for front in runs])


def targets():
    """The default against the best peer on each standard problem."""
    full, half, ranks = {}, {}, []
    for trial in STANDARD:
        found = fronts(trial, {"default": {}, **CLASSIC}, **FULL)
        full[trial.label] = median(trial, found["default"])
        ranks.append(stats.rankdata([_igd_plus(trial, runs) for runs in found.values()]))
        if trial.hollow:
            found = fronts(trial, {"default": {}}, **FULL | {"evaluations": 25_000})
            half[trial.label] = median(trial, found["default"])

    def cell(trial):
        ours = [scores[trial.label] for scores in (full, half) if trial.label in scores]
        marks = (marked(f"{score:.4f}", score >= trial.best_peer) for score in ours)
        return f"{' / '.join(marks)} ({trial.best_peer:.4f})"

    for title, trials, dims in (
        ("WFG4 to 9", WFG, (3, 5, 7, 9)),
        ("Other problems", OTHER, (3, 5)),
    ):
        rows = (
            [name, *(cell(TRIALS[f"{name}-{dim}"]) for dim in dims)]
            for name in dict.fromkeys(trial.name for trial in trials)
        )
        table(title, ["Ours (best peer)", *(f"M = {dim}" for dim in dims)], rows)

    def count(what, scores, trials, least):
        wins = sum(scores[trial.label] >= trial.best_peer for trial in trials)
        return [what, marked(f"{wins} of {len(trials)}", wins >= least), f"≥ {least}"]

    ratio = stats.gmean([trial.shortfall_ratio(full[trial.label]) for trial in WFG])
    worst = min(full[trial.label] / trial.best_peer - 1 for trial in OTHER)
    ours, *others = np.mean(ranks, axis=0)
    listed = ", ".join(f"`{name}` {rank:.2f}" for name, rank in zip(CLASSIC, others))
    rows = [
        count("WFG4 to 9 at or above the best peer", full, WFG, 22),
        ["Shortfall over the best peer's", marked(f"{ratio:.2f}", ratio <= 0.5), "≤ 0.5"],
        count("The same with half the evaluations", half, WFG, 16),
        count("Other problems at or above the best peer", full, OTHER, 10),
        [
            "The worst of them, against its best peer",
            marked(f"{worst:+.2%}", worst >= -0.01),
            "≥ -1%",
        ],
        ["Mean rank by IGD+", marked(f"{ours:.2f}", ours < min(others)), f"below {listed}"],
    ]
    table("Summary", ["Measure", "Result", "Target"], rows)


def _pymoo_front(name, problem, seed, population, evaluations):
    from pymoo.optimize import minimize

    algorithm = peers.pymoo_algorithm(name, population, problem.n_objectives)
    generations = ("n_gen", evaluations // population)
    result = minimize(peers.pymoo_problem(problem), algorithm, generations, seed=seed)
    return result.pop.get("F")[result.pop.get("FEAS").ravel()]


def _comparison(title, trials, with_pymoo, **settings):
    def row(trial):
        found = fronts(trial, {"default": {}, **CLASSIC}, **settings)
        if with_pymoo:
            run = partial(_pymoo_front, "nsga3", trial.problem, **settings)
            found["pymoo"] = [run(seed) for seed in range(3)]
        ours, *others = (median(trial, runs) for runs in found.values())
        cells = marked(f"{ours:.4f}", round(ours, 4) >= round(max(others), 4))
        sizes = f"{trial.dim}, {trial.problem.n_variables}"
        return [trial.name, sizes, cells, *(f"{score:.4f}" for score in others)]

    names = ["Default", *(f"`{name}`" for name in CLASSIC), *["pymoo NSGA-III"] * with_pymoo]
    table(title, ["Problem", "M, n", *names], map(row, trials))


def unseen():
    _comparison("Problems kept aside", HELD_OUT, True, **FULL)


def small():
    trials = [TRIALS[label] for label in ("wfg4-3", "wfg9-5", "dtlz4-3", "dtlz7-5")]
    trials += [trial for trial in HELD_OUT if trial.problem.n_variables <= 20]
    _comparison("2,000 evaluations, at the default population", trials, False, evaluations=2000)


def parts():
    """What is lost when one part is switched off."""
    trials = [TRIALS[label] for label in SAMPLE]
    algorithms = {"default": {}} | {part: {"set.variator.without": part} for part in PARTS}
    algorithms |= {"sbx": {"variator": "sbx"}, "nsga2": {"selector": "nsga2"}}
    changes = []
    for trial in trials:
        found = fronts(trial, algorithms, 3, **FULL | {"evaluations": 20_000})
        whole, *others = (np.mean([trial.score(f) for f in runs]) for runs in found.values())
        changes.append(np.array(others) / whole - 1)
    names = [*(f"`{part}` off" for part in PARTS), "`sbx` for `blend`", "`nsga2` for `volume`"]

    def row(name, own):
        losses = [
            f"{own[i]:+.1%} on {trials[i].label}" for i in own.argsort()[:3] if own[i] < -0.002
        ]
        return [name, ", ".join(losses), f"{own.max():+.1%} on {trials[own.argmax()].label}"]

    header = ["Change", "Largest losses of hypervolume", "Best change"]
    table("Parts", header, map(row, names, np.transpose(changes)))


def partners():
    """Each of the two modules with a stock partner."""
    if not peers.STOCK:
        return print("\nSTOCK_PISA is not set, so there are no stock partners.")

    def stock(side, name):
        files = peers.STOCK / name, peers.STOCK / f"{name}_param.txt"
        return dict(zip((f"{side}_command", f"{side}_params"), map(str, files)))

    pairs = {
        f"{v}-{s}": {"variator": v, **stock("selector", s)}
        for s in ("nsga2", "spea2")
        for v in ("blend", "sbx")
    }
    pairs |= {f"wfg-{s}": {"selector": s, **stock("variator", "wfg")} for s in ("volume", "nsga2")}

    def row(trial):
        scores = [
            median(trial, runs)
            for runs in fronts(trial, pairs, 3, population=100, evaluations=10_000).values()
        ]
        cells = (marked(f"{a:.3f} / {b:.3f}", a > b) for a, b in zip(scores[::2], scores[1::2]))
        return [trial.label, *cells]

    header = [
        "`blend` / `sbx`, stock NSGA2",
        "The same, stock SPEA2",
        "`volume` / `nsga2`, stock WFG",
    ]
    trials = (TRIALS[label] for label in ("wfg4-3", "wfg6-3", "wfg7-5", "wfg9-5"))
    return table("With stock partners", ["Problem", *header], map(row, trials))


def timing():
    def row(trial):
        ours = partial(minimize, trial.problem, seed=1, **FULL)
        theirs = partial(_pymoo_front, "nsga3", trial.problem, 1, **FULL)
        peers.directions(trial.dim, FULL["population"])
        minimize(trial.problem, seed=1, generations=20)
        times = []
        for call in (ours, theirs) * 3:
            began = time.perf_counter()
            call()
            times.append(time.perf_counter() - began)
        a, b = np.median(times[::2]), np.median(times[1::2])
        return [trial.label, f"{a:.2f}", f"{b:.2f}", marked(f"{a / b:.2f}", a / b <= 0.5)]

    trials = (TRIALS[label] for label in ("wfg4-3", "wfg6-5", "wfg9-7", "wfg7-9", "dtlz1-5"))
    table("Wall time", ["Problem", "Default (s)", "pymoo NSGA-III (s)", "Ratio"], map(row, trials))


SECTIONS = {each.__name__: each for each in (targets, unseen, small, parts, partners, timing)}

if __name__ == "__main__":
    if set(sys.argv[1:]) - SECTIONS.keys():
        sys.exit(f"The sections are: {' '.join(SECTIONS)}")
    with tempfile.TemporaryDirectory() as scratch:
        ROOT = Path(os.environ.get("QUALITY_OUT", scratch))
        for section in sys.argv[1:] or SECTIONS:
            SECTIONS[section]()
