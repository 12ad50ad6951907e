"""Workflows and fits, laid out as R prints them."""

import textwrap

from pytidycv.core.design import CaseWeights, Preprocessor
from pytidycv.core.display import LINE_WIDTH, format_title, printable
from pytidycv.fitting.plan import Spec
from pytidycv.fitting.tailor import Tailor


def format_call(function: str, preprocessor: Preprocessor, **arguments: object) -> str:
    formula = preprocessor.outline() if preprocessor.kind == "formula" else "..y ~ ."
    given = {"formula": formula, **arguments, "data": "data"}
    listed = ", ".join(f"{name} = {value}" for name, value in given.items() if value is not None)
    return textwrap.fill(
        f"{function}({listed})", LINE_WIDTH, subsequent_indent="    ", break_long_words=False
    )


def describe_workflow(
    preprocessor: Preprocessor | None,
    spec: Spec | None,
    weights: CaseWeights | None,
    fitted: str | None = None,
    postprocessor: Tailor | None = None,
) -> str:
    def section(title: str, body: object) -> str:
        return f"\n{format_title(title)}\n{body}"

    lines = [
        format_title("Workflow [trained]" if fitted else "Workflow", "═"),
        f"Preprocessor: {preprocessor and preprocessor.kind.title()}",
        f"Model: {spec and f'{spec.name}()'}",
    ]
    if postprocessor:
        lines.append("Postprocessor: tailor")
    if preprocessor:
        lines.append(section("Preprocessor", preprocessor.outline()))
    if weights:
        kind = "frequency" if weights.frequency else "importance"
        lines.append(section("Case Weights", f"{weights.column} ({kind})"))
    if spec:
        lines.append(section("Model", fitted or spec))
    if postprocessor:
        lines.append(section("Postprocessor", postprocessor))
    return printable("\n".join(lines))
