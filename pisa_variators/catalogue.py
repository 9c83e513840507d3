"""The names of the built-in problems, each with the file that defines it."""

PROBLEMS = {
    **{f"wfg{number}": "wfg" for number in range(1, 10)},
    **{f"dtlz{number}": "dtlz" for number in range(1, 8)},
    "minus-dtlz2": "dtlz",
    **{f"zdt{number}": "classic" for number in (1, 2, 3, 4, 6)},
    **dict.fromkeys(("kur", "comet", "sphere", "qv"), "classic"),
}
